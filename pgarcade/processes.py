"""Child processes, and the messages that pass over their standard input and output."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from pgarcade.text import label

STDIN = 0
STDOUT = 1
STDERR = 2
CHILD_ENVIRONMENT = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",  # on Windows, a pipe would get the ANSI code page
    "SDL_NO_SIGNAL_HANDLERS": "1",  # or SDL swallows SIGTERM
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONFAULTHANDLER": "1",
}


def child_options(**variables: str) -> dict[str, Any]:
    """For Popen. Ctrl-C and a closed terminal reach only us, so the child has time to save."""
    options: dict[str, Any] = {"env": os.environ | CHILD_ENVIRONMENT | variables}
    if sys.platform == "win32":  # a hidden console of its own: all that share one die with it
        return options | {"creationflags": subprocess.CREATE_NO_WINDOW}
    return options | {"start_new_session": True}


@dataclass(frozen=True)
class Exited:
    """Not sent by the child: its pipe has closed."""

    text: str


@dataclass(frozen=True)
class _Unsent:
    data: bytes | None  # None ends the stream
    droppable: bool = False


class Outbox:
    """Writes from a thread of its own, so that a slow reader does not hold the sender up."""

    def __init__(self, stream: IO[bytes], capacity: float = float("inf")) -> None:
        self._stream = stream
        self._capacity = capacity
        self._waiting: deque[_Unsent] = deque()
        self._changed = threading.Condition()
        self._broken = False
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def __len__(self) -> int:
        return len(self._waiting)

    def send(self, message: object, droppable: bool = False) -> None:
        """A droppable message that is still waiting gives way to the next one."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._changed:
            if droppable and self._waiting and self._waiting[-1].droppable:
                self._waiting.pop()
            self._changed.wait_for(lambda: len(self._waiting) < self._capacity or self._broken)
            if not self._broken:
                self._waiting.append(_Unsent(data, droppable))
                self._changed.notify_all()

    def send_now(self, message: object) -> None:
        """In place of `send`, for a process that may die in its very next line."""
        self._stream.write(pickle.dumps(message))
        self._stream.flush()

    def close(self, wait: float = 0) -> None:
        with self._changed:
            self._waiting.append(_Unsent(None))
            self._changed.notify_all()
        self._thread.join(wait)

    def _write(self) -> None:
        with contextlib.suppress(OSError), self._stream:  # the reader's exit is reported elsewhere
            while data := self._next():
                self._stream.write(data)
                self._stream.flush()
        with self._changed:
            self._broken = True
            self._changed.notify_all()

    def _next(self) -> bytes | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            self._changed.notify_all()
            return self._waiting.popleft().data


def receive(stream: IO[bytes]) -> Iterator[Any]:
    """Messages until the other side goes away. Both ends are ours: no file is ever unpickled."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def connect_to_parent(capacity: int = 32) -> tuple[IO[bytes], Outbox]:
    """In a child: take the pipes for ourselves, so that a stray print() or input() cannot."""
    incoming = os.fdopen(os.dup(STDIN), "rb")
    outgoing = os.fdopen(os.dup(STDOUT), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, STDIN)  # input() now reads nothing
    os.dup2(STDERR, STDOUT)  # and print() writes to stderr
    return incoming, Outbox(outgoing, capacity)


class Child:
    """One of our modules, as a process. It exits when its pipe from us closes, however we die."""

    def __init__(
        self,
        module: str,
        deliver: Callable[["Child", Any], None],
        echo: Callable[[str], None],
        **variables: str,
    ) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **child_options(**variables),
        )
        assert self.process.stdin
        self.outbox = Outbox(self.process.stdin)
        self.log: deque[str] = deque(maxlen=100)
        self._logger = threading.Thread(target=self._keep_log, args=(echo,), daemon=True)
        self._reader = threading.Thread(target=self._read, args=(deliver,), daemon=True)
        self._logger.start()
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._reader.is_alive()

    def _keep_log(self, echo: Callable[[str], None]) -> None:
        assert self.process.stderr
        with self.process.stderr as stream:
            while line := stream.readline(2000):
                text = line.decode(errors="replace").rstrip()
                if text:
                    self.log.append(label(text, 200))
                    echo(text)

    def _read(self, deliver: Callable[["Child", Any], None]) -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            for message in receive(stream):
                deliver(self, message)
        status = self.process.wait()
        self._logger.join(1)
        deliver(self, Exited(self._how_it_ended(status)))

    def _how_it_ended(self, status: int) -> str:
        if status < 0:
            return f"was killed by signal {-status}"
        if status > 0 and self.log:
            return f"exited with status {status}: {self.log[-1]}"
        return f"exited with status {status}"

    def wait(self, seconds: float) -> bool:
        """Returns whether it has exited, and all that it said has been delivered."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
            self._reader.join(2)  # not for ever: a process that it forked may hold the pipe
        return self.process.returncode is not None

    def close(self) -> None:
        self.outbox.close()

    def interrupt(self) -> None:
        """As Ctrl-C would. Windows has no way to send that to a child with a console of its own."""
        if sys.platform != "win32":
            self.process.send_signal(signal.SIGINT)

    def kill(self) -> None:
        self.close()
        self.process.kill()
