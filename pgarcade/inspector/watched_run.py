"""All that the app knows of one runner."""

from collections import deque

import numpy as np

from pgarcade.credit.estimator import weigh
from pgarcade.data import messages as m
from pgarcade.data.records.curves import MAX_CURVE_POINTS, Curve, Curves
from pgarcade.data.records.questions import Saliency
from pgarcade.data.records.segment import Segment, answers_of
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector.history import History
from pgarcade.inspector.playhead import Playhead


class Vitals:
    """The curves that tell whether a run is well."""

    def __init__(self) -> None:
        self.entropy, self.kl, self.fit = Curve(), Curve(), Curve()

    def add(self, stats: UpdateStats, segment: Segment, info: EnvInfo | None) -> None:
        assert info
        steps, seen, estimator = segment.steps, segment.experience, segment.spec.estimator
        self.entropy.add(stats.steps, stats.entropy)
        kl = info.distribution.kl(steps.record, steps.record_after)
        self.kl.add(stats.steps, float(kl.mean()))
        if estimator.uses_critic:
            target = weigh(seen, estimator).value_target[seen.valid]
            if target.var():  # the share of the targets' variance that V explains
                unexplained = (target - seen.values[:-1][seen.valid]).var() / target.var()
                self.fit.add(stats.steps, float(1 - unexplained))


class WatchedRun:
    def __init__(self, label: str = "", share: float = 1.0) -> None:
        self.label = label
        self.history = History(share)
        self.playhead = Playhead(self.history)
        self.info: EnvInfo | None = None
        self.spec: RunSpec | None = None  # the settings of the latest batch
        self.curves = Curves()
        self.marks: tuple[m.Mark, ...] = ()
        self.changes: tuple[tuple[float, str], ...] = ()
        self.stats: UpdateStats | None = None
        self.steps, self.collapsed = 0, False
        self.finished: m.Finished | None = None
        self.failure: m.Failed | None = None
        self.standing: np.ndarray | None = None  # shown in place of the playhead's picture
        self.answers: dict[str, m.Answer] = {}  # the latest on each topic
        self.exact: list[tuple[int, float]] = []  # steps, and the exact return then
        self.vitals = Vitals()
        self.waiting = 0  # requests not yet answered
        self._recent: deque[tuple[float, int]] = deque(maxlen=40)

    @property
    def speed(self) -> float:
        """Steps a second of late, by the clock on the wall."""
        if len(self._recent) < 2:
            return 0.0
        (began, before), (ended, after) = self._recent[0], self._recent[-1]
        return (after - before) / (ended - began) if ended > began else 0.0

    def saliency(self, of_this_step: bool) -> Saliency | None:
        got, head = self.answers.get("saliency"), self.playhead
        if not got or not isinstance(got.answer, Saliency) or not head.episode:
            return None
        is_current = got.key == (head.episode.number, head.step)
        return got.answer if is_current or not of_this_step else None

    def add(self, segment: Segment) -> None:
        """An answer brings its whole group."""
        for each in answers_of(segment.group, segment.spec) if segment.group else [segment]:
            self.playhead.add(each)

    def reset_speed(self) -> None:
        self._recent.clear()

    def apply(self, event: object, now: float = 0.0) -> None:
        match event:
            case m.Ready():
                self._begin(event)
            case m.Played(segment, stats, requested):
                self.waiting = max(0, self.waiting - requested)
                if segment:
                    self.spec = segment.spec
                    self.add(segment)
                if stats and segment:
                    self.vitals.add(stats, segment, self.info)
                if stats:
                    self.stats, self.steps, self.collapsed = stats, stats.steps, event.collapsed
                    self.curves.add(stats)
                    self._recent.append((now, stats.steps))
            case m.Changed(spec, changes):
                self.spec, self.changes = spec, changes
            case m.Standing(picture):
                self.standing = picture
            case m.Answer(answer=(int(steps), float(value)), topic="exact"):
                self.exact = [*self.exact[1 - MAX_CURVE_POINTS :], (steps, value)]
            case m.Answer(topic=topic):
                self.answers[topic] = event
            case m.Finished():
                self.finished = event
            case m.Failed():
                self.failure, self.waiting = event, 0

    def _begin(self, ready: m.Ready) -> None:
        latest = ready.marks[-1]
        self.info, self.spec = ready.info, ready.spec.at(latest.updates)
        self.curves, self.marks, self.steps = ready.curves, ready.marks, latest.steps
        self.stats = self.failure = self.finished = None
        self.changes = ready.spec.change_marks()
        self.history.abandon()
        self.exact, self.vitals = [], Vitals()
        self.reset_speed()
