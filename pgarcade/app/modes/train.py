"""Watching a run learn."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgarcade.app.durations import STORY_SECONDS
from pgarcade.app.modes import train_facts
from pgarcade.app.modes.lab import maze_lab
from pgarcade.app.modes.learning import LearningMode
from pgarcade.app.modes.network_lab import NetworkLabMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.data import messages
from pgarcade.data.records.questions import AskExactReturn
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.errors import UsageError
from pgarcade.inspector.views.health import HealthView
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, Series
from pgarcade.render.view import View
from pgarcade.runs.forecast import Forecast
from pgarcade.runs.hub import Hub
from pgarcade.runs.races.differences import in_words

MAZE_SECONDS = 10  # sooner, since a room waits for the answer to each stroke
# Doubling cannot raise a setting from zero, so it is raised to one of these.
FIRST_LEARNING_RATE = 0.001
FIRST_ENTROPY_BONUS = 0.001
FIRST_LEASH = 0.0125


class TrainMode(LearningMode):
    activity = "training"
    memory_share = 1.0  # of what the app may keep of a run's episodes
    hint_for_no_push = ReplayMode.hint_for_no_push

    def __init__(self, hub: Hub, job: Job, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self.shows_exact_return = False
        self._stops = job.stops
        self._forecast: Forecast | None = None
        self.runners.add(WatchedRun(share=self.memory_share), messages.Train(job))

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        match event:
            case messages.Ready(spec=spec, info=info):
                self._forecast = Forecast(self._stops, spec, info)
            case messages.Played(stats=UpdateStats() as stats) if self._forecast:
                how_long = self._forecast.after(stats)
                if how_long:
                    self.tell(how_long)

    def play(self, seconds: float) -> None:
        if not self.info:
            return
        seconds_to_goal = MAZE_SECONDS if self.info.paintable else STORY_SECONDS
        self.pacer.play(self.shown, seconds, self.info.typical_steps / seconds_to_goal)

    @property
    def complete(self) -> bool:
        if not self.settled:
            return False
        if self.paused or self.run.finished:
            return True
        stats = self.run.stats
        has_reached_goal = bool(stats and stats.steps_to_goal)
        return has_reached_goal and self._stops == Stops()

    def apply(self, settings: Mapping[str, object]) -> None:
        """Change the run's settings, from the next update on."""
        self.runners.send(messages.Change(dict(settings)))

    def _apply_and_tell(self, settings: dict[str, object]) -> None:
        self.apply(settings)
        self.tell(f"From the next update on: {in_words(settings)}.")

    def apply_what_if(self) -> None:
        """Change what the what-if names, and leave the run's other settings as they are now."""
        self.refuse_if_finished()
        assert self.run.spec
        changes = self.inspection.changes_to(self.run.spec)
        if not changes:
            raise UsageError("The run already has these settings.")
        self._apply_and_tell(changes)
        self.inspection.what_if = {}

    def scale_learning_rate(self, factor: float) -> None:
        self.refuse_if_finished()
        if self.run.spec:
            rate = _scaled(self.run.spec.lr, factor, from_zero=FIRST_LEARNING_RATE)
            self._apply_and_tell({"lr": rate})

    def scale_entropy_bonus(self, factor: float) -> None:
        self.refuse_if_finished()
        if self.run.spec:
            bonus = _scaled(self.run.spec.entropy, factor, from_zero=FIRST_ENTROPY_BONUS)
            self._apply_and_tell({"entropy": bonus})

    def scale_leash(self, factor: float) -> None:
        self.refuse_if_finished()
        if self.run.spec:
            beta = _scaled(self.run.spec.kl, factor, from_zero=FIRST_LEASH)
            self._apply_and_tell({"kl": beta})

    def go_back(self) -> None:
        """After a failure, carry on from the last good milestone."""
        self.runners.send(messages.GoBack())
        self.pacer.horizon = 0.0

    def toggle_exact(self) -> None:
        self.shows_exact_return = not self.shows_exact_return
        self.run.exact = []
        question = AskExactReturn() if self.shows_exact_return else None
        self.runners.send(messages.Ask(None, question, "exact"))

    @property
    def _number_in_worker(self) -> int:
        """By this number, another mode opens the same run."""
        return self.runners.handles[self.run].number

    def go_halfway(self) -> None:
        """Replay an earlier milestone of this run, which waits underneath."""
        replay = ReplayMode(self.runners.hub, self._number_in_worker)
        self.cover = replay
        replay.set_paused(True)
        replay.tell("An earlier milestone of this run. Esc goes back.")

    def open_lab(self) -> None:
        if self.info and self.info.paintable and self.run.spec:
            self.cover = maze_lab(self.run.spec)
        else:
            self.cover = NetworkLabMode(self.runners.hub, self._number_in_worker)

    def outline(self) -> View:
        view = super().outline()
        if view.chart and self.shows_exact_return:
            view = replace(view, chart=_with_exact_return(view.chart, self.run))
        if self.paused:
            return view
        if self.run.finished:
            view = replace(view, status="finished")
        return train_facts.with_facts(
            view,
            self.run,
            exact=self.shows_exact_return,
            health=self.viewer.is_showing(HealthView),
        )


def _scaled(value: float, factor: float, from_zero: float) -> float:
    """The product, to three significant digits."""
    if value == 0 and factor > 1:
        return from_zero
    return float(f"{value * factor:.3g}")


def _with_exact_return(chart: Chart, run: WatchedRun) -> Chart:
    sampled = replace(chart.series[0], label="sampled")
    points = np.array(run.exact, float).reshape(-1, 2)
    return replace(chart, series=(sampled, Series("exact return", points)), legend=True)
