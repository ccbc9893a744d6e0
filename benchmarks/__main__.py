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
    "turns",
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
    failed = []
    for part in parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        ended = subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=False)
        if ended.returncode:
            failed.append(part)
    if failed:
        raise click.ClickException(f"These parts failed: {', '.join(failed)}.")


main()
