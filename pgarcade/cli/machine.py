"""The commands about this machine: envs, doctor and download."""

import sys
from dataclasses import asdict
from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.cli.talk import talk
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.layers import default_recipe
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.envs.games import GAMES
from pgarcade.envs.models import complete, download
from pgarcade.envs.text import TASKS
from pgarcade.errors import RunError
from pgarcade.text import score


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
        fields: dict[str, Any] = {"envs": [_as_fields(game) for game in games]}
        if everything:
            fields["installed"] = installed
        output.print_json(fields)
        return
    header = ("name", "Gymnasium id", "recipe", "random", "goal", "actions")
    rows = [_as_row(game) for game in games]
    output.print_table([header, *rows], right=(3, 4))
    output.say("\nFor a language model:", sys.stdout)
    output.print_table([(name, task.description) for name, task in TASKS.items()])
    more = "\n".join(installed) or "Any Gymnasium id works too: see --all."
    output.say(f"\n{more}", sys.stdout)


def _as_fields(game: EnvInfo) -> dict[str, Any]:
    return {
        "name": game.name,
        "gymnasium_id": game.gymnasium_id,
        "actions": game.actions,
        "random_return": game.random_return,
        "goal": game.goal,
        "budget": game.budget,
        "description": game.description,
        "recipe": default_recipe(game),
    }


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
