"""Calling code that we did not write, and that may raise, exit or never return."""

import contextlib
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pgarcade.envs.outside.video_driver import skip_absent_wayland
from pgarcade.errors import PgarcadeError, RunError
from pgarcade.text import label
from pgarcade.time_limit import Overdue, SideThread, no_answer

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
    """Runs an environment's calls on a SideThread, and puts their failures into words."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout = label(name, 100), timeout
        self._side = SideThread()
        self._doing = ""
        self.busy = False  # still true after a call that was given up on
        skip_absent_wayland()

    def doing(self, what: str, patience: float = 1) -> None:
        """Name what comes next, for any error, and start its clock."""
        self._doing = what
        self._side.deadline = time.monotonic() + patience * self._timeout

    def call(self, function: Callable[[], T]) -> T:
        self.doing(self._doing)
        self.busy = True
        try:
            result, error = self._side.call(_off_screen()(function) if ON_A_MAC else function)
        except Overdue:
            problem = f"{self._name} hung in {self._doing}"
            raise RunError(f"{problem}: {no_answer(self._timeout)}") from None
        self.busy = False
        if isinstance(error, PgarcadeError):
            raise error
        if error is not None:
            raise RunError(f"{self._name} failed in {self._doing}: {blame(error)}") from error
        return result

    def close(self) -> None:
        self._side.close()
