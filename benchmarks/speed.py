"""Time to the goal against Stable-Baselines3's PPO: in turn, on one core, in fresh processes.

Time is each process's CPU time, so that other work on the machine counts against neither.
"""

import multiprocessing
import os
import resource
import statistics
import time

import click
import numpy as np
import torch

from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.envs.games import GAMES
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer
from pgarcade.runs.training import Training

STATE_GOALS = {"CartPole-v1": 475, "Acrobot-v1": -100, "InvertedPendulum-v5": 950}
STATE_BUDGET = 300_000
PEERS = {
    "catch": ("tuned", "batched"),
    "pong": ("tuned",),
    "snake": ("tuned",),
    **dict.fromkeys(STATE_GOALS, ("state",)),
}
IN_THE_DOCS = ("catch", "CartPole-v1", "Acrobot-v1", "pong")  # the others run only if named


def options_for(game: str) -> dict:
    return {"env": game, "recipe": "ppo", "device": "cpu"}


def one_run(trainer: str, game: str, seed: int) -> dict:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    if game in GAMES:
        goal, budget = GAMES[game].info.goal, GAMES[game].info.budget
    else:
        goal, budget = STATE_GOALS[game], STATE_BUDGET
    options = {**options_for(game), "seed": seed}
    if trainer == "pgarcade":
        training = Training(Job(options, Stops(steps=budget, until=goal)))
        began = time.process_time()
        training.run()
        result = {**training.result(), "seconds": time.process_time() - began}
    else:
        from benchmarks import peer

        result = peer.train(getattr(peer, trainer)(options["env"], seed), goal, budget)
    return {**result, "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def own_rate(game: str) -> float:
    """Steps a second, where training's copies of the environment play with no learner at all."""
    trainer, rng = Trainer(*plan(options_for(game))), np.random.default_rng(0)
    env, steps, began = trainer.collectors[0].env, 0, time.process_time()
    while time.process_time() < began + 1:
        steps += len(env.step(env.info.distribution.at_random(rng, env.copies)).rewards)
    return steps / (time.process_time() - began)


def fresh(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


@click.command(help=__doc__)
@click.argument("games", nargs=-1, type=click.Choice(list(PEERS)))
@click.option("--seeds", default=5)
def main(games: tuple[str, ...], seeds: int) -> None:
    print("| Game | Trainer | At goal | Seconds | Steps a second | Peak MB | pgarcade is |")
    for game in games or IN_THE_DOCS:
        names = ["pgarcade", *PEERS[game]]
        runs: dict[str, list[dict]] = {name: [] for name in names}
        for seed in range(seeds):
            for name in names:
                runs[name].append(fresh(one_run, name, game, seed))
        for name, results in runs.items():
            reached = sum(each["reached"] for each in results)
            seconds = statistics.median(each["seconds"] for each in results)
            rate = statistics.median(each["steps"] / each["seconds"] for each in results)
            # A median run that stopped at the budget gives only a lower bound.
            more = ">" * (2 * reached <= seeds)
            if name == "pgarcade":
                ours = seconds
                remark = f"at {rate / fresh(own_rate, game):.0%} of the environment's own rate"
            else:
                remark = f"{more}{seconds / ours:.1f}× sooner"
            print(
                f"| {game} | {name} | {reached} of {seeds} | {more}{seconds:.2f} | {rate:,.0f} "
                f"| {max(each['megabytes'] for each in results):.0f} | {remark} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
