"""How long a person waits for the real app, from a key to its answer in the terminal.

It needs a display. With --beside, another checkout takes its turn at each measure.
"""

import contextlib
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
ROWS_AND_COLUMNS = (30, 100)
TRIES = 9
PATIENCE_SECONDS = 600
SETTLING_SECONDS = 0.6
WINDOW_SECONDS = 3  # for the window to open, and draw its first pictures
RIGHT_ARROW = b"\x1b[C"
PLAYING = b"Average score"
INSPECTING = b"The working"


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def seconds_until(self, text: bytes, after_key: bytes = b"") -> float:
        began = time.perf_counter()
        os.write(self._descriptor, after_key)
        written = b""
        while text not in written:
            if time.perf_counter() > began + PATIENCE_SECONDS:
                raise TimeoutError(f"{text!r} never showed.")
            written += self._read()
        return time.perf_counter() - began

    def settle(self, seconds: float = SETTLING_SECONDS, after_key: bytes = b"") -> None:
        os.write(self._descriptor, after_key)
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self._read()

    def _read(self) -> bytes:
        is_ready, _, _ = select.select([self._descriptor], [], [], 0.01)
        return os.read(self._descriptor, 2**16) if is_ready else b""


@contextlib.contextmanager
def python(checkout: Path, *arguments: str) -> Iterator[Terminal]:
    """In a terminal and a folder of its own."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, ROWS_AND_COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        child = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(checkout), "PGARCADE_HOME": folder},
        )
        os.close(theirs)
        yield Terminal(ours)
        child.kill()
        child.wait()
        os.close(ours)
        time.sleep(1)  # its own children end, and free the cores


def import_torch(checkout: Path) -> Iterator[float]:
    for _ in range(TRIES):
        with python(checkout, "-c", "import torch; print('imported')") as terminal:
            yield terminal.seconds_until(b"imported")


def picker(checkout: Path) -> Iterator[float]:
    for _ in range(TRIES):
        with python(checkout, "-m", "pgarcade") as terminal:
            yield terminal.seconds_until(b"breakout")


def inspector(checkout: Path) -> Iterator[float]:
    """From Space, while Catch trains at top pace."""
    with python(checkout, "-m", "pgarcade", "watch", "catch", "--pace", "max") as terminal:
        terminal.seconds_until(PLAYING)
        terminal.settle(WINDOW_SECONDS)
        for _ in range(TRIES):
            yield terminal.seconds_until(INSPECTING, after_key=b" ")
            terminal.settle()
            terminal.settle(after_key=b" ")


def truth(checkout: Path) -> Iterator[float]:
    """From d, on a new milestone of Catch each time."""
    with python(checkout, "-m", "pgarcade", "replay", "catch", "--milestone", "1") as terminal:
        terminal.seconds_until(PLAYING)
        terminal.settle(WINDOW_SECONDS)
        for _ in range(TRIES):
            terminal.settle(after_key=b" ")
            yield terminal.seconds_until(b"true Q", after_key=b"d")
            terminal.settle(after_key=b"d ")
            terminal.settle(after_key=RIGHT_ARROW)


def export(checkout: Path) -> Iterator[float]:
    with python(checkout, "-m", "pgarcade", "talk", "--export", "talk.html") as terminal:
        yield terminal.seconds_until(b"Wrote")


WAITS: dict[str, Callable[[Path], Iterator[float]]] = {
    "torch": import_torch,
    "picker": picker,
    "inspector": inspector,
    "truth": truth,
    "export": export,
}


@click.command(help=__doc__)
@click.argument("waits", nargs=-1, type=click.Choice(list(WAITS)))
@click.option("--beside", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(waits: tuple[str, ...], beside: Path | None) -> None:
    for name in waits or WAITS:
        ours = statistics.median(WAITS[name](ROOT))
        line = f"{name}: {ours:.3f} s"
        if beside:
            theirs = statistics.median(WAITS[name](beside))
            line += f", which is {ours / theirs:.2f} of {theirs:.3f} s"
        print(line, flush=True)


if __name__ == "__main__":
    main()
