"""What every live mode shares. It holds the parts together, and knows whether play is paused."""

from collections.abc import Callable
from dataclasses import replace

from pgarcade.app.modes.easel import CatchHand
from pgarcade.app.modes.editor import Editor
from pgarcade.app.modes.exports import STEPS_CSV, ExportChoice
from pgarcade.app.modes.medium import Medium, medium_of
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.rulebook import Rulebook
from pgarcade.app.modes.runners import Runners
from pgarcade.app.modes.screen import GameScreen
from pgarcade.app.modes.viewer import Viewer
from pgarcade.data import messages
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import estimator_name
from pgarcade.data.targets import BoardCell, BrushButton, Pointed
from pgarcade.errors import UsageError
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.panel import STRIP_STEPS, panel_of
from pgarcade.inspector.views import FUTURES_SECONDS, RunView, Subject
from pgarcade.inspector.views.map import MapView
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.art.scenes import art_of
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.view import Panel, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import library
from pgarcade.runs.store.table import step_table, write_table

GROUPS = "One start, many tries, each judged against the rest. A language model learns this way."
FILM_PACE = 0.5


class GameMode(Mode):
    activity = ""  # its name in the status line
    learns = False
    opens_on_map = True  # where the game has a level to paint
    hint_for_no_push = ""  # how to reach a policy that has more to learn

    def __init__(self, hub: Hub, pace: float = 1.0) -> None:
        super().__init__()
        self.runners = Runners(hub, self.heard)
        self.screen = GameScreen(self.runners, pace)
        self.viewer = Viewer(self.runners)
        self.paused = False
        self.running_on = False  # paused, but playing until this episode's numbers are final
        self.shares_its_run = False  # with the mode that it covers
        self.editor: Editor | None = None  # once a built-in game is ready
        self.play_by_hand: Callable[[], None] | None = None  # covers this mode with a PlayMode
        self._inspection: Inspection | None = None

    def heard(self, run: WatchedRun, event: object) -> None:
        """A worker has sent an event about this run."""
        if self.editor:
            self.editor.rulebook.hear(run, event)
        elif run is self.runners.all[0] and run.info and run.info.builtin:
            rulebook = Rulebook(self.runners, self.learns)
            self.editor = Editor(rulebook, run.info.paintable, self.tell, self.play_by_hand)
            if self.viewer.shows_game:
                self.viewer.look(_home_view(self))
        match event:
            case messages.Notice():
                self.notices.append(event)
            case messages.Answer():
                self.viewer.hear(event)
            case messages.Ready():
                self.screen.order_grid(run)
            case messages.Played(segment, stats=None) if segment and segment.steps.step[0] == 0:
                run.playhead.go(run.history.episodes[-1], 0)  # a replay has begun a new episode

    @property
    def run(self) -> WatchedRun:
        return self.runners.run

    @property
    def info(self) -> EnvInfo | None:
        return self.runners.info

    @property
    def medium(self) -> Medium:
        return medium_of(self.info)

    @property
    def failure(self) -> messages.Failed | None:
        return self.run.failure

    @property
    def inspection(self) -> Inspection:
        if not self._inspection or self._inspection.run is not self.run:
            self._inspection = Inspection(self.run)
        return self._inspection

    @property
    def shown(self) -> list[WatchedRun]:
        """The runs that are on screen side by side."""
        return [self.run]

    def pushes_question(self) -> tuple[object, AskPushes]:
        """The update view's question, after a key that changes when it should be asked again."""
        return None, AskPushes()

    def _subject(self) -> Subject | None:
        """What the view that is on looks at. In play, the game's own view needs nothing."""
        if self.viewer.shows_game and not self.paused:
            return None
        reading = self.inspection.reading
        if not reading:
            return None
        return Subject(self.run, reading, beside=self.shown, pushes=self.pushes_question())

    @property
    def settled(self) -> bool:
        if self.running_on or self.screen.awaits_saliency or self.viewer.seeking:
            return False
        if any(run.waiting for run in self.shown) or not self.run.playhead.episode:
            return False
        if self.failure:
            return True
        if self.editor and not self.editor.rulebook.settled:
            return False
        return self.viewer.is_answered(self._subject(), self.paused)

    @property
    def moving(self) -> bool:
        return not self.paused or self.viewer.view.animated

    def tick(self, seconds: float) -> None:
        episode = self.run.playhead.episode
        if not episode or episode.is_over or self.failure or self.run.finished:
            self.running_on = False
        if self.running_on and not self.run.waiting:
            self.runners.request(self.run, messages.Advance())
        self.screen.ask_saliency()
        if not self.paused:
            self.play(seconds)
        self.viewer.view.clock += seconds
        self.viewer.ask(self._subject(), self.paused, seconds)

    def play(self, seconds: float) -> None:
        """Play or train for this much time. It is not called in a pause."""
        raise NotImplementedError

    def point(self, pointed: Pointed) -> None:
        if not self.editor:
            return
        if self.editor.paintable or not isinstance(pointed.target, BoardCell):
            self.editor.point(pointed)
        elif self.paused:
            self.editor.catch_hand.point(pointed)
        has_painted = pointed.phase == "release" and isinstance(pointed.target, BoardCell)
        if self.editor.paintable and (has_painted or isinstance(pointed.target, BrushButton)):
            show_board(self)

    def look(self, view_type: type[RunView]) -> None:
        """Put on a view. One that needs a pause is put away again by a second look."""
        if self.info:
            view_type.check_works_for(self.info)
        if view_type.needs_pause:
            self.set_paused(True)
            if self.viewer.is_showing(view_type):
                view_type = _home_view(self)
        self.viewer.look(view_type)

    def set_paused(self, paused: bool) -> None:
        if paused and self.paused:
            return
        self.paused = paused
        self.running_on = False
        self._inspection = None
        self.viewer.seeking = None
        self.runners.hold()
        if self.editor:
            self.editor.catch_hand = CatchHand()
        if paused:
            self.medium.begin_inspection(self.inspection)
            has_nothing_to_inspect = not self.run.playhead.episode
            if has_nothing_to_inspect and self.learns and self.runners.has_worker(self.run):
                self.runners.request(self.run, messages.Advance())
        elif self.viewer.view.needs_pause:
            self.viewer.look(_home_view(self))

    def back(self) -> bool:
        """Leave the covering mode, or else the controls, the what-if or the pause."""
        if not self.cover and self.editor and self.editor.back():
            return True
        if self.cover or not self.paused or self.failure:
            return super().back()
        if self.inspection.what_if:
            self.inspection.what_if = {}
        else:
            self.set_paused(False)
        return True

    def turn_focus(self, by: int) -> None:
        self.runners.focus = (self.runners.focus + by) % len(self.runners.all)
        self.screen.order_grid(self.run)

    def run_on(self) -> None:
        """Stay paused, and play on until the episode on screen has ended."""
        self.running_on = True

    @property
    def exports(self) -> tuple[ExportChoice, ...]:
        return self.medium.export_choices

    def export(self, choice: ExportChoice, **options: object) -> None:
        """The app writes the steps on screen itself. The worker writes all else, with `options`."""
        episode = self.run.playhead.episode
        if not episode or not self.info or not self.run.spec:
            raise UsageError("There is nothing to export yet.")
        if choice == STEPS_CSV:
            path = library.new_path("exports", self.run.spec, choice.suffix)
            write_table(path, step_table(episode.steps, self.info))
            self.tell(f"Exported {path}")
        else:
            options["progress"] = choice.of_progress
            self.runners.send(messages.Export(choice.suffix, options))
            self.tell("Exporting…")

    def status(self) -> str:
        if self.failure:
            return "stopped"
        if not self.paused and self.editor and self.editor.rulebook.is_frozen:
            return f"learning is frozen · pace {self.screen.pace_in_words}"
        if not self.paused:
            return f"{self.activity} · pace {self.screen.pace_in_words}"
        if self.running_on:
            return "running on…"
        if self.inspection.what_if:
            return "what if"
        return "paused"

    def outline(self) -> View:
        """The title, the status, the facts and the chart. `view` adds the games."""
        run = self.run
        if not run.info or not run.spec:
            return View("Starting…", self.status())
        awaits_first_score = run.stats is not None and run.stats.episodes == 0
        chart = Chart(
            series=(returns_of([run.curves]),),
            levels=run.info.levels,
            least_width=self.medium.least_chart_steps(run.info),
            why_empty="no episode has ended yet" if awaits_first_score else "",
        )
        title = f"{run.info.title} · {estimator_name(run.spec)}"
        return View(title, self.status(), chart=run.with_changes(chart))

    def panel(self, run: WatchedRun) -> Panel | None:
        focused = run is self.run
        reading = None
        if self.paused and focused:
            reading = self.inspection.reading
        return panel_of(
            run,
            grid=self.screen.grid,
            paused=self.paused,
            saliency=self.screen.saliency and focused,
            reading=reading,
            focused=focused,
        )

    def _panels(self) -> tuple[Panel, ...]:
        has_room_for_all = self.viewer.shows_game or self.viewer.view.side_by_side
        runs = self.shown
        if self.paused or self.screen.grid or not has_room_for_all:
            runs = [self.run]
        panels = [self.panel(run) for run in runs]
        return tuple(panel for panel in panels if panel)

    def view(self) -> View:
        view = replace(
            self.outline(),
            panels=self._panels(),
            paused=self.paused,
            game=art_of(self.info),
            swapped=self.screen.swapped or self.screen.saliency,
        )
        if self.editor:
            view = replace(view, world=self.editor.controls())
        if self.failure:
            view = replace(view, failure=_with_way_out(self.failure))
        if not view.panels:
            return _before_any_game(view)
        if self.paused:
            view = self.inspection.show(view, self.hint_for_no_push)
        else:
            view = _with_lesson(view)
        subject = self._subject()
        if subject:
            view = self.viewer.show(view, subject)
        return view

    def portrait(self) -> View:
        self.viewer.view.clock = max(self.viewer.view.clock, FUTURES_SECONDS)
        if not self.paused and self.viewer.shows_game:
            for run in self.shown:
                _go_to_last_step(run, prefer_ended=not self.screen.grid)
        view = replace(self.view(), status="")
        if view.world:
            return replace(view, world=view.world.without_buttons())
        return view

    def rewind(self) -> None:
        self.viewer.view.clock = 0.0
        self.screen.pace = FILM_PACE
        if not self.paused:
            for run in self.shown:
                run.playhead.move(-STRIP_STEPS)

    def close(self) -> None:
        super().close()
        self.runners.close(self.shares_its_run)


def show_board(mode: GameMode) -> None:
    """Put on the view in which the maze is painted, unless it is on already."""
    if not mode.viewer.is_showing(_home_view(mode)):
        mode.viewer.look(_home_view(mode))


def _home_view(mode: GameMode) -> type[RunView]:
    """The view that a mode opens on, and comes back to."""
    if mode.opens_on_map and mode.info and mode.info.paintable:
        return MapView
    return RunView


def _with_way_out(failure: messages.Failed) -> str:
    if failure.can_go_back:
        return f"{failure.text} Press z to go back to the last good milestone."
    return f"{failure.text} Press esc for another game."


def _before_any_game(view: View) -> View:
    if view.failure:
        return View(view.title, view.status, failure=view.failure)
    return View(view.title, view.status, lines=("Warming up…",))


def _with_lesson(view: View) -> View:
    """A group of answers or of games gets a sentence that says what to look for."""
    first = view.panels[0]
    if first.answers and len(view.panels) == 1:
        return replace(view, note=first.answers.lesson, note_explains=True)
    if first.ranks:
        return replace(view, note=GROUPS, note_explains=True)
    return view


def _go_to_last_step(run: WatchedRun, prefer_ended: bool) -> None:
    """The last step of an episode that has ended shows its score."""
    episodes = list(run.history.episodes)
    ended = [episode for episode in episodes if episode.is_over]
    if prefer_ended and ended:
        episodes = ended
    if episodes:
        newest = episodes[-1]
        run.playhead.go(newest, newest.last)
