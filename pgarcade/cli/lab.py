"""lab."""

import sys
from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.lab.mdp import FORMS
from pgarcade.lab.problems import PROBLEMS, load
from pgarcade.lab.study import BACKWARDS, EPISODES, LEGEND, Study
from pgarcade.settings.rules import between, one_of
from pgarcade.settings.spec import SETTINGS


@click.command()
@click.argument("mdp", default="corridor")
@click.option("--gamma", callback=options.checked(SETTINGS["gamma"]["rule"]), help="The discount.")
@click.option("--form", callback=options.checked(one_of(*FORMS)), help=" or ".join(FORMS))
@click.option(
    "--episodes",
    default=str(EPISODES),
    metavar="N",
    callback=options.checked(between(2, 10**7, int)),
    help="Episodes to sample for each estimator.",
)
@options.seed
@options.env_args
@options.light
@options.as_json
def lab(mdp: str, **flags: Any) -> None:
    """Exact gradients beside sampled ones: corridor, gridworld, queue, or FrozenLake-v1."""
    with output.quarantine():
        problem = load(mdp, options.parse_env_args(flags["env_args"]))
    if mdp.lower() in PROBLEMS:
        options.disregard(f"{mdp} takes no arguments", "env_args")
    study = Study(problem.posed(flags["form"], flags["gamma"]), flags["seed"])
    if output.on_a_terminal() and not flags["as_json"]:
        output.open_app(lambda app: app.lab(study, flags["episodes"], flags["seed"]), flags)
        return
    options.disregard("this lab is not shown live", "light")
    while study.episodes < flags["episodes"]:
        study.sample_more(flags["episodes"] - study.episodes)
    if flags["as_json"]:
        output.print_json(study.report())
        return
    output.say(f"{study.title}. {study.headline}", sys.stdout)
    output.print_table(study.table(), right=range(1, 6))
    output.say(f"{LEGEND}\n{BACKWARDS}", sys.stdout)
