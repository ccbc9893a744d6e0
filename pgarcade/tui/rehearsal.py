"""A talk with nobody watching: the real app, with no terminal and no window, at top pace."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pgarcade.modes.play import PlayMode
from pgarcade.modes.train import TrainMode
from pgarcade.talk.director import Director
from pgarcade.talk.script import Scene
from pgarcade.tui.app import Arcade
from pgarcade.tui.lifeline import lifeline
from pgarcade.tui.screens.talk import TalkStage

PATIENCE_SECONDS = 600  # for one cue
LONGEST_TRAINING_SECONDS = 60  # a run that may never reach a goal is cut off here


@dataclass(frozen=True)
class Timing:
    scene: int
    title: str
    start_seconds: float  # until there is something on screen
    seconds: float
    error: str


def rehearse_all(scenes: list[Scene], first: int, report: Callable[[Timing], None]) -> list[Timing]:
    app = Arcade(lambda app: app.talk(scenes, first, math.inf), window=False)

    async def run() -> list[Timing]:
        timings = []
        async with app.run_test(size=(80, 24)):
            assert isinstance(app.stage, TalkStage)
            for index in range(first, len(scenes)):
                if index > first:
                    app.stage.director.go(index)
                timings.append(await _scene(app, app.stage.director))
                report(timings[-1])
        return timings

    with contextlib.closing(app.hub), lifeline(app):
        return asyncio.run(run())


async def _scene(app: Arcade, director: Director) -> Timing:
    scene, began = director.scenes[director.scene], time.monotonic()
    error = await _until(app, director, lambda: director.mode.settled)
    start_seconds = time.monotonic() - began
    for cue in range(len(scene.cues)):
        if error:
            break
        if cue:
            director.forward()
        error = await _until(app, director, lambda: not director.busy and director.mode.settled)
        if isinstance(director.mode, PlayMode) and director.mode.phase == "ready":
            director.mode.press("left")  # in place of the volunteer
        cut_off = time.monotonic() + LONGEST_TRAINING_SECONDS
        error = error or await _until(app, director, partial(_has_played_out, director, cut_off))
        if director.missed and not error:
            error = f"{director.missed[0]!r} does nothing at this point of the scene."
    director.missed.clear()
    return Timing(director.scene + 1, scene.title, start_seconds, time.monotonic() - began, error)


def _has_played_out(director: Director, cut_off: float) -> bool:
    """Training only has to run its course on a scene's last cue: earlier, a lecturer clicks on."""
    mode, later = director.mode, director.scenes[director.scene].cues[director.cue + 1 :]
    if isinstance(mode, TrainMode):
        return bool(later) or mode.complete or time.monotonic() > cut_off
    return mode.complete


async def _until(app: Arcade, director: Director, condition: Callable[[], bool]) -> str:
    """Returns what went wrong, if anything."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (failure := director.mode.failure):
        if app.return_code:
            raise KeyboardInterrupt
        if condition():
            return ""
        if time.monotonic() > deadline:
            return f"It had not finished after {PATIENCE_SECONDS} s."
        await asyncio.sleep(0.02)
    return failure.text
