"""A talk with nobody watching: the real app, with no terminal and no window, at top pace."""

import asyncio
import contextlib
import itertools
import math
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from typing import Any

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.lab import LabMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.play import PlayMode, PlayPhase
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.talk.director import Director
from pgarcade.app.talk.dressing import dress
from pgarcade.app.talk.legibility import legibility_warnings
from pgarcade.app.talk.route import ScriptPlace
from pgarcade.app.talk.script import Cue, Scene
from pgarcade.app.tui.app import Arcade
from pgarcade.app.tui.screens.talk_stage import TalkStage
from pgarcade.app.tui.signals import lifeline
from pgarcade.export.film import has_arrived, is_game_in_play
from pgarcade.inspector.views import MapView
from pgarcade.render.view import Click, View

IDLE_PLAYER = "An idle player"
PATIENCE_SECONDS = 600  # for one cue
POLLS_A_FRAME = 3
POLL_SECONDS = 1 / Click.FPS / POLLS_A_FRAME
ANSWER_SECONDS = 0.002  # for a worker or a thread to answer a tick that was wound on
MOST_FRAMES = 60  # of the film of a click playing out
ENCORE_SECONDS = 5
LONGEST_GAME_SECONDS = 15  # of an encore that plays a game to its end
LONGEST_TRAINING_SECONDS = 60  # a run that may never reach a goal is cut off here


@dataclass(frozen=True)
class Timing:
    """How one scene went."""

    scene: int  # counted from 1
    title: str
    spare: bool
    start_seconds: float  # until there is something on screen
    seconds: float
    error: str
    minutes: float  # when spoken
    claims: list[dict[str, Any]]
    warnings: list[str]
    clicks: list[Click]

    def fields(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {name: value for name, value in vars(self).items() if name != "clicks"}

    @property
    def false_claims(self) -> list[dict[str, Any]]:
        return [claim for claim in self.claims if not claim["holds"]]


def rehearse_all(
    scenes: list[Scene],
    first: int,
    report: Callable[[Timing], None],
    filmed: bool = False,
    draws_terminal: bool = True,
) -> list[Timing]:
    """Play the scenes from `first` on, and `report` each as it ends.

    Nobody sees the terminal. It is drawn only to find any fault in that.
    """
    app = Arcade(lambda app: app.talk(scenes, first, math.inf, IDLE_PLAYER), window=False)
    app.draws_stage = draws_terminal

    async def play_scenes() -> list[Timing]:
        timings = []
        async with app.run_test(size=(80, 24)):
            assert isinstance(app.stage, TalkStage)
            director = app.stage.director
            for index in range(first, len(scenes)):
                if index > first:
                    director.go(ScriptPlace(index))
                timing = await SceneRehearsal(app, director, filmed).play()
                report(timing)
                timings.append(timing)
        return timings

    with contextlib.closing(app.hub), lifeline(app):
        return asyncio.run(play_scenes())


class SceneRehearsal:
    """Clicks through the scene that is on. After an error it waits for nothing more."""

    def __init__(self, app: Arcade, director: Director, filmed: bool) -> None:
        self._app = app
        self._director = director
        self._filmed = filmed
        self._error = ""  # the first thing that went wrong
        self._has_collapsed = False  # the run that is on stage
        self._steps_at_click = 0
        self._changes_before_click = 0  # of the run that the click carries on
        self._due_update: int | None = None  # the first that came after `claims_after`
        self._claims: list[dict[str, Any]] = []
        self._clicks: list[Click] = []

    async def play(self) -> Timing:
        director = self._director
        scene = director.scene
        began = time.monotonic()
        await self._wait_until(lambda: director.has_picture)
        start_seconds = time.monotonic() - began
        for index, cue in enumerate(scene.cues):
            self._changes_before_click = 0 if cue.staging else _changes_made(director.mode.front)
            if index > 0 and not self._error:
                director.forward()
            await self._play_cue(cue)
        return Timing(
            scene=director.route.place.scene + 1,
            title=scene.title,
            spare=scene.spare,
            start_seconds=start_seconds,
            seconds=time.monotonic() - began,
            error=self._error,
            minutes=scene.minutes,
            claims=self._claims,
            warnings=legibility_warnings([click.still for click in self._clicks]),
            clicks=self._clicks,
        )

    async def _play_cue(self, cue: Cue) -> None:
        director = self._director
        live = director.route.live
        await self._wait_until(lambda: not live.is_busy and director.mode.settled)
        if isinstance(director.mode, PlayMode) and director.mode.phase is PlayPhase.READY:
            director.mode.press("left")  # in place of the volunteer
        frames = await self._play_out(cue)
        if live.missed:
            self._fail(f"{live.missed[0]!r} does nothing at this point of the scene.")
        self._check_collapse(cue)
        self._check_claims(cue)
        if not self._error:
            self._record_click(cue, frames)

    def _fail(self, error: str) -> None:
        if not self._error:
            self._error = error

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        async for _ in self._polls_until(condition):
            pass

    async def _polls_until(self, condition: Callable[[], bool]) -> AsyncIterator[int]:
        """Counts the polls, and lets time pass after each."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for poll in itertools.count():
            failure = self._director.failure
            if failure:
                self._fail(failure.text)
            if self._error:
                return
            if self._app.return_code:
                raise KeyboardInterrupt
            if condition():
                return
            if time.monotonic() > deadline:
                self._fail(f"It had not finished after {PATIENCE_SECONDS} s.")
                return
            yield poll
            await self._wait_for_next_poll()

    async def _wait_for_next_poll(self) -> None:
        """A game by hand and the lab go at a pace for people, so their clock is wound on."""
        if isinstance(self._director.mode.front, PlayMode | LabMode):
            self._app.let_pass(POLL_SECONDS)
            await asyncio.sleep(ANSWER_SECONDS)
        else:
            await asyncio.sleep(POLL_SECONDS)

    async def _play_out(self, cue: Cue) -> list[View]:
        """Wait until the cue has shown what it is there to show. Returns the film of that."""
        cut_off = time.monotonic() + LONGEST_TRAINING_SECONDS
        self._steps_at_click = _steps_trained(self._director.mode.front)
        self._due_update = None
        frames: list[View] = []
        async for poll in self._polls_until(lambda: self._has_played_out(cue, cut_off)):
            if self._filmed and poll % POLLS_A_FRAME == 0:
                frames.append(self._frame())
        return frames

    def _has_played_out(self, cue: Cue, cut_off: float) -> bool:
        director = self._director
        mode = director.mode.front
        if not isinstance(mode, TrainMode):
            return mode.complete
        if time.monotonic() > cut_off:
            return True
        if cue.claims_after and not mode.paused and not mode.run.finished:
            return self._claims_are_due(cue, mode)
        next_cue = director.next_cue
        next_carries_on = next_cue is not None and not next_cue.staging
        next_changes_it = next_cue is not None and next_carries_on and bool(next_cue.settings)
        if director.expects_collapse and not next_changes_it and not mode.paused:
            return _has_collapsed(mode) or mode.run.finished is not None
        if next_carries_on and not cue.claims:  # the training can run its course later
            return True
        return mode.complete

    def _claims_are_due(self, cue: Cue, mode: TrainMode) -> bool:
        """Once it has trained for long enough, and any map is of the policy that this made."""
        # The worker may be far ahead of what the app has heard, so a change can come late.
        new_changes = mode.run.changes[self._changes_before_click :]
        if cue.settings and not new_changes:
            return False
        start = max([self._steps_at_click, *(steps for steps, _ in new_changes)])
        stats = mode.run.stats
        if not stats or stats.steps - start < cue.claims_after:
            return False
        if self._due_update is None:
            self._due_update = stats.updates
        view = mode.viewer.view
        if isinstance(view, MapView) and not view.has_come_to(self._due_update):
            return False
        return all(claim.check(mode)["value"] is not None for claim in cue.claims)

    def _check_collapse(self, cue: Cue) -> None:
        """A collapse that is expected must have come by the time that its run leaves the stage."""
        director = self._director
        if cue.staging:
            self._has_collapsed = False
        if _has_collapsed(director.mode.front):
            self._has_collapsed = True
        next_cue = director.next_cue
        is_leaving = next_cue is None or next_cue.staging is not None
        if director.expects_collapse and is_leaving and not self._has_collapsed:
            self._fail("It was expected to collapse, and did not.")

    def _check_claims(self, cue: Cue) -> None:
        mode = self._director.mode.front
        staging = self._director.route.live.staging
        if staging.stand_in and not isinstance(mode, staging.kind):
            return  # the claims are about another kind of mode than the one that stands in
        for claim in cue.claims:
            self._claims.append(claim.check(mode))

    def _record_click(self, cue: Cue, frames: list[View]) -> None:
        director = self._director
        still = dress(director.mode.front.portrait(), director)
        encore: list[View] = []
        if self._filmed:
            encore = self._encore(still)
        stride = len(frames) // MOST_FRAMES + 1
        click = Click(
            scene=director.route.place.scene + 1,
            still=still,
            notes=cue.notes,
            spare=director.scene.spare,
            before=tuple(frames[::stride]),
            after=tuple(encore),
        )
        self._clicks.append(click)

    def _frame(self) -> View:
        view = replace(self._director.mode.front.view(), status="")
        return dress(view, self._director)

    def _encore(self, still: View) -> list[View]:
        """Whatever moves, once more and at a pace for people. Its clock is wound frame by frame."""
        mode = self._director.mode.front
        seconds = LONGEST_GAME_SECONDS if is_game_in_play(still) else ENCORE_SECONDS
        frames: list[View] = []
        if mode.moving:
            mode.rewind()
        while mode.moving and len(frames) < seconds * Click.FPS:
            frames.append(self._frame())
            if has_arrived(frames[-1], still):
                break
            mode.tick(1 / Click.FPS)
        if isinstance(mode, GameMode):
            mode.screen.pace = math.inf
        return frames


def _steps_trained(mode: Mode) -> int:
    if isinstance(mode, TrainMode):
        return mode.run.steps
    return 0


def _changes_made(mode: Mode) -> int:
    if isinstance(mode, TrainMode):
        return len(mode.run.changes)
    return 0


def _has_collapsed(mode: Mode) -> bool:
    if not isinstance(mode, GameMode):
        return False
    for run in mode.runners.all:
        has_diverged = run.failure is not None and run.failure.can_go_back
        if run.collapsed or has_diverged:
            return True
    return False
