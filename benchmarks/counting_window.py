"""The real window, which also logs when it painted every 30th frame."""

import itertools
import sys
import time

from pgarcade.window import __main__ as window

paint, frames = window.Window.paint, itertools.count()


def counted(self: window.Window) -> None:
    paint(self)
    if (frame := next(frames)) % 30 == 0:
        print(frame, time.monotonic(), file=sys.stderr)


if __name__ == "__main__":
    window.Window.paint = counted
    window.main()
