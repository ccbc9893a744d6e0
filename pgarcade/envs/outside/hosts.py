"""Where an outside environment's code runs: on a guarded thread here, or in a child process.

Either way a host is asked, and later gives its answer, so that several children work at once.
"""

import os
import pickle
import queue
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle

from pgarcade.envs.outside.instance import Doing
from pgarcade.processes import Child, Exited

CLOSING_SECONDS = 2


class HostError(Exception):
    """A child's failure, already in words."""


class Host:
    """Holds one object, in this process."""

    def __init__(self, doing: Doing) -> None:
        self._doing = doing
        self._held: Any = None

    def ask(self, what: str | Callable[..., Any], *arguments: Any) -> None:
        """Call a function, a class whose instance is then held, or one of its methods by name."""
        self._answer = None
        if isinstance(what, str):
            self._answer = getattr(self._held, what)(*arguments)
        elif isinstance(what, type):
            self._held = what(*arguments, self._doing)
        else:
            self._answer = what(*arguments, self._doing)

    def answer(self) -> Any:
        return self._answer

    def end(self) -> None:
        pass


class ChildHost(Host):
    """Holds it in a child process. cloudpickle carries classes that were made in a notebook."""

    def __init__(self, doing: Doing) -> None:
        super().__init__(doing)
        self._replies: queue.SimpleQueue[bytes | Exited] = queue.SimpleQueue()
        self._child = Child(
            "pgarcade.envs.outside",
            deliver=lambda _, reply: self._replies.put(reply),
            echo=lambda line: print(line, file=sys.stderr),
            PYTHONPATH=os.pathsep.join(sys.path),
            OMP_NUM_THREADS="1",
            SDL_VIDEODRIVER="dummy",
        )

    def ask(self, what: str | Callable[..., Any], *arguments: Any) -> None:
        self._child.outbox.send(cloudpickle.dumps((what, arguments)))

    def answer(self) -> Any:
        while not isinstance(reply := self._replies.get(), Exited):
            kind, value = pickle.loads(reply)
            if kind == "answer":
                return value
            if kind == "error":
                raise value
            self._doing(*value)
        self._replies.put(reply)  # so that a later question gets the same answer
        raise HostError(f"its process ended with status {self._child.process.returncode}")

    def end(self) -> None:
        self._child.close()
        if not self._child.wait(CLOSING_SECONDS):
            self._child.kill()
            self._child.process.wait()
