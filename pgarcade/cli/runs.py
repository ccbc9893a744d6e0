"""The commands that train one run: watch and train."""

import sys
from typing import TYPE_CHECKING, Any

import click

from pgarcade.cli import options, output
from pgarcade.data import messages
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.job import Job, Source, bounded
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import RunSpec, Stops, only
from pgarcade.envs.games import builtin
from pgarcade.envs.live_rules import check_can_be_scored, with_checked_rules
from pgarcade.envs.models import check_extra
from pgarcade.envs.outside.registry import find_spec
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError
from pgarcade.runs.forecast import Forecast
from pgarcade.runs.hub import Hub
from pgarcade.runs.rule_words import level_sentence, treasure_sentence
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


def _job(flags: options.Flags, open_ended: bool) -> Job:
    """Whatever can be refused without torch is refused here, at once."""
    env = flags["env"] or flags["trusted_env"]
    given = options.gather(flags | {"env": env})
    if flags["trusted_env"] not in (None, env) and flags["env"]:
        options.disregard(f"the game is {env}", "trusted_env")
    stops = Stops(**only(Stops, given))
    resume = None
    if flags["resume"]:
        resume = Source.with_code(flags["resume"], given)
        opening.open_run(resume, to_train=True)
    else:
        _check_new_run(given)
    _check_outputs(flags, given)
    return Job(
        options=only(RunSpec, given),
        stops=stops,
        resume=resume,
        out=flags["out"],
        trace=flags["trace"],
        tensorboard=flags["tensorboard"],
        overwrite=flags["force"],
        autosave=True,
        open_ended=open_ended,
    )


def _check_new_run(given: dict[str, Any]) -> None:
    if "env" not in given:
        raise UsageError("Name a game, as in `pgarcade train catch`, or give --resume FILE.")
    env = given["env"]
    game = builtin(env)
    if game:
        check_can_be_scored(with_checked_rules(resolve(given, game.info)))
    elif env.lower() in TASKS:
        check_extra()
        resolve(given, TASKS[env.lower()])
    elif ":" not in env:  # a module's code is left for the worker to import
        with output.quarantine():
            find_spec(env)


def _check_outputs(flags: options.Flags, given: dict[str, Any]) -> None:
    check_apart([flags["out"], flags["trace"]], options.inputs_of(flags, given))
    if flags["trace"]:
        check_writable(flags["trace"], flags["force"])
    if flags["out"] and not flags["resume"]:  # a resumed run may be kept in its own file
        check_writable(flags["out"], flags["force"])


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
                result = _follow(hub, job, bar)
            finally:
                hub.close(output.say)
        if flags["as_json"]:
            output.print_json(result)
        else:
            output.say(_in_words(result), sys.stdout)
    finally:
        output.report_saves(hub.farewells)


def _follow(hub: Hub, job: Job, bar: "Progress") -> dict[str, Any]:
    """Train in a worker, so that an environment that ends its process cannot silence us too."""
    task = bar.add_task("starting", total=None)
    for event in hub.train(job):
        match event:
            case messages.Ready(spec, info, _, marks):
                settings = spec.at(marks[-1].updates)
                output.say(f"{info.title} with {settings.recipe}. The policy sees {info.sees}.")
                if level_sentence(settings.env_args):
                    output.say(level_sentence(settings.env_args))
                stops = bounded(job.stops, info)
                forecast = Forecast(stops, spec, info)
                bar.update(task, total=stops.steps)
            case messages.Played(stats=UpdateStats() as stats):
                text = f"{count(stats.steps)} steps, average score {number(stats.mean_return)}"
                bar.update(task, completed=stats.steps, description=text)
                how_long = forecast.after(stats)
                if how_long:
                    output.say(f"{how_long} Ctrl-C stops it, and keeps the run.")
            case messages.Notice(text):
                output.say(text)
            case messages.Failed():
                raise event.error()
            case messages.Finished(result):
                break
    return result


def _in_words(result: dict[str, Any]) -> str:
    sentences = [
        f"Mean return {number(result['mean_return'])} over the last training episodes, after "
        f"{result['steps']:,} steps and {result['seconds']:.1f} s."
    ]
    if result["eval_curve"]:
        steps, score = result["eval_curve"][-1]
        sentences.append(f"Its latest evaluation, at {steps:,.0f} steps, gave {number(score)}.")
    target = result["target"]
    if target is not None:
        verdict = "has reached" if result["reached"] else "has not reached"
        sentences.append(f"It {verdict} {round(target, 3):g}.")
    if result.get("reaches_treasure") is not None:
        sentences.append(treasure_sentence(result["reaches_treasure"]))
    if result.get("remark"):
        sentences.append(result["remark"])
    return " ".join(sentences)


COMMANDS = (watch, train)
