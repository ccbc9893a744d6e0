"""Calling code that we did not write, and that may raise, exit or never return."""

import contextlib
import os
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pgarcade.errors import PgarcadeError, RunError
from pgarcade.text import label

POLL_SECONDS = 0.1
ON_A_MAC = sys.platform == "darwin"
T = TypeVar("T")


def blame(error: BaseException) -> str:
    """The error, with the innermost file and line that is not pgarcade's own."""
    ours = Path(__file__).parents[2]
    frames = traceback.extract_tb(error.__traceback__)
    if not frames or ours in Path(frames[-1].filename).parents:
        return label(error, 400)
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}"
    return label(f"{type(error).__name__}: {label(error, 300)} ({where})", 400)


@contextlib.contextmanager
def _off_screen() -> Iterator[None]:
    """macOS aborts a process that starts SDL's real video driver on any thread but the main one.

    putenv leaves os.environ as it is, and the window's process gets its variables from there.
    """
    name = "SDL_VIDEODRIVER"
    os.putenv(name, "dummy")
    try:
        yield
    finally:
        os.putenv(name, os.environ[name]) if name in os.environ else os.unsetenv(name)


class Guard:
    """Runs calls on one thread of its own, so that the caller can give up on a hung one."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout = label(name, 100), timeout
        self._calls: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        # A SimpleQueue would miss its timeout after a slow signal handler.
        self._results: queue.Queue[tuple[Any, BaseException | None]] = queue.Queue()
        self._doing, self._deadline = "", 0.0
        self.busy = False  # still true after a call that was given up on
        threading.Thread(target=self._serve, daemon=True).start()

    def doing(self, what: str, patience: float = 1) -> None:
        """Name what comes next, for any error, and start its clock."""
        self._doing, self._deadline = what, time.monotonic() + patience * self._timeout

    def call(self, function: Callable[[], T]) -> T:
        self.doing(self._doing)
        self.busy = True
        self._calls.put(function)
        while True:
            try:
                result, error = self._results.get(timeout=POLL_SECONDS)
                break
            except queue.Empty:
                if time.monotonic() > self._deadline:
                    raise RunError(
                        f"{self._name} hung in {self._doing}: no answer for {self._timeout:g} s. "
                        "If it is only slow, raise --step-timeout."
                    ) from None
        self.busy = False
        if isinstance(error, PgarcadeError):
            raise error
        if error is not None:
            raise RunError(f"{self._name} failed in {self._doing}: {blame(error)}") from error
        return result

    def _serve(self) -> None:
        while function := self._calls.get():
            try:
                with _off_screen() if ON_A_MAC else contextlib.nullcontext():
                    result = function()
                self._results.put((result, None))
            except BaseException as error:  # sys.exit() in an environment is its failure too
                self._results.put((None, error))

    def close(self) -> None:
        self._calls.put(None)
