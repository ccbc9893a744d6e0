"""Exercise 2. Does a learned baseline help a Gaussian policy to steer through Slalom?"""

import pgarcade


def main(steps: int = 200_000, seeds: int = 5) -> None:
    race = pgarcade.race(
        "slalom",
        recipes=["discounted"],
        vary={"baseline": ["none", "critic"]},
        critic_lr=0.01,  # a network of its own, so that it can help only as a baseline
        critic_steps=5,
        batch_steps=1500,
        steps=steps,
        seeds=seeds,
    )
    print(race)
    race.export("baseline.png", overwrite=True)


if __name__ == "__main__":
    main()
