"""eval, replay, export and play."""

import sys
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from pgarcade.cli import options, output
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.spec import clean
from pgarcade.envs.games import builtin
from pgarcade.envs.outside.registry import find_spec
from pgarcade.envs.text import TASKS
from pgarcade.runs.store import library, opening
from pgarcade.text import number

if TYPE_CHECKING:
    from pgarcade.api import Run


def _open(flags: dict[str, Any]) -> "Run":
    moved = clean({"model": flags.get("model"), "prompts": flags.get("prompts")})
    source = replace(options.source_from(flags), **moved)
    saved = opening.open_run(source)  # a bad file is refused before torch loads
    from pgarcade.api import Run

    return Run(saved, library.locate(flags["checkpoint"]))


def _choices(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: flags[name] for name in ("seed", "greedy", "milestone")}


@click.command("eval")
@options.saved_run
@click.option("--model", metavar="FOLDER", help="Where the run's language model now is.")
@click.option("--prompts", metavar="FILE", help="Where a text run's prompts now are.")
@click.option("--episodes", default=100, help="How many fresh episodes to play.")
@click.option("--exact", is_flag=True, help="Also solve for the expected return. Catch only.")
@options.as_json
def evaluate(**flags: Any) -> None:
    """Score a saved policy."""
    options.disregard("a score depends on no estimator", "advantage")
    with output.quarantine():
        run = _open(flags)
        exact = run.exact_return(milestone=flags["milestone"]) if flags["exact"] else None
        result = run.evaluate(flags["episodes"], **_choices(flags))
    if result.cut_off:
        output.say(f"{result.cut_off} episodes would not end, and count as far as they got.")
    figures = asdict(result) | {"exact_return": exact}
    if flags["as_json"]:
        known = {name: x for name, x in figures.items() if x is not None or name == "interval"}
        output.print_json(known)
        return
    text = f"Mean return {number(result.mean_return)} over {result.episodes:,} episodes"
    if result.interval:
        text += f" (95% interval {' to '.join(map(number, result.interval))})"
    if result.kl is not None:
        text += f". Its KL from the starting model is {result.kl:.2f}"
    if exact is not None:
        text += f". The exact return of sampled play is {number(exact, 3)}"
    output.say(f"{text}.", sys.stdout)


@click.command()
@options.saved_run
@options.live
def replay(**flags: Any) -> None:
    """Play a saved run in the app, from clumsy to expert."""
    source = options.source_from(flags)
    opening.open_run(source)
    touring = not options.was_typed("milestone")
    seed, greedy, pace = flags["seed"], flags["greedy"], flags["pace"]
    output.open_app(lambda app: app.replay(source, seed, greedy, pace, touring), flags)


@click.command()
@options.saved_run
@click.argument("out", type=options.FILE)
@click.option("--progress", is_flag=True, help="Show every milestone, not one episode.")
@click.option("--truth", is_flag=True, help="Add each step's true Q and advantage to a .csv.")
@click.option("--view", metavar="NAME", help="Draw a view of the window, such as credit.")
@click.option("--step", type=int, help="The view's step. By default, that of the largest weight.")
@click.option("--size", metavar="1280x720", help="The view's size.")
@options.x_axis
@options.force
def export(**flags: Any) -> None:
    """Write an .html page, .gif or .mp4 play, .csv steps, a .png or .svg, or .toml settings."""
    if flags["progress"]:
        options.disregard("--progress kept every milestone", "milestone")
    choices = {name: flags[name] for name in ("progress", "truth", "view", "step", "size")}
    choices |= _choices(flags) | {"x_axis": flags["x_axis"] or "steps"}
    with output.quarantine():
        remark = _open(flags).export(flags["out"], overwrite=flags["force"], **choices)
    output.say(f"Wrote {flags['out']}. {remark}".strip())


@click.command()
@click.argument("env")
@click.option("--checkpoint", help="The policy to face. By default, the shipped one.")
@options.seed
@options.env_args
@options.live
def play(env: str, checkpoint: str | None, **flags: Any) -> None:
    """Play with the arrow keys, then face the policy on the same seed."""
    if env.lower() in TASKS:
        TASKS[env.lower()].check_is_game("play")
    game, env_args = builtin(env), options.parse_env_args(flags["env_args"])
    opponent: Source | dict[str, Any] = {"env": env, "env_args": env_args}
    if checkpoint:
        opponent = Source(checkpoint, env)
    elif (name := game.info.name if game else env) in library.shipped_names():
        opponent = Source(name)
    elif ":" not in env and not game:
        with output.quarantine():
            find_spec(env)
    if isinstance(opponent, Source):
        opening.open_run(opponent)
        options.disregard("the policy plays the game that it was trained on", "env_args")
    output.open_app(lambda app: app.play(opponent, flags["seed"], flags["pace"]), flags)


COMMANDS = (evaluate, replay, export, play)
