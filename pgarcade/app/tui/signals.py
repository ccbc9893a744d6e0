"""Ending the app on a signal, even if its terminal has closed or has stopped reading.

Textual's event loop then blocks in a write, so nothing here may wait for that loop.
"""

import contextlib
import os
import threading
from collections.abc import Iterator

from pgarcade.app.tui.app import Arcade
from pgarcade.errors import INTERRUPTED
from pgarcade.interrupts import handled_by

RESTORING_SECONDS = 5  # for Textual to put the terminal back, once the runs are saved


@contextlib.contextmanager
def lifeline(app: Arcade) -> Iterator[None]:
    """While the app runs inside this, a signal saves the runs and ends the process."""
    ended = threading.Event()

    def end() -> None:
        app.interrupted = True  # its next tick exits, if there is one
        app.hub.close()
        if not ended.wait(RESTORING_SECONDS):
            os._exit(INTERRUPTED)

    def on_signal(*_: object) -> None:
        threading.Thread(target=end, daemon=True).start()

    try:
        with handled_by(on_signal):
            yield
    finally:
        ended.set()
