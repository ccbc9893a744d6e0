"""The shipped and saved runs, with their curves."""

from collections.abc import Sequence
from dataclasses import replace

from textual import work
from textual.app import ComposeResult
from textual.widgets import OptionList
from textual.worker import get_current_worker

from pgarcade.errors import UsageError
from pgarcade.modes.commands import Key, one
from pgarcade.records.snapshot import Snapshot
from pgarcade.settings.job import Job, Source
from pgarcade.store import checkpoint, library
from pgarcade.text import count, label, number
from pgarcade.tui.draw import plot
from pgarcade.tui.draw.lines import Line, fit, wrapped
from pgarcade.tui.screens.framed import Bound, Framed
from pgarcade.tui.widgets.canvas import Canvas
from pgarcade.view.chart import Chart, Series
from pgarcade.view.palette import Palette


class Library(Framed):
    def __init__(self) -> None:
        super().__init__()
        self._runs: list[tuple[library.Entry, Snapshot | UsageError]] = []

    def body(self) -> ComposeResult:
        yield OptionList(id="runs", markup=False, compact=True)
        yield Canvas("curve")

    def own_keys(self) -> Sequence[Bound]:
        return [(key, self) for key in LIBRARY_KEYS]

    def on_mount(self) -> None:
        self.frame("Library", "game · recipe · steps · curve · training mean")
        self._read_all()

    @work(thread=True)
    def _read_all(self) -> None:
        for entry in library.entries():
            run: Snapshot | UsageError
            try:
                run = replace(checkpoint.read(entry.path), milestones=[], state={})
            except UsageError as error:
                run = UsageError(str(error))
            if get_current_worker().is_cancelled:
                return
            self.app.call_from_thread(self._add, entry, run)

    def _add(self, entry: library.Entry, run: Snapshot | UsageError) -> None:
        if not self.is_attached:
            return
        cells = [fit(entry.shelf, 9), f"✖ {label(entry.path.name)}"]
        if isinstance(run, Snapshot):
            cells[1:] = [
                fit(entry.path.stem if entry.shelf == "shipped" else run.info.title, 16),
                fit(run.recipe, 14),
                fit(count(run.progress.steps), 5, right=True),
                plot.sparkline(run.curve.points[:, 1], 14),
                fit(number(run.progress.mean_return), 7, right=True),
            ]
        self._runs.append((entry, run))
        runs = self.query_one(OptionList)
        runs.add_option("  ".join(cells))
        runs.highlighted = runs.highlighted or 0

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        entry, run = self._runs[event.option_index]

        def draw(width: int, height: int, colours: Palette) -> list[Line]:
            if isinstance(run, UsageError):
                return wrapped(str(run), width, colours.down)
            name = wrapped(entry.path.name, width, colours.muted)
            chart = Chart((Series("", run.curve.points),), run.info.levels)
            return [*plot.chart(chart, width, height - len(name), colours), *name]

        self.canvas("curve").show(draw)

    def on_option_list_option_selected(self) -> None:
        self.press("enter")

    def source(self, to_train: bool = False) -> Source:
        if not self._runs:
            raise UsageError("There are no runs here yet.")
        source = Source(str(self._runs[self.query_one(OptionList).highlighted or 0][0].path))
        library.open_run(source, to_train)
        return source

    def keep_training(self) -> None:
        source = self.source(to_train=True)
        self.app.watch_job(Job(resume=source, autosave=True, in_place=False, open_ended=True))


LIBRARY_KEYS = (
    Key(
        one("enter"), "replay", "Replay this run", lambda screen: screen.app.replay(screen.source())
    ),
    Key(one("k"), "train on", "Keep training it, as a new run", Library.keep_training),
    Key(one("escape"), "back", "Back to the games", lambda screen: screen.app.pop_screen()),
)
