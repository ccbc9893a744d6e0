"""Time to save when a console is closed on Windows, which has no signal like SIGHUP for that."""

import contextlib
import ctypes
import signal
import sys
import threading
from collections.abc import Iterator

LAST_EVENTS = (2, 5, 6)  # the console is closed; the person logs off; the machine shuts down


@contextlib.contextmanager
def closing_as_ctrl_c() -> Iterator[None]:
    """Windows ends the process once a handler returns, so ours waits for the end of this block.

    Windows waits for about five seconds at most.
    """
    if sys.platform != "win32":
        yield
        return
    finished = threading.Event()

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)
    def on_event(event: int) -> bool:  # on a thread that Windows starts
        if event not in LAST_EVENTS:
            return False  # Ctrl-C and Ctrl-Break go on to become signals
        signal.raise_signal(signal.SIGINT)
        finished.wait()
        return True

    set_handler = ctypes.windll.kernel32.SetConsoleCtrlHandler
    set_handler(on_event, True)
    try:
        yield
    finally:
        finished.set()  # first, since a handler cannot be removed while it runs
        set_handler(on_event, False)
