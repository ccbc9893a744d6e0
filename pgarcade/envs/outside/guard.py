"""Calling code that we did not write, and that may raise, exit or never return."""

import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from pgarcade.envs.outside.video_driver import off_screen, skip_absent_wayland
from pgarcade.errors import PgarcadeError, RunError
from pgarcade.text import label
from pgarcade.time_limit import Overdue, SideThread, no_answer

ON_A_MAC = sys.platform == "darwin"
STARTING_PATIENCE = 4  # an import or a constructor may take this many times a step's time limit
T = TypeVar("T")


class Doing(Protocol):
    """`Guard.doing`, or what stands for it in a child process."""

    def __call__(self, what: str, patience: float = 1) -> None: ...


def blame(error: BaseException) -> str:
    """The error, with the file and line that raised it, unless that file is pgarcade's own."""
    ours = Path(__file__).parents[2]
    frames = traceback.extract_tb(error.__traceback__)
    if not frames:
        return label(error, 400)
    innermost = frames[-1]
    file = Path(innermost.filename)
    if ours in file.parents:
        return label(error, 400)
    where = f"{file.name}, line {innermost.lineno}"
    return label(f"{type(error).__name__}: {label(error, 300)} ({where})", 400)


class Guard:
    """Runs an environment's calls on a SideThread, and puts their failures into words."""

    def __init__(self, name: str, timeout: float) -> None:
        self._name = label(name, 100)
        self._timeout = timeout
        self._side = SideThread()
        self._doing = ""
        self.busy = False  # still true after a call that was given up on
        skip_absent_wayland()

    def doing(self, what: str, patience: float = 1) -> None:
        """Name what comes next, for any error, and start its clock."""
        self._doing = what
        self._side.deadline = time.monotonic() + patience * self._timeout

    def call(self, function: Callable[[], T]) -> T:
        if ON_A_MAC:
            function = off_screen()(function)
        self.doing(self._doing)  # start the clock again
        self.busy = True
        try:
            result, error = self._side.call(function)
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
