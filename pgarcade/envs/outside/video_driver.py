"""Which of SDL's video drivers an environment may start when it draws.

This file uses putenv, which leaves os.environ as it is. The window's process gets its variables
from os.environ, and so still has the real driver.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

VARIABLE = "SDL_VIDEODRIVER"
ALL_BUT_WAYLAND = "x11,kmsdrm,offscreen"  # in the order that SDL tries them


def skip_absent_wayland() -> None:
    """SDL tries each driver in turn, and Wayland's prints an error if there is nowhere to look."""
    if sys.platform != "linux" or os.environ.get(VARIABLE):
        return
    places = [os.environ.get(name, "") for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")]
    if not any(Path(place).is_absolute() for place in places):
        os.putenv(VARIABLE, ALL_BUT_WAYLAND)


@contextlib.contextmanager
def off_screen() -> Iterator[None]:
    """macOS aborts a process that starts SDL's real video driver on any thread but the main one."""
    os.putenv(VARIABLE, "dummy")
    try:
        yield
    finally:
        if VARIABLE in os.environ:
            os.putenv(VARIABLE, os.environ[VARIABLE])
        else:
            os.unsetenv(VARIABLE)
