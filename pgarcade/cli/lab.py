"""The command lab, for a real network on Catch or for a small MDP."""

import sys
from dataclasses import replace
from typing import Any

import click

from pgarcade.app.modes import network_lab
from pgarcade.cli import options, output
from pgarcade.data.records.questions import AskScores
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.rules import between, one_of
from pgarcade.data.settings.spec import SETTINGS
from pgarcade.lab.mdp import FORMS
from pgarcade.lab.problems import PROBLEMS, load, takes_a_network
from pgarcade.lab.study import BACKWARDS, EPISODES, LEGEND, Study
from pgarcade.runs.store import opening

EPISODE_COUNT = options.checked(between(2, 10**7, int))


@click.command()
@click.argument("mdp", default="corridor")
@click.option("--gamma", callback=options.checked(SETTINGS["gamma"]["rule"]), help="The discount.")
@click.option("--form", callback=options.checked(one_of(*FORMS)), help=" or ".join(FORMS))
@click.option(
    "--episodes", metavar="N", callback=EPISODE_COUNT, help="Episodes to sample for each estimator."
)
@click.option("--probs", metavar="P,Q", help="The policy: these probabilities in every state.")
@click.option("--checkpoint", help="For catch: the network. By default, the shipped one.")
@click.option("--milestone", type=int, help="For catch: which weights.")
@click.option(
    "--batch",
    type=click.IntRange(2, 1024),
    default=network_lab.BATCH,
    help="For catch: episodes to a batch.",
)
@click.option("--advantage", metavar="FILE.py:FUNCTION", help="For catch: score your own too.")
@options.seed
@options.env_args
@options.screens
@options.as_json
def lab(mdp: str, **flags: Any) -> None:
    """Exact gradients beside sampled ones.

    MDP is catch, maze, bandit, corridor, gridworld, queue, or a Gymnasium id.
    """
    live = output.on_a_terminal() and not flags["as_json"]
    if not live:
        options.disregard("this lab is not shown live", "light", "no_window")
    if takes_a_network(mdp):
        _network_lab(mdp, live, flags)
    else:
        _tabular_lab(mdp, live, flags)


def _network_lab(game: str, live: bool, flags: options.Flags) -> None:
    options.disregard("the policy is a network", "form", "probs")
    rules = options.parse_env_args(flags["env_args"])
    source = Source(flags["checkpoint"] or game.lower(), game, env_args=rules)
    saved = opening.open_run(replace(source, milestone=flags["milestone"] or 0))
    saved.info.check_solvable()
    asked = AskScores(
        milestone=_milestone(saved, flags),
        gamma=flags["gamma"],
        batch=flags["batch"],
        episodes=flags["episodes"] or network_lab.ROUNDS * flags["batch"],
        seed=flags["seed"],
        advantage=flags["advantage"] or "",
        trade=flags["as_json"],
    )
    if live:
        output.open_app(lambda app: app.network_lab(source, asked), flags)
        return
    from pgarcade.lab.truth.estimator_scores import final_scores, report

    with output.quarantine():
        scores = final_scores(saved, asked)
    if flags["as_json"]:
        output.print_json(report(scores))
        return
    output.say(network_lab.headline(scores), sys.stdout)
    output.print_table(network_lab.rows_of(scores), right=range(1, 5))
    output.say(network_lab.LEGEND, sys.stdout)


def _milestone(saved: Snapshot, flags: options.Flags) -> int:
    """By default, the latest of the person's own run, or the shipped run when half trained."""
    mean_returns = [each.mean_return for each in saved.milestones]
    if flags["milestone"] is not None:
        chosen = flags["milestone"]
    elif flags["checkpoint"]:
        chosen = -1
    else:
        chosen = saved.info.halfway(mean_returns)
    return chosen % len(saved.milestones)  # counted from the first


def _tabular_lab(mdp: str, live: bool, flags: options.Flags) -> None:
    options.disregard("it is for lab catch", "checkpoint", "milestone", "batch", "advantage")
    episodes = flags["episodes"] or EPISODES
    seed = flags["seed"]
    probs = _probabilities(flags["probs"] or "")
    env_args = options.parse_env_args(flags["env_args"])
    with output.quarantine():
        problem = load(mdp, env_args)
    if problem.level and "max_steps" in env_args:
        output.say("max_steps has no effect: the lab has no time limit.")
    if mdp.lower() in PROBLEMS:
        options.disregard(f"{mdp} takes no arguments", "env_args")
    study = Study(problem.posed(flags["form"], flags["gamma"]), seed, probs)
    if live:
        output.open_app(lambda app: app.lab(study, episodes, seed), flags)
        return
    while study.episodes < episodes:
        study.sample_more(episodes - study.episodes)
    if flags["as_json"]:
        output.print_json(study.report())
        return
    output.say(f"{study.title}. {study.headline}", sys.stdout)
    output.print_table(study.table(), right=range(1, 6))
    output.say(f"{LEGEND}\n{BACKWARDS}", sys.stdout)


def _probabilities(typed: str) -> list[float]:
    probability = between(0, 1)
    return [probability("Each of probs", each) for each in typed.split(",") if each.strip()]
