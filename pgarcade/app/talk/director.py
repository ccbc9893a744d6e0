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
from pgarcade.app.talk.script import Scene
from pgarcade.app.talk.staging import Staging
from pgarcade.data import messages as m
from pgarcade.data.settings.job import Source
from pgarcade.errors import UsageError
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import library
from pgarcade.text import score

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
        cues = self.scenes[scene].cues
        opening = max(index for index in range(cue + 1) if cues[index].staging)
        for index in range(opening, cue + 1):
            self._run(index)

    def _run(self, index: int) -> None:
        cue = self.scenes[self.scene].cues[index]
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
            mode.reveals, mode.person.label = staging.rematch, "Volunteer"
            if staging.rematch and volunteer:
                mode.rerun(volunteer.seed, volunteer.moves)
        if staging.stand_in:
            mode.notices.append(m.Notice(staging.stand_in))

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
            self._run(self.cue)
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
            place.insert(0, f"volunteer {score(self.volunteer.score)}")
        caption = scene.cues[self.cue].caption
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
            note="" if caption and view.note_explains else view.note,
            speaker=" · ".join(filter(None, (clock, scene.cues[self.cue].notes))),
        )


def _look(mode: Mode, view: str) -> bool:
    if isinstance(mode, GameMode) and mode.viewer.view.name != view:
        mode.look(view)
    return True


def _change(mode: Mode, settings: dict[str, Any]) -> bool:
    if isinstance(mode, TrainMode):
        mode.apply(settings)
    return True
