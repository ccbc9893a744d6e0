"""Steps a second on one core and on two, from runs that take turns at their updates.

A shared machine's speed drifts within seconds, and turns this short give each run the same share
of that. With --beside, another checkout takes turns too.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
CORES = (1, 2)
WARMING_UPDATES = 2
# Only public names, so that any release can run it.
TRAINING = """
import json, sys
import pgarcade

def wait_for_a_turn(stats):
    print(stats.steps, stats.seconds, flush=True)
    return bool(sys.stdin.readline())

pgarcade.train(**json.loads(sys.argv[1]), steps=10**9, on_update=wait_for_a_turn)
"""


class Runner:
    """A run in a process of its own. It stands still between its turns."""

    def __init__(self, process: subprocess.Popen) -> None:
        self._process = process
        self.steps = 0
        self.seconds = 0.0
        self._steps_so_far, self._seconds_so_far = self._report()

    def update(self, is_timed: bool = True) -> None:
        print(file=self._process.stdin, flush=True)
        steps_so_far, seconds_so_far = self._report()
        if is_timed:
            self.steps += steps_so_far - self._steps_so_far
            self.seconds += seconds_so_far - self._seconds_so_far
        self._steps_so_far = steps_so_far
        self._seconds_so_far = seconds_so_far

    def _report(self) -> tuple[int, float]:
        steps, seconds = self._process.stdout.readline().split()
        return int(steps), float(seconds)

    @property
    def speed(self) -> float:
        return self.steps / self.seconds


@contextlib.contextmanager
def running(checkout: Path, cores: int, options: dict) -> Iterator[Runner]:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", TRAINING, json.dumps(options)],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(checkout), "PGARCADE_HOME": folder},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        runner = Runner(process)
        for _ in range(WARMING_UPDATES):
            runner.update(is_timed=False)
        yield runner


@click.command(help=__doc__)
@click.argument("env", default="ALE/Pong-v5")
@click.option("--steps", default=50_000, help="For each run.")
@click.option("--rollout", type=int, help="For this checkout, as later in its schedule.")
@click.option("--beside", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(env: str, steps: int, rollout: int | None, beside: Path | None) -> None:
    options = {"env": env, "device": "cpu"}
    checkouts = {"This checkout": (ROOT, options | {"rollout": rollout} if rollout else options)}
    if beside:
        checkouts["Beside it"] = (beside, options)

    with contextlib.ExitStack() as stack:
        runners = {}
        for name, (checkout, its_options) in checkouts.items():
            for cores in CORES:
                runners[name, cores] = stack.enter_context(running(checkout, cores, its_options))
        while True:
            hindmost = min(runners.values(), key=lambda runner: runner.steps)
            if hindmost.steps >= steps:
                break
            hindmost.update()

    print("| Steps a second | One core | Two cores | Two against one |")
    for name in checkouts:
        one, two = (runners[name, cores].speed for cores in CORES)
        print(f"| {name} | {one:,.0f} | {two:,.0f} | {two / one:.2f} |")
    if beside:
        for cores in CORES:
            share = runners["Beside it", cores].speed / runners["This checkout", cores].speed
            print(f"On {cores}, a step takes {share:.3f} of the other checkout's time.")


if __name__ == "__main__":
    main()
