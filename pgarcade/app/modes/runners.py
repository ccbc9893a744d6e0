"""The runs that a mode has opened in the workers, and which of them has the focus."""

import time
from collections.abc import Callable

from pgarcade.data import messages as m
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.runs.hub import Handle, Hub


class Runners:
    def __init__(self, hub: Hub, listener: Callable[[WatchedRun, object], None]) -> None:
        self.hub, self._listener = hub, listener
        self.all: list[WatchedRun] = []
        self.handles: dict[WatchedRun, Handle] = {}  # a run kept from an earlier race has none
        self.focus = 0
        self._allowed: dict[WatchedRun, float] = {}

    def add(self, run: WatchedRun, command: m.Train | m.Load, slot: int = 0) -> WatchedRun:
        def hear(event: object) -> None:
            run.apply(event, time.monotonic())
            self._listener(run, event)

        self.all.append(run)
        self.handles[run] = self.hub.open(command, hear, slot)
        return run

    @property
    def run(self) -> WatchedRun:
        return self.all[self.focus]

    @property
    def info(self) -> EnvInfo | None:
        """All runs play one game, and the focused one may not be ready yet."""
        return next((run.info for run in self.all if run.info), None)

    def send(self, command: object) -> None:
        if self.run not in self.handles:
            raise UsageError("This run was kept from an earlier race, so only its curve is here.")
        self.handles[self.run].send(command)

    def request(self, run: WatchedRun, command: m.Advance | m.Take) -> None:
        run.waiting += 1
        self.handles[run].send(command)

    def allow(self, run: WatchedRun, steps: float) -> None:
        if self._allowed.get(run, 0) != steps:
            self._allowed[run] = steps
            self.handles[run].send(m.Allow(steps))

    def hold(self) -> None:
        """Train no further until the next tick allows it."""
        for run in self.handles:
            self.allow(run, 0)
            run.reset_speed()

    def close(self, is_shared: bool) -> None:
        """With `is_shared`, the run is another mode's, whose worker must live on."""
        reusable = is_shared or all(run.info and run.info.cheap for run in self.handles)
        never_ready = not any(run.info or run.failure for run in self.handles)
        self.hub.release(list(self.handles.values()), reusable or never_ready)
