"""The real window, which also logs when it painted every 30th frame."""

import itertools
import sys
import time

from pgarcade.app.window.__main__ import main
from pgarcade.app.window.live import Window

paint, frames = Window.paint, itertools.count()


def counted(self: Window) -> None:
    paint(self)
    if (frame := next(frames)) % 30 == 0:
        print(frame, time.monotonic(), file=sys.stderr)


if __name__ == "__main__":
    Window.paint = counted
    main()
