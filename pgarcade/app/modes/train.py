"""Watching a run learn."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.network_lab import NetworkLabMode
from pgarcade.app.modes.pacer import Pacer
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskExactReturn, AskPushes
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Series
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from pgarcade.runs.races.differences import in_words
from pgarcade.text import count, number

STORY_SECONDS = 30  # at pace ×1, a game's usual steps to its goal take this long


class TrainMode(GameMode):
    activity, learns = "training", True
    earlier = ReplayMode.earlier
    solving = False  # the exact return is wanted after each update

    def __init__(self, hub: Hub, job: Job, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self.pacer = Pacer(self.runners, self.screen)
        self._has_stop = job.stops != Stops()
        self.runners.add(WatchedRun(), m.Train(job))

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        self.pacer.hear(run, event, self.inspection)

    def play(self, seconds: float) -> None:
        if self.info:
            self.pacer.play(self.shown, seconds, self.info.typical_steps / STORY_SECONDS)

    def pushes_question(self) -> tuple[object, AskPushes]:
        return self.pacer.pushes_question(self.paused, self.viewer.view.clock)

    @property
    def complete(self) -> bool:
        reached = not self._has_stop and self.run.stats and self.run.stats.steps_to_goal
        return self.settled and bool(self.paused or self.run.finished or reached)

    def apply(self, settings: Mapping[str, object]) -> None:
        self.runners.send(m.Change(dict(settings)))

    def apply_what_if(self) -> None:
        """Change what the what-if names, from the run's settings as they are now."""
        self.pacer.refuse_if_finished()
        assert self.run.spec
        if not (changes := self.inspection.changes_to(self.run.spec)):
            raise UsageError("The run already has these settings.")
        self.apply(changes)
        self.inspection.what_if = {}
        self.notices.append(m.Notice(f"From the next update on: {in_words(changes)}."))

    def go_halfway(self) -> None:
        """Replay an earlier milestone of this run, which waits underneath."""
        self.cover = ReplayMode(self.runners.hub, self.runners.handles[self.run].number)
        self.cover.set_paused(True)
        self.cover.notices.append(m.Notice("An earlier milestone of this run. Esc goes back."))

    def scale(self, name: str, factor: float) -> None:
        """Change the learning rate, the entropy bonus or β, from the next update on."""
        self.pacer.refuse_if_finished()
        if self.run.spec:
            from_zero = (0.0125 if name == "kl" else 0.001) if factor > 1 else 0
            change = {name: float(f"{getattr(self.run.spec, name) * factor or from_zero:.3g}")}
            self.apply(change)
            self.notices.append(m.Notice(f"From the next update on: {in_words(change)}."))

    def toggle_exact(self) -> None:
        self.solving = not self.solving
        self.run.exact = []
        self.runners.send(m.Ask(None, AskExactReturn() if self.solving else None, "exact"))

    def open_lab(self) -> None:
        self.cover = NetworkLabMode(self.runners.hub, self.runners.handles[self.run].number)

    def outline(self) -> View:
        view, run = super().outline(), self.run
        if run.finished and not self.paused:
            view = replace(view, status="finished")
        if view.chart and self.solving:
            sampled = replace(view.chart.series[0], label="sampled")
            exact = Series("exact return", np.array(run.exact, float).reshape(-1, 2))
            view = replace(view, chart=replace(view.chart, series=(sampled, exact), legend=True))
        if self.paused or not (run.stats and run.spec and run.info):
            return view
        stats, spec = run.stats, run.spec
        notes = []
        if self.viewer.view.name == "health":
            rates = f"learning rate {spec.lr:g} (keys < >), entropy {spec.entropy:g} (keys {{ }})"
            losses = (stats.policy_loss, stats.entropy_loss, stats.critic_loss)
            named = zip(("policy", "entropy", "critic"), losses, strict=True)
            parts = (f"{name} {number(x)}" for name, x in named if x is not None)
            notes += [rates, f"the loss's terms: {', '.join(parts)}"]
        if not run.info.builtin:
            notes.append(f"sees {run.info.sees}")
        ratios = stats.reuse.histogram if stats.reuse and self.viewer.view.name == "health" else ()
        return replace(view, facts=tuple(self._facts()), ratios=ratios, footnotes=tuple(notes))

    def go_back(self) -> None:
        self.runners.send(m.GoBack())
        self.pacer.horizon = 0.0

    def _facts(self) -> list[tuple[str, str]]:
        stats = self.run.stats
        if not stats:
            return []
        facts = [
            ("average", number(stats.mean_return)),
            ("last batch", number(stats.batch_return)),
            ("steps", count(stats.steps)),
            ("speed", f"{count(self.run.speed)}/s" if self.run.speed else "·"),
        ]
        if stats.kl is not None and self.run.spec:
            facts[3:] = [("KL", f"{stats.kl:.2f}"), ("β, keys ( )", f"{self.run.spec.kl:g}")]
        if len(evaluations := self.run.curves.evaluation):
            facts.insert(2, ("fresh episodes", number(evaluations.points[-1, 1])))
        if self.solving and len(self.run.exact) > 1:
            gains = np.diff([value for _, value in self.run.exact])
            facts[2:2] = [
                ("this update " + ("helped" if gains[-1] > 0 else "hurt"), number(gains[-1], 3)),
                ("updates that helped", f"{(gains > 0).mean():.0%}"),
            ]
        if self.viewer.view.name == "health":
            facts.append(("entropy", f"{stats.entropy:.2f}"))
        if (reuse := stats.reuse) and self.viewer.view.name == "health":
            facts += [
                ("ratios", f"{reuse.ratio_low:.2f} to {reuse.ratio_high:.2f}"),
                ("effective size", f"{reuse.effective_share:.0%}"),
                ("KL", f"{reuse.kl:.3f}"),
                ("clipped", f"{reuse.clip_fraction:.0%}"),
            ]
        if stats.rho is not None:
            facts.append(("reward a step, ρ", number(stats.rho, 3)))
        if stats.steps_to_goal:
            facts.append(("goal at", count(stats.steps_to_goal)))
        return facts
