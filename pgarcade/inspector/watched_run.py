"""All that the app knows of one runner."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.data import messages
from pgarcade.data.records.curves import MAX_CURVE_POINTS, Curves
from pgarcade.data.records.questions import Saliency
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector.eras import Eras
from pgarcade.inspector.history import History
from pgarcade.inspector.playhead import Playhead
from pgarcade.inspector.vitals import Vitals
from pgarcade.render.chart import Chart

SPEED_UPDATES = 40  # the speed is measured over this many


@dataclass(frozen=True)
class _Arrival:
    """When the app heard of an update, and how many steps the run had played by then."""

    time: float
    steps: int


class WatchedRun:
    def __init__(self, label: str = "", share: float = 1.0) -> None:
        """`share` is its part of the memory for episodes, where several runs are watched."""
        self.label = label
        self.history = History(share)
        self.playhead = Playhead(self.history)
        self.info: EnvInfo | None = None
        self.spec: RunSpec | None = None  # the settings of the latest batch, or change
        self.curves = Curves()
        self.marks: tuple[messages.Mark, ...] = ()
        self.changes: tuple[tuple[float, str], ...] = ()  # at how many steps, and of what
        self.eras: Eras | None = None  # of a built-in game's training
        self.stats: UpdateStats | None = None
        self.steps = 0
        self.collapsed = False
        self.finished: messages.Finished | None = None
        self.failure: messages.Failed | None = None
        self.standing: np.ndarray | None = None  # shown in place of the playhead's picture
        self.answers: dict[str, messages.Answer] = {}  # the latest on each topic
        self.exact: list[tuple[int, float]] = []  # steps, and the exact return then
        self.vitals = Vitals()
        self.waiting = 0  # requests not yet answered
        self._arrivals: deque[_Arrival] = deque(maxlen=SPEED_UPDATES)

    @property
    def speed(self) -> float:
        """Steps a second of late, by the clock on the wall."""
        if not self._arrivals:
            return 0.0
        oldest = self._arrivals[0]
        newest = self._arrivals[-1]
        if newest.time <= oldest.time:
            return 0.0
        return (newest.steps - oldest.steps) / (newest.time - oldest.time)

    def reset_speed(self) -> None:
        self._arrivals.clear()

    def saliency(self, of_this_step: bool) -> Saliency | None:
        """The latest map, or None if it must be of the step on screen and is not."""
        latest = self.answers.get("saliency")
        episode = self.playhead.episode
        if not latest or not isinstance(latest.answer, Saliency) or not episode:
            return None
        if of_this_step and latest.key != (episode.number, self.playhead.step):
            return None
        return latest.answer

    def with_changes(self, chart: Chart) -> Chart:
        """With a mark at each change, and each goal only over the stretch where it held."""
        if not self.eras or not self.eras.marks():
            return replace(chart, marks=self.changes)
        marks = dict(self.changes) | self.eras.marks()
        in_order = tuple(sorted(marks.items()))
        return replace(chart, marks=in_order, levels=(), stretches=self.eras.stretches())

    def add(self, segment: Segment) -> None:
        for each in segment.with_its_group():
            self.playhead.add(each)

    def apply(self, event: object, now: float = 0.0) -> None:
        """Take in one of the worker's messages, which came at the time `now`."""
        match event:
            case messages.Ready():
                self._begin(event)
            case messages.Played():
                self._add_play(event, now)
            case messages.Changed():
                self.spec = event.spec
                self.changes = event.changes
                if not event.in_replay:
                    self._follow_rules(event.spec)
            case messages.Standing():
                self.standing = event.picture
            case messages.Answer(topic="exact", answer=(int(steps), float(exact_return))):
                points = [*self.exact, (steps, exact_return)]
                self.exact = points[-MAX_CURVE_POINTS:]
            case messages.Answer():
                self.answers[event.topic] = event
            case messages.Finished():
                self.finished = event
            case messages.Failed():
                self.failure = event
                self.waiting = 0

    def _begin(self, ready: messages.Ready) -> None:
        """The run has started, or has gone back to a milestone."""
        latest = ready.marks[-1]
        self.info = ready.info
        self.spec = ready.spec.at(latest.updates)
        self.curves = ready.curves
        self.marks = ready.marks
        self.changes = ready.spec.change_marks()
        self.playhead.prefers_starts = ready.info.paintable
        if ready.info.builtin:
            self.eras = Eras(ready.spec, ready.info, ready.curves, latest.updates)
        self.steps = latest.steps
        self.stats = None
        self.failure = None
        self.finished = None
        self.exact = []
        self.vitals = Vitals()
        self.history.abandon()
        self.reset_speed()

    def _follow_rules(self, settings: RunSpec) -> None:
        if self.eras:
            self.eras.follow(settings, self.steps)
            self.info = self.eras.info

    def _add_play(self, played: messages.Played, now: float) -> None:
        if played.requested and self.waiting > 0:
            self.waiting -= 1
        if played.segment:
            self.spec = played.segment.spec
            self.add(played.segment)
        if not played.stats:  # a replay makes no update
            return
        if played.segment:
            self._follow_rules(played.segment.spec)
            assert self.info
            self.vitals.add(played.stats, played.segment, self.info.distribution)
        self.stats = played.stats
        self.steps = played.stats.steps
        self.collapsed = played.collapsed
        self.curves.add(played.stats)
        self._arrivals.append(_Arrival(now, played.stats.steps))
