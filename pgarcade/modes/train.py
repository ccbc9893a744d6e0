"""Watching a run learn."""

import math

from pgarcade.errors import UsageError
from pgarcade.ipc import messages as m
from pgarcade.ipc.hub import Hub
from pgarcade.modes.game import GameMode
from pgarcade.modes.replay import ReplayMode
from pgarcade.playback.watched import WatchedRun
from pgarcade.races.differences import in_words
from pgarcade.settings.job import Job
from pgarcade.text import count, number

STORY_SECONDS = 30  # at pace ×1, a game's usual steps to its goal take this long


class LearningMode(GameMode):
    """Trains its runs in step with one another, no faster than the pace."""

    activity = "training"

    def __init__(self, hub: Hub, pace: float) -> None:
        super().__init__(hub, pace)
        self._horizon = 0.0
        self._wants_fresh = False

    @property
    def live(self) -> list[WatchedRun]:
        return [r for r in self.handles if r.info and not r.finished and not r.failure]

    def rate(self) -> float:
        """Steps a second at pace ×1."""
        assert self.info
        return self.info.typical_steps / STORY_SECONDS

    def lead(self) -> float:
        """How far any runner may get ahead of the slowest."""
        return math.inf

    def play(self, seconds: float) -> None:
        for run in self.shown:
            if run.info:
                run.playhead.advance(seconds, self.fps(run.info), cuts=True)
        if self.grid:
            self.run.playhead.find_crowd()
        if not (live := self.live) or not self.info:
            return
        slowest = min(run.steps for run in live)
        rate = self.rate() * self.pace
        if rate == math.inf:
            self._horizon, limit = slowest, slowest + self.lead()
        else:
            # Time lost to a slow batch is not made up in a rush, nor is a big batch's owed twice.
            self._horizon = min(
                max(self._horizon + rate * seconds, slowest - 4 * rate), slowest + rate
            )
            limit = self._horizon if self.run.playhead.episode else slowest + 1
        for run in live:
            if limit > run.steps:
                self.allow(run, limit)

    def change_pace(self, direction: int) -> None:
        super().change_pace(direction)
        for run in self.handles:
            self.allow(run, 0)
            run.reset_speed()

    def set_paused(self, paused: bool) -> None:
        super().set_paused(paused)
        if paused and not self.run.playhead.episode and self.run in self.handles:
            self.request(self.run, m.Advance())  # so that there is something to inspect

    def save(self) -> None:
        self.send(m.Save())

    def _refuse_if_finished(self) -> None:
        if self.run.finished:
            raise UsageError("This run has come to its stop, so it makes no more updates.")

    def one_update(self) -> None:
        self._refuse_if_finished()
        if not self.run.waiting and not self.failure and self.run in self.handles:
            self.request(self.run, m.Advance())
        self._wants_fresh = True

    def heard(self, run: WatchedRun, event: object) -> None:
        if isinstance(event, m.Ready):
            self._horizon = max(self._horizon, run.steps) if run.steps else self._horizon
        elif isinstance(event, m.Failed):
            self.allow(run, 0)
        elif (
            isinstance(event, m.Played) and event.requested and event.segment and self._wants_fresh
        ):
            self._wants_fresh, self.just_updated = False, True
            steps = event.segment.steps
            longest = max(steps.by_episode(), key=lambda rows: rows.stop - rows.start)
            wanted = steps.episode[longest.start]
            for episode in run.history.episodes:
                if episode.number == wanted:
                    run.playhead.go(episode, int(steps.step[longest.start]))


class TrainMode(LearningMode):
    earlier = ReplayMode.earlier

    def __init__(self, hub: Hub, job: Job, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self.add(WatchedRun(), m.Train(job))

    @property
    def status(self) -> str:
        return "finished" if self.run.finished and not self.paused else super().status

    @property
    def complete(self) -> bool:
        stats = self.run.stats
        return self.settled and bool(
            self.paused or self.run.finished or (stats and stats.steps_to_goal)
        )

    def apply(self, settings: dict[str, object]) -> None:
        self.send(m.Change(settings))

    def apply_what_if(self) -> None:
        """Change what the what-if names, from the run's settings as they are now."""
        self._refuse_if_finished()
        assert self.run.spec
        if not (changes := self.inspection.changes_to(self.run.spec)):
            raise UsageError("The run already has these settings.")
        self.apply(changes)
        self.inspection.what_if = {}
        self.notices.append(m.Notice(f"From the next update on: {in_words(changes)}."))

    def go_halfway(self) -> None:
        """Replay an earlier milestone of this run, which waits underneath."""
        self.cover = ReplayMode(self.hub, self.handles[self.run].number)
        self.cover.pause()
        self.cover.notices.append(m.Notice("An earlier milestone of this run. Esc goes back."))

    def go_back(self) -> None:
        self.send(m.GoBack())
        self._horizon = 0.0

    def facts(self) -> list[tuple[str, str]]:
        stats = self.run.stats
        if not stats:
            return []
        facts = [
            ("training mean", number(stats.mean_return)),
            ("steps", count(stats.steps)),
            ("steps/s", count(self.run.speed) if self.run.speed else "·"),
            ("entropy", f"{stats.entropy:.2f}"),
        ]
        if reuse := stats.reuse:
            facts += [
                ("ratios", f"{reuse.ratio_low:.2f} to {reuse.ratio_high:.2f}"),
                ("effective size", f"{reuse.effective_share:.0%}"),
                ("KL", f"{reuse.kl:.3f}"),
                ("clipped", f"{reuse.clip_fraction:.0%}"),
            ]
        if stats.rho is not None:
            facts.append(("ρ", number(stats.rho, 3)))
        if stats.steps_to_goal:
            facts.append(("goal at", count(stats.steps_to_goal)))
        return facts
