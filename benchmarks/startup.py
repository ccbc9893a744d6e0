"""How soon the picker is on screen, against how long `import torch` takes."""

import os
import pty
import statistics
import subprocess
import sys
import time

import click


def seconds_until(text: bytes, *arguments: str) -> float:
    """Run Python in a terminal of its own, until it writes `text`."""
    ours, theirs = pty.openpty()
    command, began, written = [sys.executable, *arguments], time.perf_counter(), b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        while text not in written:
            written += os.read(ours, 2**16)
        seconds = time.perf_counter() - began
        child.kill()
    os.close(ours)
    return seconds


@click.command(help=__doc__)
@click.option("--runs", default=9)
def main(runs: int) -> None:
    pairs = [
        (
            seconds_until(b"breakout", "-m", "pgarcade"),
            seconds_until(b"imported", "-c", "import torch; print('imported')"),
        )
        for _ in range(runs)
    ]
    picker, torch = map(statistics.median, zip(*pairs, strict=True))
    print(f"picker {picker:.2f} s, import torch {torch:.2f} s: {torch / picker:.1f}× sooner")


if __name__ == "__main__":
    main()
