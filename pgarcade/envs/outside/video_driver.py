"""Which of SDL's video drivers an environment may start when it draws."""

import os
import sys
from pathlib import Path

VARIABLE = "SDL_VIDEODRIVER"
ALL_BUT_WAYLAND = "x11,kmsdrm,offscreen"  # in the order that SDL tries them


def skip_absent_wayland() -> None:
    """SDL tries each driver in turn, and Wayland's prints an error if there is nowhere to look.

    putenv leaves os.environ as it is, and the window's process gets its variables from there.
    """
    if sys.platform != "linux" or os.environ.get(VARIABLE):
        return
    places = [os.environ.get(name, "") for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")]
    if not any(Path(place).is_absolute() for place in places):
        os.putenv(VARIABLE, ALL_BUT_WAYLAND)
