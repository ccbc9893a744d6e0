"""race, and the two commands that compare."""

from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.cli.lab import lab
from pgarcade.data.settings.job import files_named
from pgarcade.data.settings.spec import EnvSettings, RunSpec, Stops, only
from pgarcade.envs.catalog import describe_env
from pgarcade.errors import UsageError
from pgarcade.export.standings import SeedResult, Standings, check_suffix
from pgarcade.runs.races.plan import Race
from pgarcade.runs.store.files import check_apart, check_writable


def _listed(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (text or "").split(","))))


def _varied(texts: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    varied: dict[str, tuple[str, ...]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        if not _listed(values):
            raise UsageError("--vary takes a setting and its values, as in gamma=0.5,0.9,0.99.")
        varied[name] = varied.get(name, ()) + _listed(values)
    return varied


@click.command()
@click.argument("env", required=False)
@click.option("--recipes", metavar="A,B", help="The recipes to compare.")
@click.option("--seeds", default=5, help="How many seeds of each, counting from --seed.")
@click.option(
    "--vary",
    metavar="NAME=A,B",
    multiple=True,
    help="Compare values of a setting. Several make a grid.",
)
@click.option("--tuned", is_flag=True, help="Give each recipe its own defaults, not shared ones.")
@click.option("--out", type=options.FILE, multiple=True, help="Write a .csv, .png or .svg.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, with no UI.")
@click.option("--fresh", is_flag=True, help="Ignore the runs kept from earlier races.")
@options.x_axis
@options.run_options
@options.force
@options.live
@options.as_json
def race(**flags: Any) -> None:
    """Compare recipes over several seeds: live on a terminal, or else as a table."""
    given = options.gather(flags, rivals=_listed(flags["recipes"]))
    if "env" not in given:
        raise UsageError("Name a game, as in `pgarcade race catch`.")
    recipes, vary = _listed(flags["recipes"]), _varied(flags["vary"])
    stops = Stops(**only(Stops, given))
    as_typed = {name: flags[name] for name in ("seeds", "fresh", "tuned", "x_axis")}
    plan = Race(options=only(RunSpec, given), recipes=recipes, vary=vary, stops=stops, **as_typed)
    estimators = [{"advantage": each} for each in vary.get("advantage", ())]
    inputs = [*options.inputs_of(flags, given), *files_named({"changes": estimators})]
    check_apart(flags["out"], inputs)
    for path in flags["out"]:
        check_suffix(path)
        check_writable(path, flags["force"])
    with output.quarantine():
        info = describe_env(EnvSettings(**only(EnvSettings, given)))
    entrants = plan.entrants(info)
    live = output.on_a_terminal() and not flags["as_json"] and not flags["scheduler"]
    for remark in plan.remarks(info):
        output.say(remark)
    if live:
        output.open_app(lambda app: app.race(plan, info, flags["pace"], flags["out"]), flags)
        return

    options.disregard("this race is not shown live", "pace", "no_window", "light")
    if not flags["out"]:
        options.disregard("no curve is drawn without --out", "x_axis")
    from pgarcade.runs.races.headless import run_all

    recalled = []
    with output.progress_bar() as bar:
        task = bar.add_task(f"{len(entrants)} runs", total=len(entrants))

        def on_done(was_kept: bool) -> None:
            recalled.append(was_kept)
            bar.advance(task)

        runs = run_all(entrants, flags["scheduler"], plan.fresh, on_done, output.say)
    if any(recalled):
        output.say(f"{sum(recalled)} runs were kept from an earlier race. --fresh runs them again.")
    runners, results = [], []
    for each, run in zip(entrants, runs, strict=True):
        steps, to_goal = run.result["steps"], run.result["steps_to_goal"]
        runners.append(SeedResult(each.variant, each.spec.seed, run.curves, steps, to_goal))
        results.append({**run.result, "variant": each.variant})
    standings = Standings(info, runners, plan.steps(info), True, plan.differences(info), plan.axis)
    for path in flags["out"]:
        standings.write(path)
    if flags["as_json"]:
        summary, differences = standings.summary(), standings.differences
        output.print_json({"runs": results, "summary": summary, "differences": differences})
    else:
        output.print_table(standings.full_table(), right=(1, 2, 3, 4))


COMMANDS = (race, lab)
