"""Take commands, and between them train whichever run is furthest behind."""

import _thread
import contextlib
import os
import queue
import signal
import threading
import time
import traceback
from functools import partial
from typing import IO, Any

from pgarcade.app.worker import hosted
from pgarcade.data import messages as m
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Source
from pgarcade.errors import PgarcadeError
from pgarcade.learn.plan import plan
from pgarcade.learn.resume import snapshot
from pgarcade.learn.trainer import Trainer
from pgarcade.processes import Outbox, receive
from pgarcade.runs import training
from pgarcade.runs.store.opening import open_run

ANSWER = object()  # in place of a command: do a little more towards an answer
BACKLOG = 4  # with more messages than this unsent, the grid's pictures are left out


class Worker:
    def __init__(self, incoming: IO[bytes], outbox: Outbox) -> None:
        self._outbox = outbox
        # Not a SimpleQueue, whose get() waits for ever if a signal holds it past its timeout.
        self._commands: queue.Queue[tuple[int, object]] = queue.Queue()
        self._hosted: dict[int, hosted.HostedRun] = {}
        self._busy: hosted.HostedRun | None = None
        self._opening = self._closing = False
        self._incoming = incoming

    def _listen(self) -> None:
        for command in receive(self._incoming):
            self._commands.put(command)
        # The app has gone: the same as Ctrl-C, repeated in case outside code swallows it.
        deadline = time.monotonic() + m.SAVING_SECONDS
        while time.monotonic() < deadline:
            if not self._closing:
                _interrupt_main_thread()
            time.sleep(0.5)
        os._exit(1)

    def _emit(self, number: int, event: object) -> None:
        if isinstance(event, m.Played) and event.segment and len(self._outbox) > BACKLOG:
            event.segment.crowd = None
        self._outbox.send((number, event))

    def _interruptible(self) -> bool:
        busy = bool(self._busy and self._busy.interruptible)
        return (self._opening or busy) and not self._closing

    def serve(self) -> None:
        with training.stop_requests(self._interruptible) as stop:
            threading.Thread(target=self._listen, daemon=True).start()
            with contextlib.suppress(KeyboardInterrupt):
                while not stop.is_set():
                    self._work()
            self._busy, self._opening, self._closing = None, False, True
            while not self._commands.empty():
                number, command = self._commands.get()
                if isinstance(command, m.Save | m.Change):  # the person was promised these
                    self._attempt(number, command)
            for number in list(self._hosted):
                self._attempt(number, m.Close())

    def _work(self) -> None:
        due = [(r.behind, number) for number, r in self._hosted.items() if r.behind is not None]
        asked = [number for number, run in self._hosted.items() if run.answering]
        try:
            self._attempt(*self._commands.get(block=not (due or asked), timeout=0.25))
        except queue.Empty:
            for number in asked:
                self._attempt(number, ANSWER)
            if due:
                self._attempt(min(due)[1], None)

    def _attempt(self, number: int, command: object) -> None:
        """Carry out a command, or with None train one batch. No error ends the worker."""
        opening = isinstance(command, m.Train | m.Load)
        try:
            self._carry_out(number, command)
        except PgarcadeError as error:
            if opening or isinstance(command, m.Take):
                self._emit(number, m.Failed(str(error), exit_status=error.exit_status))
            elif isinstance(command, m.Close):
                self._emit(number, m.Closed(str(error), failed=True))
            else:
                self._emit(number, m.Notice(str(error), warning=True))
        except Exception as error:
            traceback.print_exc()
            if run := self._hosted.get(number):
                run.allowed = 0
            self._emit(number, m.Failed(f"The trainer failed: {type(error).__name__}: {error}"))
        finally:
            self._busy, self._opening = None, False

    def _carry_out(self, number: int, command: object) -> None:
        emit = partial(self._emit, number)
        self._opening = isinstance(command, m.Train | m.Load)
        if isinstance(command, m.Train):
            self._hosted[number] = hosted.HostedTraining(command, emit)
        elif isinstance(command, m.Load):
            if (saved := self._saved(command.source)).info.is_text:
                self._hosted[number] = hosted.HostedAnswers(saved, emit)
            else:
                self._hosted[number] = hosted.HostedReplay(saved, command.by_hand, emit)
        elif isinstance(command, m.Close):
            closing = self._hosted.pop(number, None)
            emit(m.Closed(closing.close() if closing else ""))
        elif run := self._hosted.get(number):
            self._busy = run
            if command is ANSWER:
                run.answer_more()
            else:
                run.advance() if command is None else run.handle(command)

    def _saved(self, source: Source | dict[str, Any] | int) -> Snapshot:
        if isinstance(source, int):
            return self._hosted[source].snapshot()
        if isinstance(source, Source):
            return open_run(source)
        with contextlib.closing(Trainer(*plan(source))) as untrained:
            return snapshot(untrained)


def _interrupt_main_thread() -> None:
    if hasattr(signal, "pthread_kill"):  # a real signal also wakes a call that is asleep
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()
