"""Plays a script: which scene and cue are on, and what is still to be pressed."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pgarcade.errors import UsageError
from pgarcade.ipc import messages as m
from pgarcade.ipc.hub import Hub
from pgarcade.modes import commands
from pgarcade.modes.mode import Mode
from pgarcade.modes.play import PlayMode
from pgarcade.modes.replay import ReplayMode
from pgarcade.modes.train import TrainMode
from pgarcade.settings.job import Source
from pgarcade.store import library
from pgarcade.talk.script import Scene
from pgarcade.talk.staging import Staging
from pgarcade.text import score
from pgarcade.view.view import View

SHIPPED_FOR = {"PongNoFrameskip-v4": "atari-pong", "ALE/Pong-v5": "atari-pong"}


@dataclass(frozen=True)
class Volunteer:
    game: str
    seed: int
    moves: list[int]
    score: float


class Director:
    mode: Mode
    staging: Staging

    def __init__(
        self, hub: Hub, scenes: list[Scene], first: int, pace: float | None = None
    ) -> None:
        self.hub, self.scenes = hub, scenes
        self.volunteer: Volunteer | None = None
        self.missed: list[str] = []  # scripted keys that meant nothing when their turn came
        self._pace = pace  # in place of each scene's own
        self._pending: deque[tuple[Callable[[Mode, Any], bool], Any]] = deque()
        self.go(first)

    def go(self, scene: int, cue: int = 0) -> None:
        """Any moment can be rebuilt, by running its cues again from the last opening."""
        self.scene, self.cue = scene, cue
        cues = self.scenes[scene].cues
        opening = max(index for index in range(cue + 1) if cues[index].staging)
        for index in range(opening, cue + 1):
            self._run(index)

    def _run(self, index: int) -> None:
        cue = self.scenes[self.scene].cues[index]
        if cue.staging:
            self._open(cue.staging)
        self._pending += [(_change, cue.settings)] if cue.settings else []
        self._pending += [(commands.press, key) for key in cue.keys]
        self._pending += [(commands.run, order) for order in cue.commands]

    def _open(self, staging: Staging) -> None:
        self._clear_stage()
        self.staging, self.fell_back = staging, ""
        volunteer, pace = self.volunteer, self._pace or staging.pace
        played_this = volunteer and staging.info and volunteer.game == staging.info.name
        if staging.rematch and staging.source and not played_this:
            self.mode = ReplayMode(self.hub, staging.source, pace=pace)
            return
        self.mode = mode = staging.open(self.hub, pace)
        if isinstance(mode, PlayMode):
            mode.reveals, mode.person.label = staging.rematch, "Volunteer"
            if staging.rematch and volunteer:
                mode.rerun(volunteer.seed, volunteer.moves)
        if staging.stand_in:
            mode.notices.append(m.Notice(staging.stand_in))

    def _clear_stage(self) -> None:
        self._pending.clear()
        if hasattr(self, "show"):
            self.mode.close()

    @property
    def at_end(self) -> bool:
        return (self.scene + 1, self.cue + 1) == (len(self.scenes), len(self.scenes[-1].cues))

    def forward(self) -> None:
        if self.at_end:
            raise UsageError("That was the last scene. Press q to quit.")
        if self.cue + 1 < len(self.scenes[self.scene].cues):
            self.cue += 1
            self._run(self.cue)
        else:
            self.go(self.scene + 1)

    def back(self) -> None:
        if self.cue:
            self.go(self.scene, self.cue - 1)
        else:
            self.go(max(self.scene - 1, 0))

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
            self.mode, self.fell_back = ReplayMode(self.hub, Source(name)), name

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def tick(self) -> None:
        """A scripted key waits for the show to be ready for it."""
        mode = self.mode
        if isinstance(mode, PlayMode) and mode.phase == "over" and mode.info:
            total = mode.total(mode.person) or 0.0
            self.volunteer = Volunteer(mode.info.name, mode.seed, list(mode.moves), total)
        while self._pending and mode.front.settled:
            do, what = self._pending.popleft()
            if not do(mode.front, what):
                self.missed.append(what)

    def dress(self, view: View) -> View:
        """The show's view, under the scene's title and caption."""
        scene = self.scenes[self.scene]
        clicks = "●" * self.cue + "○" * (len(scene.cues) - 1 - self.cue)
        place = [f"{self.scene + 1}/{len(self.scenes)} {clicks}".strip()]
        if self.volunteer:
            place.insert(0, f"volunteer {score(self.volunteer.score)}")
        caption = scene.cues[self.cue].caption
        if self.fell_back:
            caption = f"This is the shipped checkpoint {self.fell_back!r}, not a live run."
            view = replace(view, status=f"shipped checkpoint · {view.status}")
        return replace(view, heading=(scene.title, " · ".join(place)), caption=caption)


def _change(mode: Mode, settings: dict[str, Any]) -> bool:
    if isinstance(mode, TrainMode):
        mode.apply(settings)
    return True
