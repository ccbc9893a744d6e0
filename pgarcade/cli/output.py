"""What reaches the terminal, and what is kept from it."""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from pgarcade import waiting
from pgarcade.errors import PgarcadeError, RunError, UsageError
from pgarcade.text import in_columns, plain

if TYPE_CHECKING:
    from rich.progress import Progress

    from pgarcade.app.tui.app import Opener
    from pgarcade.data.messages import Closed


def say(text: str, file: TextIO | None = None) -> None:
    """A result on stdout must arrive. A remark need not: the terminal may have closed."""
    stream = file or sys.stderr
    if "utf" not in (getattr(stream, "encoding", None) or "utf").lower():
        text = text.replace("−", "-")  # a pipe on Windows has no −, and a score needs its sign
    try:
        print(plain(text), file=stream, flush=True)
    except OSError:
        if file is sys.stdout:
            raise


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False), flush=True)


def print_table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> None:
    for line in in_columns(rows, right):
        say(line, sys.stdout)


def on_a_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def open_app(first: "Opener | None", flags: Mapping[str, Any]) -> None:
    if not on_a_terminal():
        raise UsageError("This needs a terminal. To train without one, use: pgarcade train catch")
    from pgarcade.app.tui.app import Arcade
    from pgarcade.app.tui.signals import lifeline

    app = Arcade(first, not flags.get("no_window"), flags["light"])
    try:
        with lifeline(app):
            app.run()
    finally:
        app.hub.close(say)
    report_saves(app.hub.farewells)
    if isinstance(app.return_value, PgarcadeError):
        raise app.return_value
    if app.return_code:
        sys.exit(app.return_code)


def report_saves(farewells: "list[Closed]") -> None:
    """Say where the last run is kept, and fail if any run's last save did."""
    if farewells and not farewells[-1].failed:
        say(farewells[-1].text)
    if failures := [each.text for each in farewells if each.failed]:
        earlier = [str(error)] if isinstance(error := sys.exception(), PgarcadeError) else []
        raise RunError("\n".join(earlier + failures))


@contextlib.contextmanager
def quarantine() -> Iterator[None]:
    """Hold all that outside code prints, and pass it on to stderr as plain text.

    It works on the descriptors, because an emulator written in C prints too. Python's streams are
    replaced as well: on Windows they can write only to a console.
    """
    streams = sys.stdout, sys.stderr
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as caught:
        for descriptor in saved:
            os.dup2(caught.fileno(), descriptor)
        # Never closed, since a logger that is made meanwhile will keep them.
        sys.stdout, sys.stderr = stand_ins = [
            os.fdopen(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
            for descriptor in saved
        ]
        waiting.screen = os.fdopen(saved[2], "w", encoding="utf-8", closefd=False)
        try:
            yield
        finally:
            waiting.screen = None
            for stream in (*stand_ins, *streams):
                with contextlib.suppress(OSError, ValueError):  # outside code may have closed it
                    stream.flush()
            sys.stdout, sys.stderr = streams
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)
            caught.seek(0)
            while line := caught.readline(2**16):
                say(line.removesuffix("\n"))


@contextlib.contextmanager
def progress_bar() -> Iterator["Progress"]:
    """On stderr, if that is a terminal. What is said meanwhile appears above it."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(24),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, highlight=False, emoji=False),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
        refresh_per_second=5,
    )
    bar.start()
    try:
        yield bar
    finally:
        with contextlib.suppress(OSError):
            bar.stop()
