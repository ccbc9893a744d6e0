"""How long `train ALE/Pong-v5` takes to pass each score, and where the Zoo's PPO is by then.

Times are by the clock, on every core that this process is given. The steps are the same on any.
"""

import statistics

import click

from benchmarks.speed import fresh
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer

GAME = "ALE/Pong-v5"
WINNING = 0
STRONG = 15
GOAL = 18
REPORT_STEPS = 100_000


def seconds_to_pass(seed: int, scores: list[int], most_steps: int) -> dict[int, float]:
    """For each of the scores that the mean of the last 100 matches passes."""
    trainer = Trainer(*plan({"env": GAME, "seed": seed}))
    progress = trainer.progress
    passed: dict[int, float] = {}
    next_report = REPORT_STEPS
    while len(passed) < len(scores) and progress.steps < most_steps:
        trainer.update()
        place = f"seed {seed}, {progress.steps:,} steps, {progress.seconds / 60:.1f} min"
        for score in scores:
            if score not in passed and progress.has_reached(score):
                passed[score] = progress.seconds
                print(f"{place}: passed {score}", flush=True)
        if progress.steps >= next_report:
            next_report += REPORT_STEPS
            print(f"{place}: {progress.mean_return:.1f}", flush=True)
    return passed


def zoo_after(seconds: float) -> str:
    from benchmarks import peer

    model = peer.zoo(GAME, seed=0)
    score = peer.score_after(model, seconds)
    return f"The Zoo's PPO, {model.num_timesteps:,} steps, {seconds / 60:.1f} min: {score:.1f}"


@click.command(help=__doc__)
@click.option("--seeds", default=3, help="The first goes on to the goal.")
@click.option("--most-steps", default=10_000_000)
def main(seeds: int, most_steps: int) -> None:
    seconds_to_strong = []
    for seed in range(seeds):
        scores = [WINNING, STRONG, GOAL] if seed == 0 else [WINNING, STRONG]
        passed = fresh(seconds_to_pass, seed, scores, most_steps)
        if STRONG in passed:
            seconds_to_strong.append(passed[STRONG])
    if seconds_to_strong:
        print(fresh(zoo_after, statistics.median(seconds_to_strong)))


if __name__ == "__main__":
    main()
