"""What every live mode shares: runs, pause, pace and the view of the moment."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from pgarcade.app.modes.mode import Mode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes, Truth
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import estimator_name
from pgarcade.errors import UsageError
from pgarcade.inspector.explain import no_push
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.panel import STRIP_STEPS, panel_of
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.step_details import inspector_of
from pgarcade.inspector.views import FUTURES_SECONDS, WHEN_PAUSED, Lens
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.working import Working
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.view import Panel, View
from pgarcade.runs.hub import Handle, Hub
from pgarcade.runs.store import library
from pgarcade.runs.store.table import step_table, write_table
from pgarcade.text import number

PACES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, math.inf)
FASTEST_PLAYBACK = 2.0
GROUPS = (
    "One start, many tries, each judged against the rest. For a language model the start is the "
    "prompt and an action is a token; but its policy starts out trained, and is paid only once."
)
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
    activity = ""
    exports = EXPORTS
    borrowed = False  # its run is another mode's, whose worker must live on
    earlier = ""  # how to reach a policy with more to learn

    def __init__(self, hub: Hub, pace: float = 1.0) -> None:
        super().__init__()
        self.hub, self.pace = hub, pace
        self.runs: list[WatchedRun] = []
        self.handles: dict[WatchedRun, Handle] = {}
        self.focus = 0
        self.paused = self.grid = self.saliency = False
        self.own_picture = True
        self.running_on = False  # paused, but training until this episode's numbers are final
        self.just_updated = False  # the episode on screen came from one requested update
        self.lens = Lens()
        self._seek: Callable[[Truth, Reading], int] | None = None  # waiting for the truth
        self._inspection: Inspection | None = None
        self._asked: tuple[WatchedRun, int, int] | None = None
        self._asked_of: WatchedRun | None = None
        self._explaining = False
        self._allowed: dict[WatchedRun, float] = {}

    def add(self, run: WatchedRun, command: m.Train | m.Load, slot: int = 0) -> WatchedRun:
        self.runs.append(run)
        self.handles[run] = self.hub.open(command, lambda event: self._hear(run, event), slot)
        return run

    def _hear(self, run: WatchedRun, event: object) -> None:
        run.apply(event, time.monotonic())
        if isinstance(event, m.Notice):
            self.notices.append(event)
        elif isinstance(event, m.Explained):
            self._explaining = False
        elif isinstance(event, m.Answer):
            self.lens.hear(event)
        elif isinstance(event, m.Ready):
            self._send_grid(run)
        self.heard(run, event)

    def heard(self, run: WatchedRun, event: object) -> None:
        pass

    def send(self, command: object) -> None:
        if self.run not in self.handles:
            raise UsageError("This run was kept from an earlier race, so only its curve is here.")
        self.handles[self.run].send(command)

    def allow(self, run: WatchedRun, steps: float) -> None:
        if self._allowed.get(run, 0) != steps:
            self._allowed[run] = steps
            self.handles[run].send(m.Allow(steps))

    def request(self, run: WatchedRun, command: m.Advance | m.Take) -> None:
        run.waiting += 1
        self.handles[run].send(command)

    @property
    def run(self) -> WatchedRun:
        return self.runs[self.focus]

    @property
    def info(self) -> EnvInfo | None:
        """All runs play one game, and the focused one may not be ready yet."""
        return next((run.info for run in self.runs if run.info), None)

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

    @property
    def settled(self) -> bool:
        busy = self.running_on or self._explaining or any(run.waiting for run in self.shown)
        return bool(self.run.playhead.episode) and not busy and not self._seek and self._answered

    @property
    def moving(self) -> bool:
        return not self.paused or self.lens.name in ("credit", "futures")

    @property
    def _answered(self) -> bool:
        """In live play the question changes with each step, so any answer will do."""
        key, got = self._question()[0], self.run.answer
        return not key or bool(got and (got.key == key or not self.paused)) or bool(self.failure)

    def fps(self, info: EnvInfo) -> float:
        return info.fps * min(self.pace, FASTEST_PLAYBACK)

    def tick(self, seconds: float) -> None:
        if self.running_on:
            self._run_on()
        if self.saliency:
            self._ask_saliency()
        if not self.paused:
            self.play(seconds)
        self.lens.clock += seconds
        self._ask()

    def pushes_question(self) -> tuple[object, AskPushes]:
        return None, AskPushes()

    def _question(self) -> tuple[object, object]:
        if (
            self.lens.name != "game"
            and self.run in self.handles
            and (read := self.inspection.reading)
        ):
            with contextlib.suppress(UsageError):  # the view says why
                return self.lens.question(self.run, read, self.pushes_question())
        return None, None

    def _ask(self) -> None:
        (key, question), got, last = self._question(), self.run.answer, self.lens.key
        still_due = bool(last) and not (got and got.key == last)
        hurried = not self.paused and still_due and key and self._asked_of is self.run
        if key != last and not hurried:
            self._asked_of = self.run
            self.lens.ask(key, self.run)
            self.send(m.Ask(key, question))
        reading = self.inspection.reading if self._seek else None
        if self._seek and reading and (not key or (got and got.key == key)):
            seek, self._seek = self._seek, None
            if isinstance(truth := self.lens.answer(self.run), Truth):
                self.go_to(reading.episode.first + seek(truth, reading))

    def look(self, name: str) -> None:
        if name in WHEN_PAUSED:
            self.pause()
        self.lens.name = "game" if name == self.lens.name and name in WHEN_PAUSED else name
        self.lens.clock, self._seek = 0.0, None

    def seek_by_truth(self, rule: Callable[[Truth, Reading], int]) -> None:
        self.lens.name, self._seek = "truth", rule

    def play(self, seconds: float) -> None:
        raise NotImplementedError

    def set_paused(self, paused: bool) -> None:
        self.paused, self.running_on, self.just_updated = paused, False, False
        self.inspection.what_if, self._seek = {}, None
        if not paused and self.lens.name in WHEN_PAUSED:
            self.lens.name = "game"
        self.hold()

    def hold(self) -> None:
        """Train no further until the next tick allows it."""
        for run in self.handles:
            self.allow(run, 0)
            run.reset_speed()

    def pause(self) -> None:
        if not self.paused:
            self.set_paused(True)

    def step(self, by: int) -> None:
        self.run.playhead.move(by)

    def go_to(self, step: int = 0) -> None:
        self.step(step - self.run.playhead.step)

    def back(self) -> bool:
        if self.cover or not self.paused or self.failure:
            return super().back()
        if self.inspection.what_if:
            self.inspection.what_if = {}
        else:
            self.set_paused(False)
        return True

    def step_episode(self, by: int) -> None:
        if not self.run.playhead.move_episodes(by):
            raise UsageError("This is the newest episode." if by > 0 else "None earlier is kept.")
        self.just_updated = False

    def newest_episode(self) -> None:
        if kept := self.run.history.episodes:
            self.run.playhead.go(([each for each in kept if each.end] or kept)[-1], 0)

    def seek_reward(self, direction: int) -> None:
        if not self.run.playhead.seek_reward(direction):
            raise UsageError(f"No reward comes {'after' if direction > 0 else 'before'} this step.")

    def toggle_picture(self) -> None:
        self.own_picture = not self.own_picture

    def change_pace(self, direction: int) -> None:
        beyond = [
            pace
            for pace in PACES[::direction]
            if (pace > self.pace) - (pace < self.pace) == direction
        ]
        self.pace = beyond[0] if beyond else self.pace
        self._send_grid(self.run)

    def toggle_grid(self) -> None:
        self.grid = not self.grid
        self._send_grid(self.run)

    def _send_grid(self, run: WatchedRun) -> None:
        # While batches are few, a built-in game's pictures always come, so its grid opens at once.
        few = len(self.runs) <= 2 and self.pace < math.inf
        always = bool(few and run.info and run.info.on_black)
        if run in self.handles:
            self.handles[run].send(m.Grid(self.grid or always))

    def turn_focus(self, by: int) -> None:
        self.focus = (self.focus + by) % len(self.runs)
        self._send_grid(self.run)

    def run_on(self) -> None:
        """Stay paused, and play on until the episode on screen has ended."""
        self.running_on = True

    def _run_on(self) -> None:
        episode = self.run.playhead.episode
        if not episode or episode.is_over or self.failure or self.run.finished:
            self.running_on = False
        elif not self.run.waiting:
            self.request(self.run, m.Advance())

    def export_choices(self) -> dict[str, object]:
        return {}

    def export(self, suffix: str, progress: bool = False) -> None:
        episode, info, spec = self.run.playhead.episode, self.info, self.run.spec
        if not episode or not info or not spec:
            raise UsageError("There is nothing to export yet.")
        if suffix == ".csv":
            path = library.new_path("exports", spec, suffix)
            write_table(path, step_table(episode.steps, info))
            self.notices.append(m.Notice(f"Exported {path}"))
        else:
            self.send(m.Export(suffix, {**self.export_choices(), "progress": progress}))
            self.notices.append(m.Notice("Exporting…"))

    def _ask_saliency(self) -> None:
        head = self.run.playhead
        if not head.episode or self._explaining or self.failure:
            return
        here = (self.run, head.episode.number, head.step)
        segment, row = head.episode.locate(head.step)
        if here != self._asked and segment.inputs is not None and segment.seen is not None:
            self._asked, self._explaining = here, True
            update, action = int(segment.steps.update[row]), segment.steps.action[row]
            self.send(m.Explain(here[1:], update, segment.inputs[row], segment.seen[row], action))

    def toggle_saliency(self) -> None:
        if not self.info:
            raise UsageError("There is no picture yet.")
        if not self.info.sees_pixels:
            raise UsageError("This policy sees numbers, not pixels, so it has no saliency map.")
        self.saliency = not self.saliency

    @property
    def title(self) -> str:
        info, spec = self.run.info, self.run.spec
        return f"{info.title} · {estimator_name(spec)}" if info and spec else "Starting…"

    @property
    def status(self) -> str:
        if self.failure:
            return "stopped"
        if self.paused:
            what_if = self.inspection.what_if
            return "running on…" if self.running_on else "what if" if what_if else "paused"
        return f"{self.activity} · pace {'max' if self.pace == math.inf else f'×{self.pace:g}'}"

    def facts(self) -> list[tuple[str, str]]:
        return []

    def chart(self) -> Chart | None:
        run = self.run
        if not run.info:
            return None
        least = run.info.typical_steps if run.info.cheap else 10_000
        return Chart((returns_of([run.curves]),), run.info.levels, run.changes, least)

    def panel(self, run: WatchedRun) -> Panel | None:
        focused = run is self.run
        reading = self.inspection.reading if self.paused and focused else None
        return panel_of(
            run,
            own=self.own_picture,
            grid=self.grid,
            paused=self.paused,
            saliency=self.saliency and focused,
            reading=reading,
            focused=focused,
        )

    def view(self) -> View:
        view = self._game_view()
        if self.lens.name != "game" and view.panels and (reading := self.inspection.reading):
            return self.lens.dress(view, [r for r in self.shown if r.info], self.run, reading)
        return view

    def portrait(self) -> View:
        self.lens.clock = max(self.lens.clock, FUTURES_SECONDS)
        if not self.paused and self.lens.name == "game":
            for run in self.shown:  # the end of an episode shows its score
                if kept := run.history.episodes:
                    ended = [each for each in kept if each.is_over and not self.grid] or kept
                    run.playhead.go(ended[-1], ended[-1].last)
        return replace(self.view(), status="")

    def rewind(self) -> None:
        self.lens.clock, self.pace = 0.0, 0.5
        for run in () if self.paused else self.shown:
            run.playhead.move(-STRIP_STEPS)

    def _game_view(self) -> View:
        alone = self.paused or self.grid or self.lens.name not in ("game", "health")
        runs = [self.run] if alone else self.shown
        panels = tuple(panel for run in runs if (panel := self.panel(run)))
        view = View(self.title, self.status, panels=panels, failure=self._trouble())
        if not panels or not self.info:
            return replace(view, lines=() if self.failure else ("Warming up…",))
        view = replace(view, chart=self.chart(), paused=self.paused)
        if self.paused and (reading := self.inspection.reading):
            step, who = self.run.playhead.step, filter(None, (panels[0].label, panels[0].note))
            idle = no_push(reading, step)
            return replace(
                view,
                facts=tuple(self._step_facts(reading)),
                inspector=inspector_of(
                    reading, step, self.info, " · ".join(who), self.just_updated
                ),
                note=self.inspection.obstacle or (idle and f"{idle} {self.earlier}".strip()),
            )
        stats = self.run.stats
        return replace(
            view,
            facts=tuple(self.facts()),
            ratios=stats.reuse.histogram if stats and stats.reuse else (),
            note=GROUPS * bool(panels[0].ranks),
            footnotes=tuple(self._footnotes(self.info)),
        )

    def _trouble(self) -> str:
        if not self.failure:
            return ""
        way_out = "z to go back to the last good milestone" if self.failure.can_go_back else ""
        return f"{self.failure.text} Press {way_out or 'esc for another game'}."

    def _footnotes(self, info: EnvInfo) -> Iterator[str]:
        if stats := self.run.stats:
            parts = {"policy": stats.policy_loss, "H": stats.entropy_loss, "V": stats.critic_loss}
            yield "loss: " + "  ".join(
                f"{k} {number(v)}" for k, v in parts.items() if v is not None
            )
        if not info.on_black:
            yield f"sees {info.sees}"

    def _step_facts(self, reading: Reading) -> list[tuple[str, str]]:
        name = "log-density" if self.info and self.info.continuous else "log-prob"
        return Working(reading, self.run.playhead.step).facts(name)

    def close(self) -> None:
        super().close()
        reusable = self.borrowed or all(run.info and run.info.cheap for run in self.handles)
        never_ready = not any(run.info or run.failure for run in self.handles)
        self.hub.release(list(self.handles.values()), reusable or never_ready)
