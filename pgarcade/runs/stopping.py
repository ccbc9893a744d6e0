"""When a run ends: at one of its stops, or at a signal."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pgarcade.data.records.progress import Progress
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, bounded, target_return
from pgarcade.interrupts import handled_by


class Countdown(NamedTuple):
    """A count, such as the steps played, and the value at which it stops the run."""

    done: float
    limit: float


class FinishLine:
    """A job's stops. Seconds count from the job's start, and all else from the run's."""

    def __init__(self, job: Job, info: EnvInfo, progress: Progress) -> None:
        self.target = target_return(job.stops, info)
        self._stops = job.stops
        if not job.open_ended:
            self._stops = bounded(job.stops, info)
        self._seconds_before = progress.seconds

    def is_reached(self, progress: Progress) -> bool:
        if any(each.done >= each.limit for each in self._countdowns(progress)):
            return True
        return self._stops.until is not None and progress.has_reached(self.target)

    def share_done(self, progress: Progress) -> float:
        """The share of the way to the nearest stop that can be foreseen."""
        if self.is_reached(progress):
            return 1.0
        shares = [each.done / each.limit for each in self._countdowns(progress) if each.limit]
        return max(shares, default=0.0)

    def _countdowns(self, progress: Progress) -> list[Countdown]:
        stops = self._stops
        counts = [
            (progress.steps, stops.steps),
            (progress.episodes, stops.episodes),
            (progress.updates, stops.updates),
            (progress.seconds - self._seconds_before, stops.seconds),
        ]
        return [Countdown(done, limit) for done, limit in counts if limit is not None]


@contextlib.contextmanager
def stop_requests(interruptible: Callable[[], bool]) -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM and a closed terminal set the event. Where it is safe, they also raise."""
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        stop.set()
        if interruptible():
            raise KeyboardInterrupt

    with handled_by(on_signal):
        yield stop
