"""Ctrl-C, Ctrl-Break, SIGTERM and a closed terminal, which all mean the same."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from pgarcade.errors import INTERRUPTED
from pgarcade.windows_console import closing_as_ctrl_c

Handler = Callable[[int, FrameType | None], None]


def _handle(handler: Handler) -> dict[int, Any]:
    """Returns the handlers that it replaced. Python lets only the main thread set any."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    return {
        number: signal.signal(number, handler)
        for number in (getattr(signal, name) for name in names if hasattr(signal, name))
        # nohup ignores SIGHUP so that a run outlives its terminal.
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    }


@contextlib.contextmanager
def handled_by(handler: Handler) -> Iterator[None]:
    before = _handle(handler)
    try:
        with closing_as_ctrl_c() if before else contextlib.nullcontext():
            yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def end_quietly_if_a_command() -> None:
    """A program that imports pgarcade keeps its own handlers."""
    as_module = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == "pgarcade"
    if as_module or Path("".join(sys.argv[:1])).name in ("pgarcade", "pgarcade.exe"):
        _handle(_end_command)


def _end_command(_: int, frame: FrameType | None) -> None:
    modules = {each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame)}
    # An import would turn the exception into another, and has nothing to tidy up.
    if "importlib._bootstrap" in modules or "pgarcade.cli" not in modules:
        os._exit(INTERRUPTED)
    raise KeyboardInterrupt
