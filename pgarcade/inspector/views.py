"""The views of a run. Each is one class, with its question for the worker and its figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pgarcade.data.records import questions as q
from pgarcade.errors import UsageError
from pgarcade.inspector import deserved
from pgarcade.inspector.credit_flow import flow
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, Series, returns_of
from pgarcade.render.figures import Figure, HealthCharts, ManyFutures, Network, Ratios
from pgarcade.render.view import Panel, View

FUTURES_SECONDS = 4


@dataclass(frozen=True)
class Subject:
    """What a view is of."""

    run: WatchedRun
    reading: Reading
    beside: Sequence[WatchedRun] = ()  # all of the runs on screen
    pushes: tuple[object, q.AskPushes] = (None, q.AskPushes())  # a key, and what to ask

    @property
    def step(self) -> int:
        return self.run.playhead.step

    @property
    def episode_key(self) -> object:
        episode = self.reading.episode
        return id(episode), episode.first, episode.last


class Question(NamedTuple):
    """Any answer about the same `topic` can be shown while that of a new `detail` is awaited."""

    topic: object
    detail: object
    asked: object


class RunView:
    """The game itself. The others put a figure in its place, or raise UsageError to say why not."""

    name = "game"
    needs_pause = animated = side_by_side = False

    def __init__(self) -> None:
        self.clock = 0.0  # since the view, or its answer, was new

    def question(self, subject: Subject) -> Question | None:
        return None

    def asking(self, subject: Subject) -> None:
        """Its question is being sent."""

    def hear(self, answer: object) -> None:
        """An answer to the latest question has come."""

    def show(self, view: View, subject: Subject, answer: Any) -> View:
        return view


def _explained(view: View, figure: Figure, note: str) -> View:
    return replace(view, figure=figure, note=view.note or note, note_explains=not view.note)


class NetworkView(RunView):
    name = "network"
    _asked_of: tuple[Panel | None, int]  # the step, and the update that played it
    _latest: tuple[Panel | None, int, q.Activity] | None = None

    def question(self, subject: Subject) -> Question:
        segment, row = subject.reading.episode.locate(subject.step)
        if segment.inputs is None:
            raise UsageError("This step's picture is no longer kept.")
        asked = q.AskActivity(int(segment.steps.update[row]), segment.inputs[row])
        return Question((subject.episode_key, subject.step), None, asked)

    def asking(self, subject: Subject) -> None:
        acted = int(subject.reading.steps.update[subject.run.playhead.row])
        self._asked_of = panel_of(subject.run), acted

    def hear(self, answer: object) -> None:
        """In live play the next question follows at once, so keep this answer with its step."""
        if isinstance(answer, q.Activity):
            self._latest = *self._asked_of, answer

    def show(self, view: View, subject: Subject, answer: Any) -> View:
        panel, acted, activity = self._latest or (None, 0, None)
        if not panel or not activity:
            return view
        if activity.update != acted and panel.step == subject.step:
            raise UsageError(f"The network of update {acted:,} is no longer kept.")
        reading = subject.reading
        given = "Pixels go in" if reading.info.sees_pixels else "The state's numbers go in"
        greedy = reading.episode.locate(subject.step)[0].greedy
        taken = "the likeliest action is taken" if greedy else "one action is drawn"
        note = f"{given}, {reading.pi.output_name} comes out, and {taken}."
        return _explained(replace(view, panels=(panel,)), Network(activity), note)


class CreditView(RunView):
    name, animated = "credit", True

    def show(self, view: View, subject: Subject, answer: Any) -> View:
        spec = subject.reading.spec_at(subject.step)
        paid = "every step" if spec.credit == "episode" else "the steps before it"
        note = f"Each reward pays {paid}."
        if spec.advantage:
            note = "Your function turns the episode into a weight for each step."
        return _explained(view, flow(subject.reading, subject.step, self.clock), note)


class UpdateView(RunView):
    name = "update"

    def question(self, subject: Subject) -> Question:
        return Question(id(subject.run), *subject.pushes)

    def show(self, view: View, subject: Subject, answer: q.Pushes | None) -> View:
        if not answer:
            return view
        note = "No step was pushed anywhere: its weight was 0, or its chance did not move."
        if answer.up or answer.down or answer.lost:
            note = (
                "Each picture is one step. All steps share one network, so "
                f"{answer.lost:.0%} of the batch moved the other way."
            )
        return replace(view, figure=answer, note=note, note_explains=True)


class HealthView(RunView):
    name, side_by_side = "health", True

    def show(self, view: View, subject: Subject, answer: Any) -> View:
        runs = [run for run in subject.beside if run.info] or [subject.run]
        returns = tuple(returns_of([run.curves], run.label) for run in runs)
        first = Chart(returns, subject.reading.info.levels, runs[0].changes, legend=len(runs) > 1)
        vitals = {
            "entropy: its indecision": [run.vitals.entropy for run in runs],
            "KL: an update's size": [run.vitals.kl for run in runs],
            "critic's fit: 1 is perfect": [run.vitals.fit for run in runs],
        }
        charts = [first]
        for name, curves in vitals.items():
            series = tuple(Series(run.label, c.points) for run, c in zip(runs, curves, strict=True))
            if any(map(len, curves)):
                charts.append(Chart(series, marks=first.marks, measure=name))
        ratios = [
            Ratios(run.label, run.stats.reuse.histogram, run.spec.clip)
            for run in runs
            if run.stats and run.stats.reuse and run.spec
        ]
        return replace(view, figure=HealthCharts(tuple(charts), tuple(ratios[:2])))


class TruthView(RunView):
    name, needs_pause = "truth", True

    def question(self, subject: Subject) -> Question:
        asked = deserved.question(subject.reading, subject.step)
        return Question((subject.episode_key, asked.gamma), subject.step, asked)

    def show(self, view: View, subject: Subject, answer: q.Truth | None) -> View:
        figure = deserved.deserved(answer, subject.reading, subject.step) if answer else None
        return replace(view, figure=figure)


class FuturesView(RunView):
    name, needs_pause, animated = "futures", True, True

    def question(self, subject: Subject) -> Question:
        asked = deserved.question(subject.reading, subject.step, q.AskFutures)
        return Question((subject.episode_key, asked.gamma, subject.step), None, asked)

    def hear(self, answer: object) -> None:
        self.clock = 0

    def show(self, view: View, subject: Subject, answer: q.Futures | q.Truth | None) -> View:
        if isinstance(answer, q.Truth):
            raise UsageError(deserved.GONE)
        if not answer:
            return view
        reading, row = subject.reading, subject.run.playhead.row
        happened = float(reading.reward_to_go[row]) if reading.episode.end else None
        chosen, progress = int(deserved.taken(reading)[row]), min(self.clock / FUTURES_SECONDS, 1)
        figure = ManyFutures(answer, reading.pi.alternatives, chosen, happened, progress)
        return replace(view, figure=figure)


_ALL = (RunView, NetworkView, CreditView, UpdateView, HealthView, TruthView, FuturesView)
VIEWS = {kind.name: kind for kind in _ALL}
