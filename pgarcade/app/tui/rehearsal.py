"""A talk with nobody watching: the real app, with no terminal and no window, at top pace."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.talk.director import Director
from pgarcade.app.talk.script import Scene
from pgarcade.app.tui.app import Arcade
from pgarcade.app.tui.screens.stage import TalkStage
from pgarcade.app.tui.signals import lifeline
from pgarcade.render.figures import Slide
from pgarcade.render.fonts import missing_letters
from pgarcade.render.layout import lay_out
from pgarcade.render.page import LEAST_TEXT
from pgarcade.render.shapes import Text
from pgarcade.render.view import Click, View

PATIENCE_SECONDS = 600  # for one cue
MOST_FRAMES = 30
ENCORE_SECONDS = 5
LONGEST_TRAINING_SECONDS = 60  # a run that may never reach a goal is cut off here


@dataclass(frozen=True)
class Timing:
    scene: int
    title: str
    start_seconds: float  # until there is something on screen
    seconds: float
    error: str
    minutes: float  # when spoken
    claims: list[dict[str, Any]]
    warnings: list[str]
    clicks: list[Click]

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "clicks"}

    @property
    def false_claims(self) -> list[dict[str, Any]]:
        return [each for each in self.claims if not each["holds"]]


def rehearse_all(
    scenes: list[Scene], first: int, report: Callable[[Timing], None], filmed: bool = False
) -> list[Timing]:
    app = Arcade(lambda app: app.talk(scenes, first, math.inf), window=False)

    async def run() -> list[Timing]:
        timings = []
        async with app.run_test(size=(80, 24)):
            assert isinstance(app.stage, TalkStage)
            app.stage.director.player = "An idle player"
            app.stage.director.restage()
            for index in range(first, len(scenes)):
                if index > first:
                    app.stage.director.go(index)
                timings.append(await _scene(app, app.stage.director, filmed))
                report(timings[-1])
        return timings

    with contextlib.closing(app.hub), lifeline(app):
        return asyncio.run(run())


async def _scene(app: Arcade, director: Director, filmed: bool) -> Timing:
    scene, began = director.scenes[director.scene], time.monotonic()
    error = await _until(app, director, lambda: director.mode.settled)
    start_seconds = time.monotonic() - began
    claims, clicks, collapsed = [], [], False
    for index, cue in enumerate(scene.cues):
        if index and not error:
            director.forward()
        error = error or await _until(
            app, director, lambda: not director.busy and director.mode.settled
        )
        if isinstance(director.mode, PlayMode) and director.mode.phase == "ready":
            director.mode.press("left")  # in place of the volunteer
        cut_off = time.monotonic() + LONGEST_TRAINING_SECONDS
        before: list[View] = []
        camera = asyncio.create_task(_film(director, before, math.inf if filmed else 0))
        error = error or await _until(app, director, partial(_has_played_out, director, cut_off))
        camera.cancel()
        if director.missed and not error:
            error = f"{director.missed[0]!r} does nothing at this point of the scene."
        mode = director.mode.front
        collapsed = (collapsed and not cue.staging) or _has_collapsed(mode)
        is_last = index + 1 == len(scene.cues) or scene.cues[index + 1].staging
        if director.expects_collapse and is_last and not (collapsed or error):
            error = "It was expected to collapse, and did not."
        if isinstance(mode, director.staging.kind) or not director.staging.stand_in:
            claims += [claim.check(mode) for claim in cue.claims]
        if not error:
            still = director.dress(mode.portrait())
            after = await _encore(director) if filmed else []
            thinned = before[:: len(before) // MOST_FRAMES + 1]
            clicks.append(Click(director.scene + 1, still, cue.notes, tuple(thinned), tuple(after)))
    director.missed.clear()
    times = start_seconds, time.monotonic() - began
    minutes, warnings = sum(cue.minutes for cue in scene.cues), _unprintable(clicks)
    return Timing(director.scene + 1, scene.title, *times, error, minutes, claims, warnings, clicks)


def _has_collapsed(mode: Mode) -> bool:
    runs = mode.runners.all if isinstance(mode, GameMode) else []
    return any(run.collapsed or (run.failure and run.failure.can_go_back) for run in runs)


async def _film(director: Director, frames: list[View], most: float) -> None:
    while len(frames) < most:
        frames.append(director.dress(replace(director.mode.front.view(), status="")))
        await asyncio.sleep(1 / Click.FPS)


async def _encore(director: Director) -> list[View]:
    """A few more seconds of whatever moves, at a pace for people."""
    mode, frames = director.mode.front, list[View]()
    if mode.moving:
        mode.rewind()
        await _film(director, frames, ENCORE_SECONDS * Click.FPS)
    if isinstance(mode, GameMode):
        mode.screen.pace = math.inf
    return frames


def _unprintable(clicks: list[Click]) -> list[str]:
    pages, warnings = [each.still for each in clicks], []
    texts = (text for p in pages for text in (p.caption, *(p.heading or ()), *p.lines))
    if letters := "".join(dict.fromkeys("".join(map(missing_letters, texts)))):
        remedy = "Install one that has them, such as Noto Sans CJK."
        warnings.append(f"No font here has {letters[:20]}, so the window shows boxes. {remedy}")
    slides = (lay_out(page, (1920, 1080)) for page in pages if isinstance(page.figure, Slide))
    if any(isinstance(x, Text) and x.size < LEAST_TEXT for page in slides for x in page.shapes):
        warnings.append("A slide holds so much that its text is too small to read from afar.")
    return warnings


def _has_played_out(director: Director, cut_off: float) -> bool:
    """Training runs its course for a claim, or if it is not carried on by the next click."""
    mode, (cue, *later) = director.mode.front, director.scenes[director.scene].cues[director.cue :]
    if isinstance(mode, TrainMode):
        carried_on = later and not later[0].staging
        if director.expects_collapse and not (carried_on and later[0].settings) and not mode.paused:
            return _has_collapsed(mode) or bool(mode.run.finished) or time.monotonic() > cut_off
        return bool(carried_on and not cue.claims) or mode.complete or time.monotonic() > cut_off
    return mode.complete


async def _until(app: Arcade, director: Director, condition: Callable[[], bool]) -> str:
    """Returns what went wrong, if anything."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (failure := director.failure):
        if app.return_code:
            raise KeyboardInterrupt
        if condition():
            return ""
        if time.monotonic() > deadline:
            return f"It had not finished after {PATIENCE_SECONDS} s."
        await asyncio.sleep(0.02)
    return failure.text
