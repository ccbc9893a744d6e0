"""A grid of runs, from Python."""

import base64
import contextlib
import html
import io
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pgarcade.api import notebook
from pgarcade.api.run import Code, File, Run
from pgarcade.api.training import OnUpdate, carry_out
from pgarcade.data.records.curves import AXES
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.cores import usable_cores
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import one_of
from pgarcade.data.settings.spec import EnvSettings, RunSpec, Stops, clean, only
from pgarcade.envs.catalog import describe_env
from pgarcade.errors import RunError, UsageError
from pgarcade.export.standings import SeedResult, Standings, check_suffix
from pgarcade.learn.device import keeping_threads
from pgarcade.runs.races.helpers import Helpers
from pgarcade.runs.races.plan import Entrant, Race
from pgarcade.runs.store.files import check_writable
from pgarcade.runs.store.saver import Saver
from pgarcade.runs.training import Training, add_to_message
from pgarcade.text import in_columns
from pgarcade.user_code import Given

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results:
    """A race that is over."""

    def __init__(self, runs: list[Run], standings: Standings) -> None:
        self._standings = standings
        self.runs = runs  # the first seed of every variant, then the second, and so on
        self.variants: list[str] = [each.variant for each in standings.runners]  # of each run
        self.differences = standings.differences

    def table(self) -> list[dict[str, Any]]:
        """A row for each variant: the `summary` of `race --json`."""
        return self._standings.summary()

    def plot(self, x_axis: str | None = None) -> "Figure":
        return self._against(x_axis).figure()

    def export(self, path: File, *, x_axis: str | None = None, overwrite: bool = False) -> None:
        """The curves, as .png, .svg or .csv."""
        check_suffix(Path(path))
        check_writable(Path(path), overwrite)
        self._against(x_axis).write(Path(path))

    def _against(self, axis: str | None) -> Standings:
        return replace(self._standings, axis=one_of(*AXES)("x_axis", axis or self._standings.axis))

    def __repr__(self) -> str:
        return "\n".join(in_columns(self._standings.full_table(), right=(1, 2, 3, 4)))

    def _repr_html_(self) -> str:
        self.plot().savefig(picture := io.BytesIO(), format="png")
        address = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        rows = "".join(
            f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"
            for index, row in enumerate(self._standings.full_table())
            for tag in ["td" if index else "th"]
        )
        return f'<img src="{address}" alt="Learning curves" width="720"><table>{rows}</table>'


@keeping_threads()
def race(
    env: Code,
    recipes: Sequence[str] = (),
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 5,
    *,
    tuned: bool = False,
    on_update: OnUpdate | None = None,
    **options: Any,
) -> Results:
    """Every recipe with every value in `vary`, on each seed, spread over this machine's cores.

    With `on_update`, the runs take turns in this process, so that it can stop each one exactly.
    """
    given = clean({"env": env, **options})
    named = [recipes] if isinstance(recipes, str) else recipes
    grid = {name: _values(name, values) for name, values in (vary or {}).items()}
    stops = Stops(**only(Stops, given))
    plan = Race(only(RunSpec, given), tuple(named), seeds, grid, stops, tuned=tuned)
    info = describe_env(EnvSettings(**only(EnvSettings, given)))
    entrants = plan.entrants(info)
    for remark in plan.remarks(info):
        warnings.warn(remark, stacklevel=3)

    if not (done := _train_all(entrants, info, on_update)):
        raise KeyboardInterrupt
    runners = []
    for each, run in done:
        figures = run.curves, run.progress.steps, run.progress.steps_to_goal
        runners.append(SeedResult(each.variant, each.spec.seed, *figures))
    standings = Standings(info, runners, plan.steps(info), True, plan.differences(info), plan.axis)
    return Results([Run(run) for _, run in done], standings)


def _train_all(
    entrants: list[Entrant], info: EnvInfo, on_update: OnUpdate | None
) -> list[tuple[Entrant, Snapshot]]:
    """All of them, unless a notebook's cell is interrupted."""
    cores = min(usable_cores() // max(each.spec.threads for each in entrants), len(entrants))
    helpers = Helpers(
        [each.job for each in entrants], 0 if on_update or info.is_text else cores - 1
    )
    try:
        _take_turns(entrants, helpers, on_update)
    except BaseException as error:
        for index, (run, _) in sorted(helpers.done.items()):
            add_to_message(error, _keep_finished(entrants[index].name, run))
        raise
    done = sorted(helpers.done.items())
    for index, (_, advice) in done:
        for each in advice:
            warnings.warn(f"{entrants[index].name}: {each}", stacklevel=4)
    return [(entrants[index], run) for index, (run, _) in done]


def _take_turns(entrants: list[Entrant], helpers: Helpers, on_update: OnUpdate | None) -> None:
    """Train whichever runs the helpers have not taken, until all are done."""
    done, whole = helpers.done, len(entrants)
    with notebook.ProgressLine() as progress, contextlib.closing(helpers):

        def show(share: float, words: str) -> None:
            progress.show((len(done) + share) / whole, f"{len(done)} of {whole} runs done. {words}")

        while len(done) < whole:
            try:
                index = helpers.waiting.popleft()
            except IndexError:
                time.sleep(0.02)
                continue
            training = Training(replace(entrants[index].job, autosave_on_error=True))
            carry_out(training, show, on_update, f"{entrants[index].name}: ")
            done[index] = training.snapshot(), []
        progress.show(1, f"{whole} runs done")


def _keep_finished(name: str, run: Snapshot) -> str:
    """A race that raises returns nothing, so its finished runs are saved. Says where."""
    try:
        path = Saver(named=None, overwrite=False, autosave=True).keep(run)
    except RunError as error:
        return f"{name} had finished. {error}"
    return f"{name} had finished, and is kept in {path}" if path else ""


def _values(name: str, values: Iterable[Any]) -> list[Any]:
    listed = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not listed or any(each is None for each in listed):
        raise UsageError(f'vary takes a list of values, as in {{"{name}": [a, b]}}, with no None.')
    functions = list(filter(callable, listed))
    if len(set(map(Given, functions))) < len(set(map(id, functions))):
        raise UsageError(f"The functions for {name} label the curves: give each its own name.")
    return listed
