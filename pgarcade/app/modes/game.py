"""What every live mode shares. It holds the parts together, and knows whether play is paused."""

import math
from abc import abstractmethod
from dataclasses import replace

from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.runners import Runners
from pgarcade.app.modes.screen import GameScreen
from pgarcade.app.modes.viewer import Viewer
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import estimator_name
from pgarcade.errors import UsageError
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.panel import STRIP_STEPS, art_of, panel_of
from pgarcade.inspector.views import FUTURES_SECONDS, VIEWS, Subject
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.view import Panel, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import library
from pgarcade.runs.store.table import step_table, write_table

GROUPS = "One start, many tries, each judged against the rest. A language model learns this way."
EXPORTS = {
    "GIF of one episode": (".gif", False),
    "GIF of the progress across milestones": (".gif", True),
    "MP4 of one episode": (".mp4", False),
    "MP4 of the progress across milestones": (".mp4", True),
    "CSV of the steps on screen": (".csv", False),
    "PNG of the curve": (".png", False),
    "SVG of the curve": (".svg", False),
    "HTML page to take home": (".html", False),
    "TOML of the settings": (".toml", False),
}


class GameMode(Mode):
    activity, learns = "", False
    earlier = ""  # how to reach a policy with more to learn

    def __init__(self, hub: Hub, pace: float = 1.0) -> None:
        super().__init__()
        self.runners = Runners(hub, self.heard)
        self.screen, self.viewer = GameScreen(self.runners, pace), Viewer(self.runners)
        self.paused = False
        self.running_on = False  # paused, but training until this episode's numbers are final
        self.shares_its_run = False
        self._inspection: Inspection | None = None

    def heard(self, run: WatchedRun, event: object) -> None:
        match event:
            case m.Notice():
                self.notices.append(event)
            case m.Answer():
                self.viewer.hear(event)
            case m.Ready():
                self.screen.order_grid(run)
            case m.Played(segment, stats=None) if segment and not segment.steps.step[0]:
                run.playhead.go(run.history.episodes[-1], 0)  # a replay has begun a new episode

    @property
    def run(self) -> WatchedRun:
        return self.runners.run

    @property
    def info(self) -> EnvInfo | None:
        return self.runners.info

    @property
    def is_text(self) -> bool:
        return bool(self.info and self.info.is_text)

    @property
    def exports(self) -> dict[str, tuple[str, bool]]:
        """For text, a video is always of the progress."""
        return {k: v for k, v in EXPORTS.items() if not (self.is_text and "one episode" in k)}

    @property
    def failure(self) -> m.Failed | None:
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
        return None, AskPushes()

    @property
    def _subject(self) -> Subject | None:
        reading = None if self.viewer.view.name == "game" else self.inspection.reading
        return Subject(self.run, reading, self.shown, self.pushes_question()) if reading else None

    @property
    def settled(self) -> bool:
        busy = self.running_on or self.screen.awaits_saliency or self.viewer.seeking
        if busy or any(run.waiting for run in self.shown) or not self.run.playhead.episode:
            return False
        return bool(self.failure) or self.viewer.is_answered(self._subject, self.paused)

    @property
    def moving(self) -> bool:
        return not self.paused or self.viewer.view.animated

    def tick(self, seconds: float) -> None:
        episode = self.run.playhead.episode
        if not episode or episode.is_over or self.failure or self.run.finished:
            self.running_on = False
        elif self.running_on and not self.run.waiting:
            self.runners.request(self.run, m.Advance())
        self.screen.ask_saliency()
        if not self.paused:
            self.play(seconds)
        self.viewer.view.clock += seconds
        self.viewer.ask(self._subject, self.paused)

    @abstractmethod
    def play(self, seconds: float) -> None: ...

    def look(self, name: str) -> None:
        if self.info and name != "game":
            self.info.check_is_game(f"The {name} view")
        if VIEWS[name].needs_pause:
            self.set_paused(True)
            name = "game" if name == self.viewer.view.name else name
        self.viewer.look(name)

    def set_paused(self, paused: bool) -> None:
        if paused and self.paused:
            return
        self.paused, self.running_on = paused, False
        self._inspection = self.viewer.seeking = None
        if not paused and self.viewer.view.needs_pause:
            self.viewer.look("game")
        self.runners.hold()
        if paused and self.is_text:  # from the end of the last answer, where play rests
            self.inspection.seek_largest_in_group()
        is_empty = not self.run.playhead.episode and self.run in self.runners.handles
        if paused and is_empty and self.learns:
            self.runners.request(self.run, m.Advance())  # so that there is something to inspect

    def back(self) -> bool:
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

    def export(self, suffix: str, progress: bool = False, **choices: object) -> None:
        episode, info, spec = self.run.playhead.episode, self.info, self.run.spec
        if not episode or not info or not spec:
            raise UsageError("There is nothing to export yet.")
        if suffix == ".csv":
            path = library.new_path("exports", spec, suffix)
            write_table(path, step_table(episode.steps, info))
            self.notices.append(m.Notice(f"Exported {path}"))
        else:
            self.runners.send(m.Export(suffix, {**choices, "progress": progress}))
            self.notices.append(m.Notice("Exporting…"))

    def outline(self) -> View:
        """The title, the status, the figures and the chart. `view` adds the games."""
        run, pace = self.run, self.screen.pace
        status = f"{self.activity} · pace {'max' if pace == math.inf else f'×{pace:g}'}"
        if self.failure:
            status = "stopped"
        elif self.paused:
            what_if = self.inspection.what_if
            status = "running on…" if self.running_on else "what if" if what_if else "paused"
        if not run.info or not run.spec:
            return View("Starting…", status)
        least = run.info.typical_steps if run.info.cheap or run.info.is_text else 10_000
        chart = Chart((returns_of([run.curves]),), run.info.levels, run.changes, least)
        return View(f"{run.info.title} · {estimator_name(run.spec)}", status, chart=chart)

    def panel(self, run: WatchedRun) -> Panel | None:
        focused, grid = run is self.run, self.screen.grid
        saliency = self.screen.saliency and focused
        reading = self.inspection.reading if self.paused and focused else None
        return panel_of(
            run, grid=grid, paused=self.paused, saliency=saliency, reading=reading, focused=focused
        )

    def view(self) -> View:
        looking = self.viewer.view
        is_alone = self.paused or self.screen.grid
        together = (looking.name == "game" or looking.side_by_side) and not is_alone
        panels = tuple(filter(None, map(self.panel, self.shown if together else [self.run])))
        art, swapped = art_of(self.info), self.screen.swapped or self.screen.saliency
        view = replace(self.outline(), panels=panels, paused=self.paused, game=art, swapped=swapped)
        if self.failure:
            go_back = "z to go back to the last good milestone"
            way_out = go_back if self.failure.can_go_back else "esc for another game"
            view = replace(view, failure=f"{self.failure.text} Press {way_out}.")
        if not panels:
            lines = () if self.failure else ("Warming up…",)
            return View(view.title, view.status, lines=lines, failure=view.failure)
        if self.paused:
            view = self.inspection.show(view, self.earlier)
        elif panels[0].answers and len(panels) == 1:
            view = replace(view, note=panels[0].answers.lesson, note_explains=True)
        elif panels[0].ranks:
            view = replace(view, note=GROUPS, note_explains=True)
        return self.viewer.show(view, subject) if (subject := self._subject) else view

    def portrait(self) -> View:
        self.viewer.view.clock = max(self.viewer.view.clock, FUTURES_SECONDS)
        if not self.paused and self.viewer.view.name == "game":
            for run in self.shown:  # the end of an episode shows its score
                if kept := run.history.episodes:
                    ended = [each for each in kept if each.is_over and not self.screen.grid] or kept
                    run.playhead.go(ended[-1], ended[-1].last)
        return replace(self.view(), status="")

    def rewind(self) -> None:
        self.viewer.view.clock, self.screen.pace = 0.0, 0.5
        for run in () if self.paused else self.shown:
            run.playhead.move(-STRIP_STEPS)

    def close(self) -> None:
        super().close()
        self.runners.close(self.shares_its_run)
