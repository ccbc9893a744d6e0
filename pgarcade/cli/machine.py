"""The commands about this machine: envs, doctor and download."""

import sys
import textwrap
from dataclasses import asdict
from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.cli.talk import talk
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.layers import default_recipe
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.base import Game
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.envs.models import complete, download
from pgarcade.envs.text import TASKS
from pgarcade.errors import RunError
from pgarcade.runs.rule_words import as_typed
from pgarcade.text import score

LINE_WIDTH = 79


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list installed Gymnasium ids.")
@options.as_json
def envs(everything: bool, as_json: bool) -> None:
    """List the games."""
    games = [game.info for game in GAMES.values()]
    installed = []
    if everything:
        from pgarcade.envs.probe import installed_ids

        with output.quarantine():
            installed = installed_ids()
    if as_json:
        fields: dict[str, Any] = {"envs": [_as_fields(game) for game in GAMES.values()]}
        if everything:
            fields["installed"] = installed
        output.print_json(fields)
        return
    header = ("name", "Gymnasium id", "recipe", "random", "goal", "actions")
    rows = [_as_row(game) for game in games]
    output.print_table([header, *rows], right=(3, 4))
    output.say("\nRules and their defaults. Set one with --env-arg NAME=VALUE:", sys.stdout)
    for game in GAMES.values():
        output.say(_rules_in_brief(game), sys.stdout)
    output.say(f"The maze's named levels: {', '.join(LEVELS)}.", sys.stdout)
    output.say("\nFor a language model:", sys.stdout)
    output.print_table([(name, task.description) for name, task in TASKS.items()])
    more = "\n".join(installed) or "Any Gymnasium id works too: see --all."
    output.say(f"\n{more}", sys.stdout)


def _as_fields(kind: type[Game]) -> dict[str, Any]:
    game = kind.info
    fields: dict[str, Any] = {
        "name": game.name,
        "gymnasium_id": game.gymnasium_id,
        "actions": game.actions,
        "random_return": game.random_return,
        "goal": game.goal,
        "budget": game.budget,
        "description": game.description,
        "recipe": default_recipe(game),
        "rules": [asdict(rule) for rule in kind.default_rules.listed()],
    }
    if game.paintable:
        fields["levels"] = [{"name": name, **level._asdict()} for name, level in LEVELS.items()]
    return fields


def _rules_in_brief(kind: type[Game]) -> str:
    values = kind.default_rules.values()
    typed = "  ".join(f"{name}={as_typed(name, value)}" for name, value in values.items())
    heading = f"{kind.info.name:10}"
    return textwrap.fill(
        typed, width=LINE_WIDTH, initial_indent=heading, subsequent_indent=" " * len(heading)
    )


def _as_row(game: EnvInfo) -> tuple[str, ...]:
    return (
        game.name,
        game.gymnasium_id,
        default_recipe(game),
        score(game.random_return),
        score(game.goal),
        " ".join(game.actions),
    )


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check this machine, and give the remedy for each fault."""
    from pgarcade.cli.doctor import examine

    diagnoses = examine()
    if as_json:
        output.print_json({"checks": [asdict(diagnosis) for diagnosis in diagnoses]})
    else:
        for diagnosis in diagnoses:
            output.say(f"{diagnosis.verdict:5} {diagnosis.name:12} {diagnosis.detail}", sys.stdout)
            if diagnosis.remedy:
                output.say(f"{'':18} → {diagnosis.remedy}", sys.stdout)
    if any(diagnosis.verdict == "fault" for diagnosis in diagnoses):
        raise RunError("Something needs mending: see above.")


@click.command("download")
@click.argument("model", default=DEFAULT_MODEL)
@click.option("--revision", default="", help="The commit that a checkpoint names.")
def download_model(model: str, revision: str) -> None:
    """Fetch a language model now, so that later uses need no network."""
    folder = download(model, revision, output.say)
    complete(model, folder)
    output.say(f"{model} is in {folder}", sys.stdout)


COMMANDS = (envs, doctor, download_model, talk)
