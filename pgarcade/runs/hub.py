"""The app's child processes: started early, kept warm, and all gone when the app is."""

import contextlib
import itertools
import math
import queue
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job
from pgarcade.processes import Child, Exited

QUIET_SECONDS = 1.5  # of waiting for a worker to end, before saying so
DRAIN_SECONDS = 0.02  # of each tick, so that a flood of events cannot hold up the keys

Listener = Callable[[Any], None]


@dataclass(frozen=True)
class Handle:
    """The app's end of one run."""

    worker: Child
    number: int

    def send(self, command: object) -> None:
        self.worker.outbox.send((self.number, command))


class Hub:
    def __init__(self, echo: Callable[[str], None] = lambda line: None) -> None:
        """`echo` is given each line that a child prints, on a thread."""
        self._echo = echo
        self._inbox: queue.Queue[tuple[Child, Any]] = queue.Queue(maxsize=64)
        self._workers: dict[int, Child] = {}
        self._children: dict[Child, Listener | None] = {}
        self._hosted: dict[int, tuple[Child, Listener]] = {}
        self._numbers = itertools.count()
        self._opened = self._hung_up = False
        self._kept: dict[int, tuple[Child, str]] = {}  # of each run that is yet to be closed
        self.farewells: list[m.Closed] = []

    def spawn(self, module: str, listener: Listener | None = None) -> Child:
        child = Child(module, self._receive, self._echo)
        self._children[child] = listener
        return child

    def _receive(self, child: Child, message: Any) -> None:
        """On the child's own thread, so that news of a save never waits for the screen."""
        match message:
            case (number, m.Kept(text)):
                self._kept[number] = (child, text)
            case (number, m.Closed() as closed):
                self._kept.pop(number, None)
                self.farewells += [closed] if closed.text else []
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
        self._hosted[handle.number] = (handle.worker, listener)
        self._opened = True
        handle.send(command)
        return handle

    def train(self, job: Job) -> Iterator[Any]:
        """Train a job at top pace with nobody watching, and yield each event as it comes."""
        events: list[Any] = []
        self.open(m.Train(job, watched=False), events.append).send(m.Allow(math.inf))
        while True:
            with contextlib.suppress(queue.Empty):  # Windows cannot interrupt an endless wait
                self._dispatch(*self._inbox.get(timeout=0.2))
            while events:
                yield events.pop(0)

    def release(self, handles: list[Handle], reusable: bool) -> None:
        """A worker that ran outside code is replaced, so that edits to that code take effect."""
        for handle in handles:
            self._hosted.pop(handle.number, None)
            handle.send(m.Close())
        used = {handle.worker for handle in handles}
        for slot, worker in list(self._workers.items()):
            if worker in used and (slot or not reusable):
                self._workers.pop(slot).close()

    def drain(self) -> bool:
        """Pass on what the children have said. Returns whether there was anything."""
        deadline, heard = time.monotonic() + DRAIN_SECONDS, False
        with contextlib.suppress(queue.Empty):
            while time.monotonic() < deadline:
                self._dispatch(*self._inbox.get_nowait())
                heard = True
        return heard

    def printed(self) -> list[str]:
        """The last lines that the trainers, and so the environments, wrote."""
        return [line for worker in self._workers.values() for line in list(worker.log)]

    def _dispatch(self, child: Child, message: Any) -> None:
        listener = self._children.get(child)
        if isinstance(message, Exited):
            self._children.pop(child, None)
        if listener:
            listener(message)
        elif isinstance(message, Exited):
            for number, (worker, tell) in list(self._hosted.items()):
                if worker is child:
                    kept = self._kept.pop(number, (child, ""))[1]
                    tell(m.Failed(f"The trainer {message.text}. {kept}".strip()))
        elif message[0] in self._hosted:
            self._hosted[message[0]][1](message[1])

    def hang_up(self) -> None:
        """Tell every child to end, which a worker does by saving. This never blocks."""
        self._hung_up = True
        with contextlib.suppress(queue.Empty):
            while self._inbox.get_nowait():
                pass
        for child, listener in list(self._children.items()):
            child.close() if self._opened and not listener else child.kill()

    def close(self, tell: Callable[[str], None] = lambda text: None) -> None:
        """Hang up, and wait. Any thread may call it."""
        self.hang_up()
        for child in list(self._children):
            if not child.wait(QUIET_SECONDS):
                tell("Waiting for the trainer to stop and save its last finished update…")
                # A runaway regular expression holds up the thread that would see the pipe close.
                if any(worker is child for worker, _ in list(self._kept.values())):
                    child.interrupt()
                if not child.wait(m.SAVING_SECONDS):
                    child.kill()
                    child.process.wait()
        while self._kept:
            text = f"The trainer ended before its last save. {self._kept.popitem()[1][1]}"
            self.farewells.append(m.Closed(text, failed=True))
