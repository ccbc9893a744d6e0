"""watch and train."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from pgarcade.cli import options, output
from pgarcade.data import messages as m
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.job import Job, Source, bounded, target_return
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import RunSpec, Stops, only
from pgarcade.envs.games import builtin
from pgarcade.envs.models import check_extra
from pgarcade.envs.outside.registry import find_spec
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import opening
from pgarcade.runs.store.files import check_apart, check_writable
from pgarcade.text import count, number

if TYPE_CHECKING:
    from rich.progress import Progress

training_options = options.together(
    click.argument("env", required=False),
    options.run_options,
    click.option("--resume", metavar="FILE", help="Carry a run on. --steps is the run's total."),
    options.trusted_env,
    click.option("--out", type=options.FILE, help="Keep the run in this .safetensors file."),
    click.option("--trace", type=options.FILE, help="Write every step to this CSV file."),
    click.option("--tensorboard", type=options.FILE, metavar="DIR", help="Log for TensorBoard."),
    options.force,
)


def _job(flags: dict[str, Any], open_ended: bool) -> Job:
    """Whatever can be refused without torch is refused here, at once."""
    given = options.gather(flags | {"env": flags["env"] or flags["trusted_env"]})
    if flags["env"] and flags["trusted_env"] not in (None, flags["env"]):
        options.disregard(f"the game is {flags['env']}", "trusted_env")
    stops, resume = Stops(**only(Stops, given)), None
    if flags["resume"]:
        resume = Source.with_code(flags["resume"], given)
        opening.open_run(resume, to_train=True)
    elif "env" not in given:
        raise UsageError("Name a game, as in `pgarcade train catch`, or give --resume FILE.")
    elif game := builtin(given["env"]):
        resolve(given, game.info)
    elif info := TASKS.get(given["env"].lower()):
        check_extra()
        resolve(given, info)
    elif ":" not in given["env"]:
        with output.quarantine():
            find_spec(given["env"])
    check_apart([flags["out"], flags["trace"]], options.inputs_of(flags, given))
    for name in ("trace",) if resume else ("trace", "out"):
        if flags[name]:
            check_writable(flags[name], flags["force"])
    files = {name: flags[name] for name in ("out", "trace", "tensorboard")}
    job = Job(only(RunSpec, given), stops, resume, **files)
    return replace(job, overwrite=flags["force"], autosave=True, open_ended=open_ended)


@click.command(epilog="An option marked [live] may change in mid-run.")
@training_options
@options.live
def watch(**flags: Any) -> None:
    """Train live, with the window and the inspector."""
    job = _job(flags, open_ended=True)
    output.open_app(lambda app: app.watch_job(job, flags["pace"]), flags)


@click.command(epilog="An option marked [live] may change in mid-run.")
@training_options
@options.as_json
def train(**flags: Any) -> None:
    """Train with no UI. With no stop given, it trains until the goal."""
    job = _job(flags, open_ended=False)
    hub = Hub(echo=output.say)
    try:
        with output.progress_bar() as bar:
            try:
                result, target = _follow(hub, job, bar)
            finally:
                hub.close(output.say)
        if flags["as_json"]:
            output.print_json(result)
        else:
            output.say(_in_words(result, target), sys.stdout)
    finally:
        output.report_saves(hub.farewells)


def _follow(hub: Hub, job: Job, bar: "Progress") -> tuple[dict[str, Any], float | None]:
    """Train in a worker, so that an environment that ends its process cannot silence us too."""
    task, target = bar.add_task("starting", total=None), None
    for event in hub.train(job):
        match event:
            case m.Ready(spec, info, _, marks):
                recipe = spec.at(marks[-1].updates).recipe
                output.say(f"{info.title} with {recipe}. The policy sees {info.sees}.")
                target = target_return(job.stops, info)
                bar.update(task, total=bounded(job.stops, info).steps)
            case m.Played(stats=UpdateStats(steps=steps, mean_return=mean)):
                text = f"{count(steps)} steps, average score {number(mean)}"
                bar.update(task, completed=steps, description=text)
            case m.Notice(text):
                output.say(text)
            case m.Failed():
                raise event.error()
            case m.Finished(result):
                break
    return result, target


def _in_words(result: dict[str, Any], target: float | None) -> str:
    text = (
        f"Mean return {number(result['mean_return'])} over the last training episodes, after "
        f"{result['steps']:,} steps and {result['seconds']:.1f} s."
    )
    if target is None:
        return text
    return f"{text} It {'has' if result['reached'] else 'has not'} reached {target:g}."


COMMANDS = (watch, train)
