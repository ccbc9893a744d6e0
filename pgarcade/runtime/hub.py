"""The app's child processes: started early, kept warm, and all gone when the app is."""

import contextlib
import itertools
import queue
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pgarcade.runtime import messages as m
from pgarcade.runtime.channel import Child

GRACE_SECONDS = 8.0  # for a worker to finish its batch and save
DRAIN_SECONDS = 0.02  # of each tick, so that a flood of events cannot hold up the keys

Listener = Callable[[Any], None]


@dataclass(frozen=True)
class Handle:
    """The app's end of one runner."""

    worker: Child
    number: int

    def send(self, command: object) -> None:
        self.worker.outbox.send((self.number, command))


class Hub:
    def __init__(self) -> None:
        self._inbox: queue.Queue[tuple[Child, Any]] = queue.Queue(maxsize=64)
        self._workers: dict[int, Child] = {}
        self._children: dict[Child, Listener | None] = {}
        self._runners: dict[int, tuple[Child, Listener]] = {}
        self._numbers = itertools.count()
        self.farewells: list[str] = []  # what closed runners had to say

    def spawn(self, module: str, listener: Listener | None = None) -> Child:
        child = Child(module, lambda sender, message: self._inbox.put((sender, message)))
        self._children[child] = listener
        return child

    def dismiss(self, child: Child) -> None:
        """Close a child, and stop listening to it."""
        child.close()
        if child in self._children:
            self._children[child] = lambda message: None

    def worker(self, slot: int = 0) -> Child:
        if slot not in self._workers or not self._workers[slot].alive:
            self._workers[slot] = self.spawn("pgarcade.worker")
        return self._workers[slot]

    def open(self, command: m.Train | m.Load, listener: Listener, slot: int = 0) -> Handle:
        handle = Handle(self.worker(slot), next(self._numbers))
        self._runners[handle.number] = (handle.worker, listener)
        handle.send(command)
        return handle

    def release(self, handles: list[Handle], reusable: bool) -> None:
        """A worker that ran outside code is replaced, so that edits to that code take effect."""
        for handle in handles:
            self._runners.pop(handle.number, None)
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
        if isinstance(message, m.Exited):
            self._children.pop(child, None)
        if listener:
            listener(message)
        elif isinstance(message, m.Exited):
            for worker, tell in list(self._runners.values()):
                if worker is child:
                    tell(m.Failed(f"The trainer {message.text}."))
        else:
            number, event = message
            if isinstance(event, m.Closed):
                self.farewells += [event.text] if event.text else []
            elif number in self._runners:
                self._runners[number][1](event)

    def close(self) -> None:
        had_work = next(self._numbers) > 0
        self._runners.clear()
        for child, listener in list(self._children.items()):
            if listener:
                self.dismiss(child)
            if had_work and not listener:
                child.close()
            else:
                child.kill()  # it has nothing to save
        deadline = time.monotonic() + GRACE_SECONDS
        while self._children and time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                self._dispatch(*self._inbox.get(timeout=0.1))
        for child in self._children:
            child.kill()
            child.process.wait()
