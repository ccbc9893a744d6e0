"""Exercise 3. How far should the critic be trusted on LunarLander? It needs the extra box2d."""

import pgarcade


def main(steps: int = 300_000, seeds: int = 3) -> None:
    race = pgarcade.race(
        "LunarLander-v3",
        recipes=["ppo"],
        vary={"lam": [0, 0.9, 0.97, 1]},
        steps=steps,
        seeds=seeds,
    )
    print(race)
    race.export("lambda.png", overwrite=True)


if __name__ == "__main__":
    main()
