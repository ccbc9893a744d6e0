"""lab."""

import sys
from dataclasses import replace
from typing import Any

import click

from pgarcade.app.modes import network_lab as aims_mode
from pgarcade.app.modes.network_lab import BATCH, ROUNDS, headline, rows_of
from pgarcade.cli import options, output
from pgarcade.data.records.questions import AskScores
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.rules import between, one_of
from pgarcade.data.settings.spec import SETTINGS
from pgarcade.envs.games import builtin
from pgarcade.lab.mdp import FORMS
from pgarcade.lab.problems import PROBLEMS, load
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
    "--batch", type=click.IntRange(2, 1024), default=BATCH, help="For catch: episodes to a batch."
)
@click.option("--advantage", metavar="FILE.py:FUNCTION", help="For catch: score your own too.")
@options.seed
@options.env_args
@options.screens
@options.as_json
def lab(mdp: str, **flags: Any) -> None:
    """Exact gradients beside sampled ones: catch, bandit, corridor, gridworld, queue, or an id."""
    flags["live"] = output.on_a_terminal() and not flags["as_json"]
    if not flags["live"]:
        options.disregard("this lab is not shown live", "light", "no_window")
    _network(mdp, flags) if builtin(mdp) else _table(mdp, flags)


def _network(game: str, flags: dict[str, Any]) -> None:
    options.disregard("the policy is a network, and Catch is as it is", "form", "probs", "env_args")
    source = Source(flags["checkpoint"] or game.lower(), game)
    saved = opening.open_run(replace(source, milestone=flags["milestone"] or 0))
    saved.info.check_solvable()
    means = [each.mean_return for each in saved.milestones]
    milestone = -1 if flags["checkpoint"] else saved.info.halfway(means)
    milestone = (milestone if flags["milestone"] is None else flags["milestone"]) % len(means)
    episodes, own = flags["episodes"] or ROUNDS * flags["batch"], flags["advantage"] or ""
    gamma, batch, seed = flags["gamma"], flags["batch"], flags["seed"]
    asked = AskScores(milestone, gamma, batch, episodes, seed, own, trade=flags["as_json"])
    if flags["live"]:
        output.open_app(lambda app: app.network_lab(source, asked), flags)
        return
    from pgarcade.lab.truth.estimator_scores import final_scores, report

    with output.quarantine():
        scores = final_scores(saved, asked)
    if flags["as_json"]:
        output.print_json(report(scores))
        return
    output.say(headline(scores), sys.stdout)
    output.print_table(rows_of(scores), right=range(1, 5))
    output.say(aims_mode.LEGEND, sys.stdout)


def _table(mdp: str, flags: dict[str, Any]) -> None:
    options.disregard("it is for lab catch", "checkpoint", "milestone", "batch", "advantage")
    flags["episodes"] = flags["episodes"] or EPISODES
    typed = (flags["probs"] or "").split(",")
    probs = [between(0, 1)("Each of probs", p) for p in typed if p.strip()]
    with output.quarantine():
        problem = load(mdp, options.parse_env_args(flags["env_args"]))
    if mdp.lower() in PROBLEMS:
        options.disregard(f"{mdp} takes no arguments", "env_args")
    study = Study(problem.posed(flags["form"], flags["gamma"]), flags["seed"], probs)
    if flags["live"]:
        output.open_app(lambda app: app.lab(study, flags["episodes"], flags["seed"]), flags)
        return
    while study.episodes < flags["episodes"]:
        study.sample_more(flags["episodes"] - study.episodes)
    if flags["as_json"]:
        output.print_json(study.report())
        return
    output.say(f"{study.title}. {study.headline}", sys.stdout)
    output.print_table(study.table(), right=range(1, 6))
    output.say(f"{LEGEND}\n{BACKWARDS}", sys.stdout)
