"""Giving up on a call to code that we did not write, and that may never return."""

import ctypes
import math
import queue
import signal
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TypeVar

POLL_SECONDS = 0.1
TIDYING_SECONDS = 0.5  # for an interrupted function's `finally`, before it is interrupted again
HAS_ALARM = hasattr(signal, "setitimer")  # Windows has none
DEBUGGERS = ("bdb", "pydevd", "_pydevd_bundle")  # under pdb and Jupyter; PyCharm and VS Code
T = TypeVar("T")


class Overdue(BaseException):
    """A call ran out of time. It is no Exception, so that `except Exception` lets it pass."""

    def __init__(self, frame: FrameType | None) -> None:
        super().__init__()
        self.stack = traceback.extract_stack(frame) if frame else []  # where the call had got to


def no_answer(seconds: float) -> str:
    return f"no answer for {seconds:g} s. If it is only slow, raise --step-timeout."


def _is_in_a_debugger(frame: FrameType | None) -> bool:
    if frame is None:
        return False
    for caller, _ in traceback.walk_stack(frame):
        module = str(caller.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package in DEBUGGERS:
            return True
    return False


class SideThread:
    """Runs calls on one thread of its own, so that the caller can walk away from a hung one."""

    def __init__(self) -> None:
        self.deadline = math.inf  # by time.monotonic(). A call may move it as it goes
        self._calls: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        # A SimpleQueue would miss its timeout after a slow signal handler.
        self._results: queue.Queue[tuple[Any, BaseException | None]] = queue.Queue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], T]) -> tuple[T, BaseException | None]:
        """Returns the function's result and its error. Raises Overdue past the deadline."""
        self._calls.put(function)
        while True:
            try:
                return self._results.get(timeout=POLL_SECONDS)
            except queue.Empty:
                self._check_deadline()

    def _check_deadline(self) -> None:
        if time.monotonic() <= self.deadline:
            return
        # Despite its underscore, this function is in Python's documentation.
        frame = sys._current_frames().get(self._thread.ident or 0)  # noqa: SLF001
        if not _is_in_a_debugger(frame):
            raise Overdue(frame) from None
        self.deadline = math.inf

    def _serve(self) -> None:
        while function := self._calls.get():
            try:
                self._results.put((function(), None))
            except BaseException as error:  # sys.exit() is the function's failure too
                self._results.put((None, error))

    def stop_call(self) -> None:
        """End the call under way at its next line, or an endless loop would keep a core busy."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))

    def close(self) -> None:
        self._calls.put(None)


class TimeLimit:
    """Calls a function in place where an alarm can interrupt it, and elsewhere on a SideThread.

    In place is better. Many rewards set an alarm of their own, which only the main thread may do,
    and a runaway regular expression lets no other thread run.
    """

    def __init__(self) -> None:
        self._side: SideThread | None = None

    def call(self, function: Callable[[], T], seconds: float) -> T:
        """Raises Overdue once the seconds are up, unless a debugger has stopped the function."""
        if not HAS_ALARM or threading.current_thread() is not threading.main_thread():
            return self._call_aside(function, seconds)
        if seconds == math.inf:
            return function()
        return _Alarm(seconds).call(function)

    def _call_aside(self, function: Callable[[], T], seconds: float) -> T:
        if not self._side:
            self._side = SideThread()
            weakref.finalize(self, self._side.close)
        side = self._side
        side.deadline = time.monotonic() + seconds
        try:
            result, error = side.call(function)
        except BaseException:  # Ctrl-C too
            self._side = None
            side.stop_call()
            side.close()
            raise
        if error:
            raise error
        return result


class _Alarm:
    """Interrupts one call on the main thread, and leaves any alarm of the caller's as it was."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._began = time.monotonic()
        self._their_handler = signal.getsignal(signal.SIGALRM)
        self._overdue: Overdue | None = None
        self._interrupted: list[FrameType] = []

    def call(self, function: Callable[[], T]) -> T:
        their_tracer = sys.gettrace()
        signal.signal(signal.SIGALRM, self._ring)
        delay, interval = signal.setitimer(signal.ITIMER_REAL, self._seconds, TIDYING_SECONDS)
        try:
            return self._run(function)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            if signal.getsignal(signal.SIGALRM) == self._ring:  # unless the function left its own
                signal.signal(signal.SIGALRM, self._their_handler or signal.SIG_DFL)
            if self._overdue:
                sys.settrace(their_tracer)
            if delay:
                remaining = max(delay - self._elapsed(), 1e-6)  # 0 would cancel their alarm
                signal.setitimer(signal.ITIMER_REAL, remaining, interval)

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _run(self, function: Callable[[], T]) -> T:
        result = function()
        if self._overdue:  # what it returns from an `except` is no answer
            raise self._overdue
        return result

    def _ring(self, number: int, frame: FrameType | None) -> None:
        if self._elapsed() < self._seconds:  # the function set this alarm itself
            if callable(self._their_handler):
                self._their_handler(number, frame)
        elif _is_in_a_debugger(frame):
            signal.setitimer(signal.ITIMER_REAL, 0)
        else:
            self._interrupt(frame)

    def _interrupt(self, frame: FrameType | None) -> None:
        inside = _frames_under(_Alarm._run.__code__, frame)
        if not inside:  # the function has just returned
            return
        if self._overdue is None:
            self._overdue = Overdue(frame)
        # A frame that outlived the last ring has a bare `except`. Raise from inside it too.
        for survivor in set(inside) & set(self._interrupted):
            _raise_at_next_line(self._overdue, survivor)
        self._interrupted = inside
        raise self._overdue


def _frames_under(caller: CodeType, innermost: FrameType | None) -> list[FrameType]:
    """The frames that were called from that code, if it is running."""
    frames: list[FrameType] = []
    for frame, _ in traceback.walk_stack(innermost):
        if frame.f_code is caller:
            return frames
        frames.append(frame)
    return []


def _raise_at_next_line(error: BaseException, frame: FrameType) -> None:
    def trace(_: FrameType, event: str, argument: object) -> Callable[..., Any]:
        if event == "line":
            raise error
        return trace

    frame.f_trace = trace
    sys.settrace(lambda *_: None)  # a frame is traced only while its thread is
