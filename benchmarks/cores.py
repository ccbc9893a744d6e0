"""Seconds by the clock for jobs that people wait on: on one core, on two, and at a release.

Each runs in a fresh process, so start-up counts, but for Atari, whose clock starts with training.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
RELEASE = "5740700"
ATARI = ["-m", "pgarcade", "train", "ALE/Pong-v5", "--steps", "20000", "--json"]
RELEASED_ATARI = "--picture-size 42 --conv 16:4:2,32:4:2 --hidden 128 --rollout 64 --no-motion"
JOBS = {
    "Atari, 20k steps, by default": ATARI,
    "The same, with the release's network": [*ATARI, *RELEASED_ATARI.split()],
    "Exercise 1": [str(ROOT / "examples" / "1_reward_to_go.py")],
    "`export atari-pong x.html`": ["-m", "pgarcade", "export", "atari-pong", "x.html"],
}


def seconds(arguments: list[str], source: Path, cores: int) -> float:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        printed = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(source), "PGARCADE_HOME": folder},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            capture_output=True,
            check=True,
        ).stdout
    return json.loads(printed)["seconds"] if "--json" in arguments else time.monotonic() - began


@click.command(help=__doc__)
@click.argument("only", default="")
def main(only: str) -> None:
    print(f"| Job | One core | Two cores | {RELEASE}, two cores | Sooner than that |")
    with tempfile.TemporaryDirectory() as released:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True).stdout
        subprocess.run(["tar", "x", "-C", released], input=archive, check=True)
        for name, job in JOBS.items():
            if only in name:
                one, two = (seconds(job, ROOT, cores) for cores in (1, 2))
                old = seconds(job, Path(released), 2)
                print(
                    f"| {name} | {one:.1f} | {two:.1f} | {old:.1f} | {old / two:.1f}× |", flush=True
                )


if __name__ == "__main__":
    main()
