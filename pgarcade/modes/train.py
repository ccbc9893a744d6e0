"""Watching a run learn."""

import math

from pgarcade.errors import UsageError
from pgarcade.ipc import messages as m
from pgarcade.ipc.hub import Hub
from pgarcade.modes.game import Session
from pgarcade.playback.watched import Reel
from pgarcade.races.differences import in_words
from pgarcade.settings.job import Job
from pgarcade.text import count, number

STORY_SECONDS = 30  # at pace ×1, a game's usual steps to its goal take this long


class LearningSession(Session):
    """Trains its reels in step with one another, no faster than the pace."""

    mode = "training"

    def __init__(self, hub: Hub, pace: float) -> None:
        super().__init__(hub, pace)
        self._horizon = 0.0
        self._wants_fresh = False

    @property
    def live(self) -> list[Reel]:
        return [r for r in self.handles if r.info and not r.finished and not r.failure]

    def rate(self) -> float:
        """Steps a second at pace ×1."""
        assert self.info
        return self.info.typical_steps / STORY_SECONDS

    def lead(self) -> float:
        """How far any runner may get ahead of the slowest."""
        return math.inf

    def play(self, seconds: float) -> None:
        for reel in self.shown:
            if reel.info:
                reel.playhead.advance(seconds, self.fps(reel.info), cuts=True)
        if self.grid:
            self.reel.playhead.find_crowd()
        if not (live := self.live) or not self.info:
            return
        slowest = min(reel.steps for reel in live)
        rate = self.rate() * self.pace
        if rate == math.inf:
            self._horizon, limit = slowest, slowest + self.lead()
        else:
            # Time lost to a slow batch is not made up in a rush, nor is a big batch's owed twice.
            self._horizon = min(
                max(self._horizon + rate * seconds, slowest - 4 * rate), slowest + rate
            )
            limit = self._horizon if self.reel.playhead.episode else slowest + 1
        for reel in live:
            if limit > reel.steps:
                self.allow(reel, limit)

    def change_pace(self, direction: int) -> None:
        super().change_pace(direction)
        for reel in self.handles:
            self.allow(reel, 0)
            reel.reset_speed()

    def set_paused(self, paused: bool) -> None:
        super().set_paused(paused)
        if paused and not self.reel.playhead.episode and self.reel in self.handles:
            self.request(self.reel, m.Advance())  # so that there is something to inspect

    def save(self) -> None:
        self.send(m.Save())

    def _refuse_if_finished(self) -> None:
        if self.reel.finished:
            raise UsageError("This run has come to its stop, so it makes no more updates.")

    def one_update(self) -> None:
        self._refuse_if_finished()
        if not self.paused:
            self.set_paused(True)
        if not self.reel.waiting and not self.failure and self.reel in self.handles:
            self.request(self.reel, m.Advance())
        self._wants_fresh = True

    def heard(self, reel: Reel, event: object) -> None:
        if isinstance(event, m.Ready):
            self._horizon = max(self._horizon, reel.steps) if reel.steps else self._horizon
        elif isinstance(event, m.Failed):
            self.allow(reel, 0)
        elif (
            isinstance(event, m.Played) and event.requested and event.segment and self._wants_fresh
        ):
            self._wants_fresh, self.just_updated = False, True
            steps = event.segment.steps
            longest = max(steps.by_episode(), key=lambda rows: rows.stop - rows.start)
            wanted = steps.episode[longest.start]
            for episode in reel.history.episodes:
                if episode.number == wanted:
                    reel.playhead.go(episode, int(steps.step[longest.start]))


class TrainSession(LearningSession):
    def __init__(self, hub: Hub, job: Job, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self.add(Reel(), m.Train(job))

    @property
    def status(self) -> str:
        return "finished" if self.reel.finished and not self.paused else super().status

    @property
    def complete(self) -> bool:
        stats = self.reel.stats
        return self.settled and bool(
            self.paused or self.reel.finished or (stats and stats.steps_to_goal)
        )

    def apply(self, settings: dict[str, object]) -> None:
        self.send(m.Change(settings))

    def apply_what_if(self) -> None:
        """Change what the what-if names, from the run's settings as they are now."""
        self._refuse_if_finished()
        assert self.reel.spec
        if not (changes := self.inspection.changes_to(self.reel.spec)):
            raise UsageError("The run already has these settings.")
        self.apply(changes)
        self.inspection.what_if = {}
        self.notices.append(m.Notice(f"From the next update on: {in_words(changes)}."))

    def go_back(self) -> None:
        self.send(m.GoBack())
        self._horizon = 0.0

    def facts(self) -> list[tuple[str, str]]:
        stats = self.reel.stats
        if not stats:
            return []
        facts = [
            ("training mean", number(stats.mean_return)),
            ("steps", count(stats.steps)),
            ("steps a second", count(self.reel.speed) if self.reel.speed else "·"),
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
