"""Which view of a run is on, what must be asked for it, and its figure."""

from dataclasses import replace

from pgarcade.data.messages import Answer
from pgarcade.data.records import questions as q
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector import deserved
from pgarcade.inspector.credit_flow import flow
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, Series, returns_of
from pgarcade.render.figures import Figure, HealthCharts, ManyFutures, Network, Ratios
from pgarcade.render.view import Panel, View

VIEWS = ("game", "network", "credit", "update", "health", "truth", "futures")
WHEN_PAUSED = ("truth", "futures")
FUTURES_SECONDS = 4


class Lens:
    def __init__(self) -> None:
        self.name = "game"
        self.clock = 0.0  # since the view, or its answer, was new
        self.key: object = None  # of the latest question
        self._panel: Panel | None = None  # of the step that the network was asked about
        self._network: tuple[Panel, q.Activity] | None = None

    def question(
        self, run: WatchedRun, reading: Reading, pushes: tuple[object, q.AskPushes]
    ) -> tuple[object, object]:
        """A key that changes whenever the question does, and the question if there is one."""
        episode, step = reading.episode, run.playhead.step
        assert run.info
        if self.name == "update":
            return (self.name, id(run), pushes[0]), pushes[1]
        place = (self.name, id(episode), episode.first, episode.last, step)
        if self.name == "network":
            segment, row = episode.locate(step)
            if segment.inputs is None:
                raise UsageError("This step's picture is no longer kept.")
            return place, q.AskActivity(int(segment.steps.update[row]), segment.inputs[row])
        if self.name in WHEN_PAUSED:
            kind = q.AskTruth if self.name == "truth" else q.AskFutures
            asked = deserved.question(reading, step, run.info, kind)
            return (*place[:4], asked.gamma, step), asked
        return None, None

    def hear(self, got: Answer) -> None:
        """In live play the next question follows at once, so keep this answer with its step."""
        if isinstance(got.answer, q.Activity) and got.key == self.key and self._panel:
            self._network = self._panel, got.answer
        elif isinstance(got.answer, q.Futures):
            self.clock = 0

    def ask(self, key: object, run: WatchedRun) -> None:
        self.key, self._panel = key, panel_of(run, own=False)

    def answer(self, run: WatchedRun) -> object:
        """The answer to the latest question. An episode's truth serves for all of its steps."""
        got, key = run.answer, self.key
        if not got or not isinstance(key, tuple) or not isinstance(got.key, tuple):
            return None
        shared = {"truth": 5, "update": 2}.get(self.name, len(key))
        if got.key[:shared] != key[:shared]:
            return None
        if isinstance(got.answer, q.Refusal):
            raise UsageError(got.answer.text)
        if self.name == "futures" and isinstance(got.answer, q.Truth):
            raise UsageError(deserved.GONE)
        return got.answer

    def dress(self, view: View, runs: list[WatchedRun], run: WatchedRun, reading: Reading) -> View:
        """The game's View, with this lens's figure or the reason why there is none."""
        try:
            self.question(run, reading, (None, q.AskPushes()))
            figure = self._figure(runs, run, reading)
        except UsageError as error:
            return replace(view, note=str(error))
        if isinstance(figure, Network) and self._network:
            view = replace(view, panels=(self._network[0],))
        note = view.note
        if isinstance(figure, Network) and run.info:
            note = note or _about_network(run.info, figure.greedy)
        elif figure and self.name == "credit":
            note = note or _about_credit(reading.spec_at(run.playhead.step))
        if isinstance(figure, q.Pushes):
            note = _about_pushes(figure)
        explains = self.name in ("network", "credit") and not view.note
        return replace(view, figure=figure, note=note, note_explains=explains)

    def _figure(self, runs: list[WatchedRun], run: WatchedRun, reading: Reading) -> Figure | None:
        assert run.info
        step, row = run.playhead.step, run.playhead.row
        if self.name == "credit":
            return flow(reading, step, self.clock)
        if self.name == "health":
            return _health(runs)
        answer = self.answer(run)
        acted = reading.steps.update[row]
        if (
            isinstance(answer, q.Activity)
            and self._panel
            and self._panel.step == step
            and answer.update != acted
        ):
            raise UsageError(f"The network of update {acted:,} is no longer kept.")
        match answer:
            case q.Pushes():
                return answer
            case q.Truth():
                return deserved.deserved(answer, reading, step, run.info)
            case q.Futures():
                happened = float(reading.reward_to_go[row]) if reading.episode.end else None
                progress, chosen = (
                    min(self.clock / FUTURES_SECONDS, 1),
                    deserved.taken(reading)[row],
                )
                names = deserved.alternatives(run.info)
                return ManyFutures(answer, names, int(chosen), happened, progress)
        # The last one stands until the next comes, so as not to flicker.
        if self.name == "network" and self._network:
            return Network(self._network[1], reading.episode.locate(step)[0].greedy)
        return None


def _about_network(info: EnvInfo, greedy: bool) -> str:
    given = "Pixels go in" if info.sees_pixels else "The state's numbers go in"
    output = "the middle of a bell curve" if info.continuous else "a probability for each action"
    taken = "the likeliest action is taken" if greedy else "one action is drawn"
    return f"{given}, {output} comes out, and {taken}."


def _about_credit(spec: RunSpec) -> str:
    if spec.advantage:
        return "Your function turns the episode into a weight for each step."
    return (
        f"Each reward pays {'every step' if spec.credit == 'episode' else 'the steps before it'}."
    )


def _about_pushes(pushes: q.Pushes) -> str:
    if not (pushes.up or pushes.down or pushes.lost):
        return "No step was pushed anywhere: its weight was 0, or its chance did not move."
    return (
        f"Shown: the hardest pushes that took. All steps share one network, so "
        f"{pushes.lost:.0%} of the batch moved the other way."
    )


def _health(runs: list[WatchedRun]) -> HealthCharts:
    assert runs[0].info
    curves = {
        "training mean": [run.curves.mean for run in runs],
        "entropy: its indecision": [run.vitals.entropy for run in runs],
        "KL: an update's size": [run.vitals.kl for run in runs],
        "critic's fit: 1 is perfect": [run.vitals.fit for run in runs],
    }
    charts = [
        Chart(
            tuple(Series(run.label, c.points) for run, c in zip(runs, each, strict=True)),
            marks=runs[0].changes,
            legend=len(runs) > 1 and not index,
            measure=name,
        )
        for index, (name, each) in enumerate(curves.items())
        if not index or any(map(len, each))
    ]
    ratios = [
        Ratios(run.label, run.stats.reuse.histogram, run.spec.clip)
        for run in runs
        if run.stats and run.stats.reuse and run.spec
    ]
    if len(ratios) > 1:  # a comparison of reuse: leave room to see it
        charts = charts[:3:2]
    returns = tuple(returns_of([run.curves], run.label) for run in runs)
    first = replace(charts[0], series=returns, levels=runs[0].info.levels)
    return HealthCharts((first, *charts[1:]), tuple(ratios[:2]))
