"""The app's child processes: started early, kept warm, and all gone when the app is."""

import contextlib
import itertools
import math
import queue
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job
from pgarcade.processes import Child, Exited

QUIET_SECONDS = 1.5  # of waiting for a worker to end, before saying so
DRAIN_SECONDS = 0.02  # of each tick, so that a flood of events cannot hold up the keys
INBOX_SIZE = 64  # events, past which a child waits for the app to catch up
WAKE_SECONDS = 0.2  # Windows cannot interrupt an endless wait

Listener = Callable[[Any], None]


@dataclass(frozen=True)
class Handle:
    """The app's end of one run."""

    worker: Child
    number: int

    def send(self, command: object) -> None:
        self.worker.outbox.send((self.number, command))


class OpenRun(NamedTuple):
    worker: Child
    listener: Listener


class LastKept(NamedTuple):
    """What a worker last said about how much of a run is on disk."""

    worker: Child
    text: str


class Hub:
    def __init__(self, echo: Callable[[str], None] = lambda line: None) -> None:
        """`echo` is given each line that a child prints, on a thread."""
        self._echo = echo
        self._inbox: queue.Queue[tuple[Child, Any]] = queue.Queue(maxsize=INBOX_SIZE)
        self._workers: dict[int, Child] = {}  # by slot
        self._children: dict[Child, Listener | None] = {}  # a worker's runs have its listeners
        self._hosted: dict[int, OpenRun] = {}  # by the run's number
        self._kept: dict[int, LastKept] = {}  # of each run that is yet to be closed
        self._numbers = itertools.count()
        self._has_opened_a_run = False
        self._hung_up = False
        self._branches: list[Hub] = []  # with workers of their own, and looked after by this one
        self.farewells: list[m.Closed] = []

    def idle(self) -> "Hub":
        """A hub whose workers have no run: this one, or a branch of it. A warm one comes first."""
        idle = [hub for hub in (self, *self._branches) if not hub.has_runs]
        if idle:
            return max(idle, key=lambda hub: hub.is_warm)
        branch = Hub(self._echo)
        branch.farewells = self.farewells
        self._branches.append(branch)
        return branch

    @property
    def has_runs(self) -> bool:
        return bool(self._hosted)

    @property
    def is_warm(self) -> bool:
        return bool(self._workers)

    def spawn(self, module: str, listener: Listener | None = None) -> Child:
        child = Child(module, self._receive, self._echo)
        self._children[child] = listener
        return child

    def _receive(self, child: Child, message: Any) -> None:
        """On the child's own thread, so that news of a save never waits for the screen."""
        match message:
            case (number, m.Kept(text)):
                self._kept[number] = LastKept(child, text)
            case (number, m.Closed() as closed):
                self._kept.pop(number, None)
                if closed.text:
                    self.farewells.append(closed)
            case _ if not self._hung_up:
                self._inbox.put((child, message))

    def dismiss(self, child: Child) -> None:
        """Close a child, and stop listening to it."""
        child.close()
        if child in self._children:
            self._children[child] = lambda message: None

    def worker(self, slot: int = 0) -> Child:
        if slot not in self._workers or not self._workers[slot].alive:
            self._workers[slot] = self.spawn("pgarcade.app.worker")
        return self._workers[slot]

    def open(self, command: m.Train | m.Load, listener: Listener, slot: int = 0) -> Handle:
        handle = Handle(self.worker(slot), next(self._numbers))
        self._hosted[handle.number] = OpenRun(handle.worker, listener)
        self._has_opened_a_run = True
        handle.send(command)
        return handle

    def send_to_every_run(self, command: object) -> None:
        for number, run in self._hosted.items():
            Handle(run.worker, number).send(command)

    def train(self, job: Job) -> Iterator[Any]:
        """Train a job at top pace with nobody watching, and yield each event as it comes."""
        events: list[Any] = []
        handle = self.open(m.Train(job, watched=False), events.append)
        handle.send(m.Allow(math.inf))
        while True:
            with contextlib.suppress(queue.Empty):
                child, message = self._inbox.get(timeout=WAKE_SECONDS)
                self._dispatch(child, message)
            while events:
                yield events.pop(0)

    def release(self, handles: list[Handle], reusable: bool) -> None:
        """A worker that ran outside code is replaced, so that edits to that code take effect."""
        for handle in handles:
            self._hosted.pop(handle.number, None)
            handle.send(m.Close())
        used = {handle.worker for handle in handles}
        for slot, worker in list(self._workers.items()):
            stays_warm = slot == 0 and reusable
            if worker in used and not stays_warm:
                self._workers.pop(slot).close()

    def drain(self) -> bool:
        """Pass on what the children have said. Returns whether there was anything."""
        deadline = time.monotonic() + DRAIN_SECONDS
        heard = False
        with contextlib.suppress(queue.Empty):
            while time.monotonic() < deadline:
                child, message = self._inbox.get_nowait()
                self._dispatch(child, message)
                heard = True
        for branch in self._branches:
            heard |= branch.drain()
        return heard

    def printed(self) -> list[str]:
        """The last lines that the trainers, and so the environments, wrote."""
        lines = [line for worker in self._workers.values() for line in list(worker.log)]
        for branch in self._branches:
            lines += branch.printed()
        return lines

    def _dispatch(self, child: Child, message: Any) -> None:
        listener = self._children.get(child)
        if isinstance(message, Exited):
            self._children.pop(child, None)
        if listener:
            listener(message)
        elif isinstance(message, Exited):
            self._fail_runs_of(child, message)
        else:
            number, event = message
            if number in self._hosted:
                _, run_listener = self._hosted[number]
                run_listener(event)

    def _fail_runs_of(self, dead_worker: Child, exited: Exited) -> None:
        for number, (worker, listener) in list(self._hosted.items()):
            if worker is dead_worker:
                text = f"The trainer {exited.text}."
                kept = self._kept.pop(number, None)
                if kept:
                    text += f" {kept.text}"
                listener(m.Failed(text))

    def hang_up(self) -> None:
        """Tell every child to end, which a worker does by saving. This never blocks."""
        self._hung_up = True
        for branch in self._branches:
            branch.hang_up()
        with contextlib.suppress(queue.Empty):
            while True:
                self._inbox.get_nowait()
        for child, listener in list(self._children.items()):
            may_have_a_run = self._has_opened_a_run and listener is None
            if may_have_a_run:
                child.close()
            else:
                child.kill()

    def close(self, tell: Callable[[str], None] = lambda text: None) -> None:
        """Hang up, and wait. Any thread may call it."""
        self.hang_up()
        for branch in self._branches:
            branch.close(tell)
        for child in list(self._children):
            if not child.wait(QUIET_SECONDS):
                tell("Waiting for the trainer to stop and save its last finished update…")
                self._insist(child)
        while self._kept:
            _, kept = self._kept.popitem()
            text = f"The trainer ended before its last save. {kept.text}"
            self.farewells.append(m.Closed(text, failed=True))

    def _insist(self, child: Child) -> None:
        """Interrupt a child that is slow to end, and kill it if it still has not saved in time."""
        # A runaway regular expression holds up the thread that would see the pipe close.
        if any(kept.worker is child for kept in list(self._kept.values())):
            child.interrupt()
        if not child.wait(m.SAVING_SECONDS):
            child.kill()
            child.process.wait()
