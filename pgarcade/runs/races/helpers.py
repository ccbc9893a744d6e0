"""Spare cores for a race that is run from Python. Run as a module, this is one of them.

The caller's process trains too. It takes back any run that fails here, such as one whose
environment only it has registered. So a race has the same results and errors on any machine.
"""

import contextlib
import os
import pickle
import queue
import sys
import threading
from collections import deque
from typing import Any

import cloudpickle

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Job
from pgarcade.processes import Child, connect_to_parent, receive


class Helpers:
    def __init__(self, jobs: list[Job], count: int) -> None:
        self._jobs, self.waiting = jobs, deque(range(len(jobs)))
        self.done: dict[int, tuple[Snapshot, list[str]]] = {}  # with its advice
        self._running: dict[Child, int] = {}
        self._children = [Child(__name__, self._hear, print) for _ in range(count)]

    def _hear(self, child: Child, message: Any) -> None:
        """On the child's own thread. Its first message only says that it is ready."""
        index = self._running.pop(child, None)
        try:
            if index is not None:
                self.done[index], index = pickle.loads(message), None
            if isinstance(message, bytes):
                self._running[child] = index = self.waiting.popleft()
                child.outbox.send((sys.path, cloudpickle.dumps(self._jobs[index])))
        except Exception:  # the run failed, a function cannot be sent, or none is left
            self._running.pop(child, None)
            self.waiting.extendleft([] if index is None else [index])

    def close(self) -> None:
        for child in self._children:
            child.kill()


def _serve() -> None:
    incoming, outbox = connect_to_parent()
    orders: queue.Queue[tuple[list[str], bytes]] = queue.Queue()

    def listen() -> None:
        for order in receive(incoming):
            orders.put(order)
        os._exit(0)  # the caller has gone

    threading.Thread(target=listen, daemon=True).start()
    from pgarcade.learn.resume import snapshot
    from pgarcade.runs.training import Training

    outbox.send(b"")
    while True:
        sys.path[:], job = orders.get()
        result, advice = b"", list[str]()
        with contextlib.suppress(Exception):  # the caller will meet it again, and report it
            training = Training(pickle.loads(job))
            training.run(advice.append)
            result = cloudpickle.dumps((snapshot(training.trainer), advice))
        outbox.send(result)


if __name__ == "__main__":
    _serve()
