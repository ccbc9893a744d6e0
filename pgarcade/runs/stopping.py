"""When a run ends: at one of its stops, or at a signal."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pgarcade.data.records.progress import Progress
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, bounded, no_known_goal, target_return
from pgarcade.envs.live_rules import info_under
from pgarcade.interrupts import handled_by
from pgarcade.learn.trainer import Trainer
from pgarcade.runs.mazes import exact_score


class Countdown(NamedTuple):
    """A count, such as the steps played, and the value at which it stops the run."""

    done: float
    limit: float


class FinishLine:
    """A job's stops. Seconds count from the job's start, and all else from the run's.

    The goal is that of the rules now in force.
    """

    def __init__(self, job: Job, trainer: Trainer) -> None:
        target_return(job.stops, info_from_now(trainer))  # refuses a goal that is not known
        self._asked = job.stops
        self._stops = job.stops
        if not job.open_ended:
            self._stops = bounded(job.stops, trainer.info)
        self._seconds_before = trainer.progress.seconds

    def target(self, trainer: Trainer) -> float | None:
        """The mean return that counts as reached."""
        if isinstance(self._asked.until, float | int):
            return self._asked.until
        return info_from_now(trainer).goal

    def has_reached_target(self, trainer: Trainer) -> bool:
        if trainer.spec.rules_change_at(trainer.progress.updates):
            return False  # every score so far was made under other rules
        return trainer.progress.has_reached(self.target(trainer))

    def is_reached(self, trainer: Trainer) -> bool:
        if any(each.done >= each.limit for each in self._countdowns(trainer.progress)):
            return True
        if self._stops.until is None:
            return False
        if self._asked.until is None and _plans_other_rules(trainer):
            return False  # a stop that nobody asked for does not cut a plan short
        if not self.has_reached_target(trainer):
            return False
        return self._stops.until != "goal" or not _has_slipped_from_the_goal(trainer)

    def share_done(self, trainer: Trainer) -> float:
        """The share of the way to the nearest stop that can be foreseen."""
        if self.is_reached(trainer):
            return 1.0
        countdowns = self._countdowns(trainer.progress)
        return max((each.done / each.limit for each in countdowns if each.limit), default=0.0)

    def remarks(self, trainer: Trainer) -> list[str]:
        """A sentence, if it waits for a goal that a built-in game's rules do not give."""
        info = info_from_now(trainer)
        if self._stops.until != "goal" or info.goal is not None or not info.builtin:
            return []
        if self._stops.steps is None:
            return [f"{no_known_goal(info)} It trains on."]
        return [f"{no_known_goal(info)} It trains until {self._stops.steps:,} steps."]

    def _countdowns(self, progress: Progress) -> list[Countdown]:
        stops = self._stops
        counts = [
            (progress.steps, stops.steps),
            (progress.episodes, stops.episodes),
            (progress.updates, stops.updates),
            (progress.seconds - self._seconds_before, stops.seconds),
        ]
        return [Countdown(done, limit) for done, limit in counts if limit is not None]


def info_from_now(trainer: Trainer) -> EnvInfo:
    """Under the rules of the next batch, which the trainer may not have put in force yet."""
    now = trainer.progress.updates
    if any(change["update"] == now for change in trainer.spec.changes):
        return info_under(trainer.spec.at(now), trainer.info)
    return trainer.info


def _has_slipped_from_the_goal(trainer: Trainer) -> bool:
    """Few of a maze's episodes are scored, so its average score is several updates old."""
    goal = trainer.info.goal
    if not trainer.info.paintable or goal is None:
        return False
    return exact_score(trainer.policy, trainer.settings) < goal


def _plans_other_rules(trainer: Trainer) -> bool:
    now = trainer.progress.updates
    return any("env_args" in change for change in trainer.spec.changes if change["update"] > now)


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
