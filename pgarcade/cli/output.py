"""What reaches the terminal, and what is kept from it."""

import codecs
import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.text import plain

if TYPE_CHECKING:
    from rich.progress import Progress

    from pgarcade.tui.app import Opener


def say(text: str, file: TextIO | None = None) -> None:
    with contextlib.suppress(OSError):  # the terminal may have closed
        print(plain(text), file=file or sys.stderr, flush=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> None:
    """The first row holds the headings. `right` lists the columns to align that way."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(widths[i]) if i in right else cell.ljust(widths[i])
            for i, cell in enumerate(row)
        )
        say("  ".join(cells).rstrip(), sys.stdout)


def on_a_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def need_terminal() -> None:
    if not on_a_terminal():
        raise UsageError("This needs a terminal. To train without one, use: pgarcade train catch")


def open_app(first: "Opener | None", flags: Mapping[str, Any]) -> None:
    need_terminal()
    from pgarcade.tui.app import Arcade

    app = Arcade(first, not flags.get("no_window"), flags["light"])
    try:
        app.run()
    finally:
        app.hub.close()
        for text in app.hub.farewells[-1:]:
            say(text)
    if isinstance(app.return_value, PgarcadeError):
        raise app.return_value
    if app.return_code:
        sys.exit(app.return_code)


class Quarantine:
    """Holds all that outside code prints, and passes it on to stderr as plain text."""

    def __init__(self, terminal: TextIO, caught: Any) -> None:
        self.terminal, self._caught = terminal, caught
        self.show: Callable[[str], None] = lambda text: say(text, terminal)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def relay(self) -> None:
        sys.stdout.flush()
        self._caught.seek(0)
        while chunk := self._caught.read(2**16):
            self.show(plain(self._decode(chunk)).removesuffix("\n"))
        self._caught.seek(0)
        self._caught.truncate()


@contextlib.contextmanager
def quarantine() -> Iterator[Quarantine]:
    """It works on the descriptors, because an emulator written in C prints too."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with (
        tempfile.TemporaryFile("a+b", buffering=0) as caught,
        open(
            saved[2], "w", encoding=sys.stderr.encoding, errors="replace", closefd=False
        ) as terminal,
    ):
        held = Quarantine(terminal, caught)
        sys.stdout.flush()
        for descriptor in saved:
            os.dup2(caught.fileno(), descriptor)
        try:
            yield held
        finally:
            sys.stderr.flush()
            held.relay()
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)


@contextlib.contextmanager
def progress_bar(held: Quarantine) -> Iterator["Progress"]:
    from rich import progress
    from rich.console import Console

    console = Console(file=held.terminal, markup=False, highlight=False, emoji=False)
    bar = progress.Progress(
        progress.BarColumn(24),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not held.terminal.isatty(),
        redirect_stdout=False,
        redirect_stderr=False,
        refresh_per_second=5,
    )
    plainly = held.show
    bar.start()
    if not bar.disable:
        held.show = lambda text: _above(console.print, text)
    try:
        yield bar
    finally:
        held.show = plainly
        with contextlib.suppress(OSError):
            bar.stop()


def _above(print_line: Callable[[str], None], text: str) -> None:
    with contextlib.suppress(OSError):
        print_line(plain(text))
