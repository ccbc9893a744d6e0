"""How many seeds reach each goal within its budget, with default settings."""

import statistics
import time
from typing import NamedTuple

import click

from pgarcade.data.settings.job import Job
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import Stops
from pgarcade.runs.training import Training
from pgarcade.text import count


class Case(NamedTuple):
    env: str
    recipe: str
    budget: int
    seeds: int = 5
    needed: int = 4
    score: float | str = "goal"
    observe: str = "auto"


CASES = [
    Case("catch", "discounted", 250_000, seeds=20, needed=19),
    Case("catch", "ppo", 250_000, seeds=20, needed=19),
    Case("pong", "ppo", 500_000),
    Case("snake", "ppo", 1_000_000),
    Case("breakout", "ppo", 2_000_000),
    Case("dodge", "ppo", 1_000_000),
    Case("dodge", "average-reward", 1_000_000),
    Case("slalom", "ppo", 250_000),
    Case("catch", "group", 1_000_000, needed=5),
    *(
        Case("catch", recipe, 1_000_000, needed=0 if recipe == "reinforce" else 4)
        for recipe in RECIPES
        if recipe not in ("discounted", "ppo", "group")
    ),
    Case("CartPole-v1", "ppo", 200_000),
    Case("CartPole-v1", "discounted", 1_000_000),
    Case("Acrobot-v1", "ppo", 300_000),
    Case("MiniGrid-Empty-5x5-v0", "ppo", 200_000),
    Case("CartPole-v1", "ppo", 150_000, score=195, observe="pixels"),
    Case("Taxi-v4", "ppo", 400_000, score=7),
    Case("MinAtar/Breakout-v1", "ppo", 600_000, score=12),
    Case("Pendulum-v1", "ppo", 300_000, score=-250),
    Case("InvertedPendulum-v5", "ppo", 200_000, score=950),
    Case("HalfCheetah-v5", "ppo", 1_000_000, seeds=1, needed=1, score=1500),
    Case("LunarLander-v3", "ppo", 300_000, score=200),
    Case("Walker2d-v5", "ppo", 500_000, seeds=3, needed=2, score=1000),
    Case("Hopper-v5", "ppo", 500_000, seeds=3, needed=2, score=1000),
]


def run(case: Case, seed: int) -> dict:
    options = {"env": case.env, "recipe": case.recipe, "seed": seed, "observe": case.observe}
    training = Training(Job(options, Stops(steps=case.budget, until=case.score)))
    began = time.process_time()
    training.run()
    return training.result() | {"seconds": time.process_time() - began}


@click.command(help=__doc__)
@click.argument("only", nargs=-1)
@click.option("--first-seed", default=0)
def main(only: tuple[str, ...], first_seed: int) -> None:
    print("| Game | Recipe | Budget | Seeds at the goal | Median steps | Median seconds of CPU |")
    short = []
    for case in CASES:
        if only and not {case.env, f"{case.env}/{case.recipe}"} & set(only):
            continue
        runs = [run(case, first_seed + seed) for seed in range(case.seeds)]
        reached = sum(each["reached"] and each["steps"] <= case.budget for each in runs)
        steps, seconds = (statistics.median(r[key] for r in runs) for key in ("steps", "seconds"))
        more = ">" * (2 * reached <= case.seeds)
        print(
            f"| {case.env}{' from pixels' * (case.observe == 'pixels')} | `{case.recipe}` "
            f"| {count(case.budget)} | {reached} of {case.seeds} "
            f"| {more}{count(steps)} | {more}{seconds:.1f} |",
            flush=True,
        )
        short += [f"{case.env}/{case.recipe}"] * (reached < case.needed)
    if short:
        raise click.ClickException(f"Too few seeds reached the goal: {', '.join(short)}")


if __name__ == "__main__":
    main()
