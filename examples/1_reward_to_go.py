"""Exercise 1. Which helps more on CartPole: reward-to-go, normalising, or a larger batch?"""

import pgarcade


def main(steps: int = 150_000, seeds: int = 3) -> None:
    race = pgarcade.race(
        "CartPole-v1",
        recipes=["reinforce"],  # no baseline, and no discount
        vary={
            "credit": ["episode", "to-go"],
            "normalize": [False, True],
            "batch_steps": [1000, 4000],
        },
        lr=0.005,
        entropy=0,
        steps=steps,
        seeds=seeds,
    )
    print(race)
    race.export("reward_to_go.png", overwrite=True)


if __name__ == "__main__":
    main()
