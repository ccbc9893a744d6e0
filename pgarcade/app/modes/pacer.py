"""Training runs in step with one another, and no faster than the pace."""

import math

from pgarcade.app.modes.runners import Runners
from pgarcade.app.modes.screen import GameScreen
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.errors import UsageError
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.watched_run import WatchedRun

READING_SECONDS = 3


class Pacer:
    def __init__(self, runners: Runners, screen: GameScreen) -> None:
        self._runners, self._screen = runners, screen
        self.horizon = 0.0  # the steps that the clock has allowed so far
        self._wants_update = False

    def play(
        self, shown: list[WatchedRun], seconds: float, rate: float, lead: float = math.inf
    ) -> None:
        """`rate` is steps a second at pace ×1. At top pace, none gets further than `lead` ahead."""
        runners = self._runners
        for run in shown:
            if run.info:
                run.playhead.advance(seconds, self._screen.fps(run.info), cuts=True)
        if self._screen.grid:
            runners.run.playhead.find_crowd()
        if not (live := [r for r in runners.handles if r.info and not (r.finished or r.failure)]):
            return
        slowest, rate = min(run.steps for run in live), rate * self._screen.pace
        if rate == math.inf:
            self.horizon, limit = slowest, slowest + lead
        else:
            # Time lost to a slow batch is not made up in a rush, nor is a big batch's owed twice.
            due = self.horizon + rate * seconds
            self.horizon = min(max(due, slowest - 4 * rate), slowest + rate)
            limit = self.horizon if runners.run.playhead.episode else slowest + 1
        for run in live:
            if limit > run.steps:
                runners.allow(run, limit)

    def pushes_question(self, paused: bool, clock: float) -> tuple[object, AskPushes]:
        """While it trains, each picture stays up for long enough to be read."""
        run = self._runners.run
        updates = run.stats.updates if run.stats else 0
        still = paused or run.finished or not updates
        return (updates if still else -(clock // READING_SECONDS) - 1), AskPushes()

    def refuse_if_finished(self) -> None:
        if self._runners.run.finished:
            raise UsageError("This run has come to its stop, so it makes no more updates.")

    def one_update(self) -> None:
        self.refuse_if_finished()
        run = self._runners.run
        if not run.waiting and not run.failure and run in self._runners.handles:
            self._runners.request(run, m.Advance())
        self._wants_update = True

    def hear(self, run: WatchedRun, event: object, inspection: Inspection) -> None:
        if isinstance(event, m.Ready):
            self.horizon = max(self.horizon, run.steps)
        elif isinstance(event, m.Failed):
            self._runners.allow(run, 0)
        elif (
            isinstance(event, m.Played) and event.requested and event.segment and self._wants_update
        ):
            self._wants_update, inspection.just_updated = False, True
            steps = event.segment.steps
            longest = max(steps.by_episode(), key=lambda rows: rows.stop - rows.start)
            for episode in run.history.episodes:
                if episode.number == steps.episode[longest.start]:
                    run.playhead.go(episode, int(steps.step[longest.start]))
