"""Watching a run learn."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.network_lab import NetworkLabMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, Series
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from pgarcade.runs.races.differences import in_words
from pgarcade.text import count, number

READING_SECONDS = 3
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
        self.hold()

    def set_paused(self, paused: bool) -> None:
        super().set_paused(paused)
        if paused and not self.run.playhead.episode and self.run in self.handles:
            self.request(self.run, m.Advance())  # so that there is something to inspect

    def pushes_question(self) -> tuple[object, AskPushes]:
        """While it trains, each picture stays up for long enough to be read."""
        updates = self.run.stats.updates if self.run.stats else 0
        still = self.paused or self.run.finished or not updates
        return (updates if still else -(self.lens.clock // READING_SECONDS) - 1), AskPushes()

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
    solving = False  # the exact return is wanted after each update

    def __init__(self, hub: Hub, job: Job, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self._has_stop = job.stops != Stops()
        self.add(WatchedRun(), m.Train(job))

    @property
    def status(self) -> str:
        return "finished" if self.run.finished and not self.paused else super().status

    @property
    def complete(self) -> bool:
        reached = not self._has_stop and self.run.stats and self.run.stats.steps_to_goal
        return self.settled and bool(self.paused or self.run.finished or reached)

    def apply(self, settings: Mapping[str, object]) -> None:
        self.send(m.Change(dict(settings)))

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

    def scale(self, name: str, factor: float) -> None:
        """Change the learning rate or the entropy bonus, from the next update on."""
        self._refuse_if_finished()
        if self.run.spec:
            change = {
                name: float(f"{getattr(self.run.spec, name) * factor or 0.001 * (factor > 1):.3g}")
            }
            self.apply(change)
            self.notices.append(m.Notice(f"From the next update on: {in_words(change)}."))

    def toggle_exact(self) -> None:
        self.solving = not self.solving
        self.run.exact = []
        self.send(m.Solve(self.solving))

    def open_lab(self) -> None:
        self.cover = NetworkLabMode(self.hub, self.handles[self.run].number)

    def chart(self) -> Chart | None:
        chart = super().chart()
        if not chart or not self.solving:
            return chart
        exact = Series("exact return", np.array(self.run.exact, float).reshape(-1, 2))
        return replace(
            chart, series=(replace(chart.series[0], label="sampled"), exact), legend=True
        )

    def view(self) -> View:
        view, spec = super().view(), self.run.spec
        if self.lens.name != "health" or not spec:
            return view
        keys = (
            f"learning rate {spec.lr:g} (keys < >)  ·  entropy bonus {spec.entropy:g} (keys {{ }})"
        )
        return replace(view, note=keys)

    def go_back(self) -> None:
        self.send(m.GoBack())
        self._horizon = 0.0

    def facts(self) -> list[tuple[str, str]]:
        stats = self.run.stats
        if not stats:
            return []
        facts = [
            ("training mean", number(stats.mean_return)),
            ("last batch", number(stats.batch_return)),
            ("steps", count(stats.steps)),
            ("steps/s", count(self.run.speed) if self.run.speed else "·"),
            ("entropy", f"{stats.entropy:.2f}"),
        ]
        if len(evaluations := self.run.curves.evaluation):
            facts.insert(2, ("fresh episodes", number(evaluations.points[-1, 1])))
        if self.solving and len(self.run.exact) > 1:
            gains = np.diff([value for _, value in self.run.exact])
            facts[2:2] = [
                ("this update " + ("helped" if gains[-1] > 0 else "hurt"), number(gains[-1], 3)),
                ("updates that helped", f"{(gains > 0).mean():.0%}"),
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
