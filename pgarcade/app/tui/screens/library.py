"""The shipped and saved runs, with their curves."""

from dataclasses import dataclass, replace
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import OptionList
from textual.worker import get_current_worker

from pgarcade.app.tui.commands import bind
from pgarcade.app.tui.draw import plot
from pgarcade.app.tui.draw.lines import TextLine, fit, wrapped
from pgarcade.app.tui.screens.dialogs import ClosesOnce
from pgarcade.app.tui.screens.framed import Framed
from pgarcade.app.tui.widgets.canvas import Canvas
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Job, Source
from pgarcade.errors import UsageError
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.palette import Palette
from pgarcade.runs.store import checkpoint, library, opening
from pgarcade.text import count, label, number


class Runs(OptionList):
    BINDINGS: ClassVar = [bind("replay", "enter", "select", "Replay this run", "replay")]


class Library(ClosesOnce, Framed):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("train-on", "k", "train_on", "Keep training it, as a new run", "train on"),
        bind("back", "escape", "dismiss", "Back to the games", "back"),
    ]

    @dataclass
    class Read(Message):
        index: int
        run: Snapshot | UsageError

    def __init__(self) -> None:
        super().__init__()
        self._entries = library.entries()  # all listed at once, so that no key waits for a file
        self._runs: dict[int, Snapshot | UsageError] = {}

    def body(self) -> ComposeResult:
        yield Runs(*(each.shelf for each in self._entries), id="runs", markup=False, compact=True)
        yield Canvas("curve", title="How it learned")

    def on_mount(self) -> None:
        self.frame("Library", "game · recipe · steps · curve · average score")
        self.query_one(Runs).border_title = "Runs"
        self._read_all()

    @work(thread=True)
    def _read_all(self) -> None:
        for index, entry in enumerate(self._entries):
            run: Snapshot | UsageError
            try:
                run = replace(checkpoint.read(entry.path), milestones=[], state={})
            except UsageError as error:
                run = UsageError(str(error))
            if get_current_worker().is_cancelled:
                return
            self.post_message(self.Read(index, run))

    def on_library_read(self, message: Read) -> None:
        entry, run = self._entries[message.index], message.run
        cells = [fit(entry.shelf, 9), f"✖ {label(entry.path.name)}"]
        if isinstance(run, Snapshot):
            cells[1:] = [
                fit(entry.path.stem if entry.shelf == "shipped" else run.info.title, 16),
                fit(run.recipe, 14),
                fit(count(run.progress.steps), 5, right=True),
                plot.sparkline(run.curves.mean.points[:, 1], 14),
                fit(number(run.progress.mean_return), 7, right=True),
            ]
        self._runs[message.index] = run
        self.query_one(OptionList).replace_option_prompt_at_index(message.index, "  ".join(cells))
        self.on_option_list_option_highlighted()

    @property
    def chosen(self) -> int:
        return self.query_one(OptionList).highlighted or 0

    def on_option_list_option_highlighted(self) -> None:
        if not (run := self._runs.get(self.chosen)):
            return
        entry = self._entries[self.chosen]

        def draw(width: int, height: int, colours: Palette) -> list[TextLine]:
            if isinstance(run, UsageError):
                return wrapped(str(run), width, colours.alert)
            name = wrapped(entry.path.name, width, colours.muted)
            chart = Chart((returns_of([run.curves]),), run.info.levels)
            return [*plot.chart(chart, width, height - len(name), colours), *name]

        self.canvas("curve").show(draw)

    def on_option_list_option_selected(self) -> None:
        with self.reporting():
            self.app.replay(self.source(), touring=True)

    def source(self, to_train: bool = False) -> Source:
        source = Source(str(self._entries[self.chosen].path))
        opening.open_run(source, to_train)
        return source

    def action_train_on(self) -> None:
        with self.reporting():
            source = self.source(to_train=True)
            self.app.watch_job(Job(resume=source, autosave=True, in_place=False, open_ended=True))
