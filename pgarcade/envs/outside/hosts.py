"""Where an outside environment's code runs: on a guarded thread here, or in a child process.

Either way a host is asked, and later gives its answer, so that several children work at once.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import cloudpickle

from pgarcade.envs.outside.guard import blame
from pgarcade.envs.outside.instance import Doing
from pgarcade.errors import PgarcadeError
from pgarcade.processes import child_options

CLOSING_SECONDS = 2
START = "from pgarcade.envs.outside.hosts import serve; serve()"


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


class Child(Host):
    def __init__(self, doing: Doing) -> None:
        super().__init__(doing)
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **child_options(
                PYTHONPATH=os.pathsep.join(sys.path), OMP_NUM_THREADS="1", SDL_VIDEODRIVER="dummy"
            ),
        )

    def ask(self, what: str | Callable[..., Any], *arguments: Any) -> None:
        with contextlib.suppress(OSError):  # if it has ended, `answer` says so
            pickle.dump(cloudpickle.dumps((what, arguments)), self._process.stdin)
            self._process.stdin.flush()

    def answer(self) -> Any:
        while True:
            try:
                kind, value = pickle.load(self._process.stdout)
            except EOFError:
                raise HostError(f"its process ended with status {self._process.wait()}") from None
            if kind == "answer":
                return value
            if kind == "error":
                raise value
            self._doing(*value)

    def end(self) -> None:
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSING_SECONDS)
        self._process.kill()
        self._process.wait()


def serve() -> None:
    """A child's main thread, which is the environment's own to set signal handlers on."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the environment prints must not land among the replies
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """It ends with its parent, even in the middle of a step that hangs."""
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                waiting.put(pickle.load(requests))
        os._exit(0)

    def reply(kind: str, value: Any) -> None:
        replies.write(cloudpickle.dumps((kind, value)))
        replies.flush()

    threading.Thread(target=listen, daemon=True).start()
    host = Host(lambda what, patience=1: reply("doing", (what, patience)))
    while True:
        try:
            what, arguments = pickle.loads(waiting.get())
            host.ask(what, *arguments)
            sys.stdout.flush()
            reply("answer", host.answer())
        except PgarcadeError as error:
            reply("error", error)
        except BaseException as error:
            reply("error", HostError(blame(error)))
