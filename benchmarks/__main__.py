"""Every benchmark in turn, or those named. It needs a terminal, a display and an idle machine."""

import subprocess
import sys

import click

PARTS = (
    "learning",
    "seeds",
    "maze",
    "speed",
    "pong",
    "cores",
    "language",
    "capitals",
    "audit",
    "watched",
    "waits",
    "claims",
    "stand",
)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=False)


main()
