"""watch and train."""

import sys
from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.envs.games import builtin
from pgarcade.envs.registry import find_spec
from pgarcade.errors import UsageError
from pgarcade.job import Job, Source
from pgarcade.resolve import resolve
from pgarcade.spec import RunSpec, Stops, only
from pgarcade.store import library
from pgarcade.store.files import check_apart, check_writable
from pgarcade.text import count, number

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
    stops, resume = Stops(**only(Stops, given)), None
    if flags["resume"]:
        resume = Source(flags["resume"], given.get("env"), given.get("advantage"))
        library.open_run(resume, to_train=True)
    elif "env" not in given:
        raise UsageError("Name a game, as in `pgarcade train catch`, or give --resume FILE.")
    elif game := builtin(given["env"]):
        resolve(given, game.info)
    elif ":" not in given["env"]:
        with output.quarantine():
            find_spec(given["env"])
    check_apart([flags["out"], flags["trace"]], options.inputs_of(flags, given))
    for name in ("trace",) if resume else ("trace", "out"):
        if flags[name]:
            check_writable(flags[name], flags["force"])
    files = {name: flags[name] for name in ("out", "trace", "tensorboard")}
    return Job(
        only(RunSpec, given),
        stops,
        resume,
        overwrite=flags["force"],
        autosave=True,
        open_ended=open_ended,
        **files,
    )


@click.command()
@training_options
@options.live
def watch(**flags: Any) -> None:
    """Train live, with the window and the inspector."""
    job = _job(flags, open_ended=True)
    output.open_app(lambda app: app.watch_job(job, flags["pace"]), flags)


@click.command()
@training_options
@options.as_json
def train(**flags: Any) -> None:
    """Train with no UI. With no stop given, it trains until the goal."""
    job = _job(flags, open_ended=False)
    with output.quarantine() as held:
        from pgarcade.training import Training

        training = Training(job)
        info, stops = training.trainer.info, training.stops
        held.show(f"{info.title} with {training.result()['recipe']}. The policy sees {info.sees}.")

        def tell() -> None:
            held.relay()
            while training.notes:
                held.show(training.notes.pop(0))

        try:
            with output.progress_bar(held) as bar:
                task = bar.add_task("starting", total=stops.steps)

                def after_update(update: Any) -> None:
                    stats = update.stats
                    text = f"{count(stats.steps)} steps, mean return {number(stats.mean_return)}"
                    bar.update(task, completed=stats.steps, description=text)
                    tell()

                tell()
                training.run(after_update)
        finally:
            tell()
            if training.saved_to:
                held.show(f"The run is kept in {training.saved_to}")

    result = training.result()
    if flags["as_json"]:
        output.print_json(result)
        return
    verdict = ""
    if (target := training.target) is not None:
        verdict = f" It {'has' if result['reached'] else 'has not'} reached {target:g}."
    output.say(
        f"Mean return {number(result['mean_return'])} after {result['steps']:,} steps and "
        f"{result['seconds']:.1f} s.{verdict}",
        sys.stdout,
    )


COMMANDS = (watch, train)
