"""The runs that a mode has opened in the workers, and which of them has the focus."""

import math
import time
from collections.abc import Callable

from pgarcade.data import messages
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.runs.hub import Handle, Hub


class Runners:
    def __init__(self, hub: Hub, listener: Callable[[WatchedRun, object], None]) -> None:
        """`listener` is given each event from a worker, after its run has taken it in."""
        self.hub = hub
        self._listener = listener
        self.all: list[WatchedRun] = []
        self.handles: dict[WatchedRun, Handle] = {}  # a run kept from an earlier race has none
        self.focus = 0  # an index into `all`
        self._allowed_steps: dict[WatchedRun, float] = {}

    def add(
        self, run: WatchedRun, command: messages.Train | messages.Load, slot: int = 0
    ) -> WatchedRun:
        """Open a run in the worker of this slot."""

        def hear(event: object) -> None:
            run.apply(event, time.monotonic())
            self._listener(run, event)

        self.all.append(run)
        self.handles[run] = self.hub.open(command, hear, slot)
        return run

    @property
    def run(self) -> WatchedRun:
        """The run that has the focus."""
        return self.all[self.focus]

    @property
    def info(self) -> EnvInfo | None:
        """All runs play the same game, so the first that is ready can describe it."""
        for run in self.all:
            if run.info:
                return run.info
        return None

    def has_worker(self, run: WatchedRun) -> bool:
        return run in self.handles

    def send(self, command: object) -> None:
        """Send a command to the run that has the focus."""
        if not self.has_worker(self.run):
            raise UsageError("This run was kept from an earlier race, so only its curve is here.")
        self.handles[self.run].send(command)

    def change_all(self, settings: dict[str, object]) -> None:
        """Change every run that has a worker, all at one count of steps."""
        if any(run.finished for run in self.handles):
            raise UsageError("This run has come to its stop, so nothing can change it.")
        change = messages.Change(settings, at_steps=self._common_steps())
        for handle in self.handles.values():
            handle.send(change)

    def _common_steps(self) -> float:
        """A count that no run has passed, as far as is known. 0 where there is no need to wait."""
        allowed = max(self._allowed_steps.values(), default=0)
        if len(self.handles) == 1 or allowed == 0:
            return 0
        furthest = max(run.steps for run in self.handles)
        if allowed == math.inf:
            return furthest
        return max(furthest, allowed)

    def request(self, run: WatchedRun, command: messages.Advance | messages.Take) -> None:
        """Send a command whose answer the run then waits for."""
        run.waiting += 1
        self.handles[run].send(command)

    def allow(self, run: WatchedRun, steps: float) -> None:
        """Let a run train until it has taken this many steps."""
        if self._allowed_steps.get(run, 0) != steps:
            self._allowed_steps[run] = steps
            self.handles[run].send(messages.Allow(steps))

    def hold(self) -> None:
        """Stop all training until a later tick allows more."""
        for run in self.handles:
            self.allow(run, 0)
            run.reset_speed()

    def close(self, is_shared: bool) -> None:
        """With `is_shared`, the run belongs to another mode, whose worker must live on."""
        all_are_cheap = all(run.info and run.info.cheap for run in self.handles)
        any_has_started = any(run.info or run.failure for run in self.handles)
        reusable = is_shared or all_are_cheap or not any_has_started
        self.hub.release(list(self.handles.values()), reusable)
