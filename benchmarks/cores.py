"""Seconds by the clock for jobs that people wait on: on one core, and on two.

Each runs in a fresh process, so start-up counts.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
JOBS = {
    "Exercise 1": [str(ROOT / "examples" / "1_reward_to_go.py")],
    "`export atari-pong x.html`": ["-m", "pgarcade", "export", "atari-pong", "x.html"],
}


def seconds(arguments: list[str], cores: int) -> float:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT), "PGARCADE_HOME": folder},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            capture_output=True,
            check=True,
        )
    return time.monotonic() - began


@click.command(help=__doc__)
@click.argument("only", default="")
def main(only: str) -> None:
    print("| Job | One core | Two cores |")
    for name, job in JOBS.items():
        if only in name:
            print(f"| {name} | {seconds(job, 1):.1f} | {seconds(job, 2):.1f} |", flush=True)


if __name__ == "__main__":
    main()
