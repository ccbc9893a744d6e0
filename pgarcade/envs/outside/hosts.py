"""Where an outside environment's code runs: in this process, or in a child process.

Either way a host is asked, and later gives its answer, so that several children work at once.
"""

import os
import pickle
import queue
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import cloudpickle

from pgarcade.envs.outside.guard import Doing
from pgarcade.envs.outside.keeper import Keeper
from pgarcade.processes import Child, Exited

CLOSING_SECONDS = 2


class Host(Protocol):
    def ask(self, method: Callable[..., object], *arguments: object) -> None:
        """Call a method of this host's Keeper, such as `Keeper.step`."""

    def answer(self) -> Any:
        """Wait for what that method returns."""

    def end(self) -> None: ...


class LocalHost:
    """Keeps its copies in this process."""

    def __init__(self, doing: Doing) -> None:
        self._keeper = Keeper(doing)
        self._answer: object = None

    def ask(self, method: Callable[..., object], *arguments: object) -> None:
        self._answer = method(self._keeper, *arguments)

    def answer(self) -> Any:
        return self._answer

    def end(self) -> None:
        pass


class HostError(Exception):
    """A child's failure, already in words."""


@dataclass(frozen=True)
class Returned:
    value: object


@dataclass(frozen=True)
class Failure:
    error: Exception


@dataclass(frozen=True)
class StillWorking:
    """The arguments of a child's call to `doing`."""

    what: str
    patience: float


Reply = Returned | Failure | StillWorking


class ChildHost:
    """Keeps its copies in a child process. cloudpickle carries classes made in a notebook."""

    def __init__(self, doing: Doing) -> None:
        self._doing = doing
        self._replies: queue.SimpleQueue[bytes | Exited] = queue.SimpleQueue()
        self._child = Child(
            "pgarcade.envs.outside",
            deliver=lambda _, reply: self._replies.put(reply),
            echo=lambda line: print(line, file=sys.stderr),
            PYTHONPATH=os.pathsep.join(sys.path),
            OMP_NUM_THREADS="1",
            SDL_VIDEODRIVER="dummy",
        )

    def ask(self, method: Callable[..., object], *arguments: object) -> None:
        self._child.outbox.send(cloudpickle.dumps((method, arguments)))

    def answer(self) -> Any:
        while True:
            match self._next_reply():
                case Returned(value):
                    return value
                case Failure(error):
                    raise error
                case StillWorking(what, patience):
                    self._doing(what, patience)

    def _next_reply(self) -> Reply:
        message = self._replies.get()
        if isinstance(message, Exited):
            self._replies.put(message)  # so that a later question gets the same answer
            raise HostError(f"its process ended with status {self._child.process.returncode}")
        return pickle.loads(message)

    def end(self) -> None:
        self._child.close()
        if not self._child.wait(CLOSING_SECONDS):
            self._child.kill()
            self._child.process.wait()
