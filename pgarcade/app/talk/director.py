"""Plays a script: which scene and cue are on, and what is still to be pressed."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pgarcade.app.modes import commands
from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.mode import Mode, StillMode
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.talk.script import Cue, Scene
from pgarcade.app.talk.staging import Staging
from pgarcade.data import messages as m
from pgarcade.data.settings.job import Source
from pgarcade.errors import UsageError
from pgarcade.render.figures import HealthCharts
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import library
from pgarcade.text import label, score

SHIPPED_FOR = {"PongNoFrameskip-v4": "atari-pong", "ALE/Pong-v5": "atari-pong"}


@dataclass(frozen=True)
class Volunteer:
    game: str
    seed: int
    moves: list[int]
    score: float


class Director:
    _live: Mode
    staging: Staging

    def __init__(
        self, hub: Hub, scenes: list[Scene], first: int, pace: float | None = None
    ) -> None:
        self.hub, self.scenes = hub, scenes
        self.volunteer: Volunteer | None = None
        self.player = "Volunteer"
        self.missed: list[str] = []  # scripted keys that meant nothing when their turn came
        self._pace = pace  # in place of each scene's own
        self._pending: deque[tuple[Callable[[Mode, Any], bool], Any]] = deque()
        self._began = time.monotonic()
        self._seen: list[tuple[int, int, View]] = []  # each click as it last stood
        self._looking_back: list[tuple[int, int, View]] = []  # the clicks to go forward through
        self._still: Mode | None = None
        self.go(first)

    @property
    def mode(self) -> Mode:
        return self._still or self._live

    def go(self, scene: int, cue: int = 0) -> None:
        """Any moment can be rebuilt, by running its cues again from the last opening."""
        self.scene, self.cue, self._still, self._looking_back = scene, cue, None, []
        self._seen = [each for each in self._seen if each[:2] < (scene, cue)]
        for each in self.scenes[scene].since_opening(cue):
            self._run(each)

    def _run(self, cue: Cue) -> None:
        if cue.staging:
            self._open(cue.staging)
        self._pending += [(_change, cue.settings)] if cue.settings else []
        self._pending += [(_look, cue.view)] if cue.view else []
        self._pending += [(commands.press, key) for key in cue.keys]
        self._pending += [(commands.run, order) for order in cue.commands]

    def _open(self, staging: Staging) -> None:
        self._clear_stage()
        self.staging, self.fell_back = staging, ""
        volunteer, pace = self.volunteer, self._pace or staging.pace
        played_this = volunteer and staging.info and volunteer.game == staging.info.name
        if staging.rematch and staging.source and not played_this:
            self._live = ReplayMode(self.hub, staging.source, pace=pace)
            return
        self._live = mode = staging.open(self.hub, pace)
        if isinstance(mode, PlayMode):
            mode.reveals, mode.person.label = staging.rematch, self.player
            if staging.rematch and volunteer:
                mode.rerun(volunteer.seed, volunteer.moves)

    def _clear_stage(self) -> None:
        self._pending.clear()
        if hasattr(self, "_live"):
            self._live.close()

    @property
    def at_end(self) -> bool:
        return (self.scene + 1, self.cue + 1) == (len(self.scenes), len(self.scenes[-1].cues))

    def _leave(self) -> tuple[int, int, View]:
        return self.scene, self.cue, self.mode.front.view()

    def forward(self) -> None:
        if self.at_end:
            raise UsageError("That was the last scene. Press q to quit.")
        self._seen.append(self._leave())
        if self._looking_back:
            self.scene, self.cue, view = self._looking_back.pop()
            self._still = StillMode(view) if self._looking_back else None
        elif self.cue + 1 < len(self.scenes[self.scene].cues):
            self.cue += 1
            self._run(self.scenes[self.scene].cues[self.cue])
        else:
            self.go(self.scene + 1)

    def back(self) -> None:
        """Show the click before as it was left. What is live waits, and is not trained again."""
        if not self._seen:
            self.go(*((self.scene, self.cue - 1) if self.cue else (max(self.scene - 1, 0), 0)))
            return
        if isinstance(self._live, GameMode):
            self._live.runners.hold()
        self._looking_back.append(self._leave())
        self.scene, self.cue, view = self._seen.pop()
        self._still = StillMode(view)

    def restage(self) -> None:
        self.go(self.scene, self.cue)

    @property
    def understudy(self) -> str | None:
        """The shipped checkpoint that can stand in for the run on stage."""
        if not isinstance(self.mode, TrainMode) or not self.staging.info:
            return None
        name = SHIPPED_FOR.get(self.staging.info.name, self.staging.info.name)
        return name if name in library.shipped_names() else self.staging.fallback

    def fall_back(self) -> None:
        if name := self.understudy:
            self._clear_stage()
            self._live, self.fell_back = ReplayMode(self.hub, Source(name)), name

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    @property
    def expects_collapse(self) -> bool:
        return any(
            each.expects_collapse for each in self.scenes[self.scene].since_opening(self.cue)
        )

    @property
    def failure(self) -> m.Failed | None:
        """A collapse that is the lesson is none."""
        failure = self.mode.failure
        return None if failure and failure.can_go_back and self.expects_collapse else failure

    @property
    def upcoming(self) -> str:
        scene = self.scenes[self.scene]
        if self.at_end or self.cue + 1 == len(scene.cues):
            return "the end" if self.at_end else self.scenes[self.scene + 1].title
        cue = scene.cues[self.cue + 1]
        return " ".join((cue.caption, *(cue.staging.lines if cue.staging else ())))

    def tick(self) -> None:
        """A scripted key waits for the show to be ready for it."""
        mode = self.mode
        if isinstance(mode, PlayMode) and mode.phase == "over" and mode.info:
            total = mode.total(mode.person) or 0.0
            self.volunteer = Volunteer(mode.info.name, mode.seed, list(mode.moves), total)
        while self._pending and not self._still and mode.front.settled:
            do, what = self._pending.popleft()
            if not do(mode.front, what):
                self.missed.append(what)

    def dress(self, view: View) -> View:
        """The show's view, under the scene's title and caption."""
        scene = self.scenes[self.scene]
        clicks = "●" * self.cue + "○" * (len(scene.cues) - 1 - self.cue)
        place = [f"{self.scene + 1}/{len(self.scenes)} {clicks}".strip()]
        if self.volunteer and isinstance(self.mode, PlayMode):
            place.insert(0, f"{self.player.lower()} {score(self.volunteer.score)}")
        cue, caption = scene.cues[self.cue], scene.cues[self.cue].caption
        view = _with_one_chart(view, cue.chart) if cue.chart and not view.paused else view
        note = "" if caption and view.note_explains else view.note
        if self.fell_back and not self._still:
            caption = f"This is the shipped checkpoint {self.fell_back!r}, not a live run."
            view = replace(view, status=f"shipped checkpoint · {view.status}")
        if self._still and view.panels:
            view = replace(view, status="as it was")
        clock = f"{(time.monotonic() - self._began) // 60:.0f} min"
        return replace(
            view,
            heading=(scene.title, " · ".join(place)),
            caption=caption,
            maths=cue.maths or view.maths,
            note=note if self._still else f"{self.staging.stand_in} {note}".strip(),
            failure="" if self.mode.failure and not self.failure else view.failure,
            speaker=f"{clock} · next: {label(self.upcoming, 60)}\n{cue.notes}".strip(),
        )


def _with_one_chart(view: View, name: str) -> View:
    every = view.figure
    if not isinstance(every, HealthCharts):
        every = HealthCharts(tuple(view.chart.with_kl() if view.chart else ()), ())
    charts = tuple(each for each in every.charts if name in each.measure.lower().partition(":")[0])
    ratios = every.ratios if name == "ratios" else ()
    if not (charts or ratios):
        return replace(view, note=f"This run has no {name} chart yet.", note_explains=False)
    return replace(view, figure=HealthCharts(charts, ratios), chart=(*charts, view.chart)[0])


def _look(mode: Mode, view: str) -> bool:
    if isinstance(mode, GameMode) and mode.viewer.view.name != view:
        mode.look(view)
    return True


def _change(mode: Mode, settings: dict[str, Any]) -> bool:
    if isinstance(mode, TrainMode):
        mode.apply(settings)
    return True
