"""Handling Ctrl-C, Ctrl-Break, SIGTERM and a closed terminal, all in the same way."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType

from pgarcade.errors import INTERRUPTED
from pgarcade.windows_console import closing_as_ctrl_c

Handler = Callable[[int, FrameType | None], object]
SIGNAL_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # no system has all four


def _install(handler: Handler) -> dict[int, Handler | int | None]:
    """Returns the handlers that it replaced. Python lets only the main thread set any."""
    replaced: dict[int, Handler | int | None] = {}
    if threading.current_thread() is not threading.main_thread():
        return replaced
    for name in SIGNAL_NAMES:
        if not hasattr(signal, name):
            continue
        number = getattr(signal, name)
        # An ignored signal stays ignored: nohup ignores SIGHUP so that a run outlives its terminal.
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            replaced[number] = signal.signal(number, handler)
    return replaced


@contextlib.contextmanager
def handled_by(handler: Handler) -> Iterator[None]:
    """Within this block, every kind of interrupt calls the handler."""
    replaced = _install(handler)
    if not replaced:  # this is not the main thread
        yield
        return
    try:
        with closing_as_ctrl_c():
            yield
    finally:
        for number, previous in replaced.items():
            signal.signal(number, previous)


def end_quietly_if_a_command() -> None:
    """Spare the command line a traceback. A program that imports pgarcade keeps its handlers."""
    if _is_the_command():
        _install(_end_command)


def _is_the_command() -> bool:
    if not sys.argv:
        return False
    program = sys.argv[0]
    if program == "-m":  # Python is still importing the package that `python -m` named
        package = sys.orig_argv[-len(sys.argv)]
        return package == "pgarcade"
    return Path(program).name in ("pgarcade", "pgarcade.exe")


def _end_command(_: int, frame: FrameType | None) -> None:
    modules = {each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame)}
    is_importing = "importlib._bootstrap" in modules
    # An import would turn the exception into another, and has nothing to tidy up.
    if is_importing or "pgarcade.cli" not in modules:
        os._exit(INTERRUPTED)
    raise KeyboardInterrupt
