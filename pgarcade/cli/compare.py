"""The `race` command."""

from pathlib import Path
from typing import Any

import click

from pgarcade.cli import options, output
from pgarcade.cli.lab import lab
from pgarcade.data.messages import Finished
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import files_named
from pgarcade.data.settings.spec import EnvSettings, RunSpec, Stops, only
from pgarcade.envs.catalog import describe_env
from pgarcade.errors import UsageError
from pgarcade.export.standings import NUMBER_COLUMNS, SeedResult, Standings, check_suffix
from pgarcade.runs.races.plan import Entrant, Race
from pgarcade.runs.store.files import check_apart, check_writable


def _listed(text: str | None) -> tuple[str, ...]:
    """The items between a text's commas."""
    if text is None:
        return ()
    items = [item.strip() for item in text.split(",")]
    return tuple(item for item in items if item)


def _varied(texts: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The values of each setting that a --vary names."""
    varied: dict[str, tuple[str, ...]] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        values = _listed(listed)
        if not values:
            raise UsageError("--vary takes a setting and its values, as in gamma=0.5,0.9,0.99.")
        varied[name] = varied.get(name, ()) + values
    return varied


@click.command()
@click.argument("env", required=False)
@click.option("--recipes", metavar="A,B", help="The recipes to compare.")
@click.option("--seeds", default=5, help="How many seeds of each, counting from --seed.")
@click.option(
    "--vary",
    metavar="NAME=A,B",
    multiple=True,
    help="Compare values of a setting or a rule. Several make a grid.",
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
    recipes = _listed(flags["recipes"])
    given = options.gather(flags, rivals=recipes)
    if "env" not in given:
        raise UsageError("Name a game, as in `pgarcade race catch`.")
    plan = Race(
        options=only(RunSpec, given),
        recipes=recipes,
        seeds=flags["seeds"],
        vary=_varied(flags["vary"]),
        stops=Stops(**only(Stops, given)),
        fresh=flags["fresh"],
        tuned=flags["tuned"],
        x_axis=flags["x_axis"],
    )
    inputs = [*options.inputs_of(flags, given), *_varied_files(plan)]
    _check_outputs(flags["out"], inputs, overwrite=flags["force"])

    with output.quarantine():
        info = describe_env(EnvSettings(**only(EnvSettings, given)))
    entrants = plan.entrants(info)
    info = plan.shared_info(info)
    for remark in plan.remarks(info):
        output.say(remark)

    is_live = output.on_a_terminal() and not flags["as_json"] and not flags["scheduler"]
    if is_live:
        output.open_app(lambda app: app.race(plan, info, flags["pace"], flags["out"]), flags)
        return

    options.disregard("this race is not shown live", "pace", "no_window", "light")
    if not flags["out"]:
        options.disregard("no curve is drawn without --out", "x_axis")
    runs = _train_all(entrants, flags["scheduler"], plan.fresh)
    standings = _standings(plan, info, entrants, runs)
    for path in flags["out"]:
        standings.write(path)
    if flags["as_json"]:
        _print_json(standings, entrants, runs)
    else:
        output.print_table(standings.full_table(), right=NUMBER_COLUMNS)


def _varied_files(plan: Race) -> list[Path]:
    """The files that a --vary may name: those of estimators, and levels."""
    files = []
    for values in plan.vary.values():
        for value in values:
            files += files_named({"advantage": value, "env_args": {"level": value}})
    return files


def _check_outputs(outputs: tuple[Path, ...], inputs: list[Path], overwrite: bool) -> None:
    check_apart(outputs, inputs)
    for path in outputs:
        check_suffix(path)
        check_writable(path, overwrite)


def _train_all(entrants: list[Entrant], scheduler: str | None, fresh: bool) -> list[Finished]:
    from pgarcade.runs.races import headless  # slow to import, and no other command needs it

    recalled = {}
    if not fresh:
        recalled = headless.recall_all(entrants)
    with output.progress_bar() as bar:
        task = bar.add_task(f"{len(entrants)} runs", total=len(entrants), completed=len(recalled))
        runs = headless.run_the_rest(
            entrants,
            recalled,
            scheduler=scheduler,
            on_done=lambda: bar.advance(task),
            tell=output.say,
        )
    if recalled:
        output.say(f"{len(recalled)} runs were kept from an earlier race. --fresh runs them again.")
    return runs


def _standings(
    plan: Race, info: EnvInfo, entrants: list[Entrant], runs: list[Finished]
) -> Standings:
    runners = []
    for entrant, run in zip(entrants, runs, strict=True):
        runner = SeedResult(
            variant=entrant.variant,
            seed=entrant.spec.seed,
            curves=run.curves,
            steps=run.result["steps"],
            steps_to_goal=run.result["steps_to_goal"],
        )
        runners.append(runner)
    return Standings.at_the_end(plan, info, runners)


def _print_json(standings: Standings, entrants: list[Entrant], runs: list[Finished]) -> None:
    results = []
    for entrant, run in zip(entrants, runs, strict=True):
        results.append(run.result | {"variant": entrant.variant})
    output.print_json(
        {"runs": results, "summary": standings.summary(), "differences": standings.differences}
    )


COMMANDS = (race, lab)
