"""Train the shipped runs again: python scripts/rebuild_checkpoints.py [NAME …]"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import pgarcade
from pgarcade import paths
from pgarcade.runs.store import checkpoint
from pgarcade.runs.store.config import read_config

# Each trains well past its goal, so that any 100 fresh episodes meet it.
RUNS: dict[str, dict[str, Any]] = {
    "catch": {"env": "catch", "until": 7.9, "steps": 400_000},
    "pong": {"env": "pong", "until": 4.75, "steps": 1_500_000},
    "snake": {"env": "snake", "until": 17.5, "steps": 3_000_000},
    "breakout": {
        "env": "breakout",
        "steps": 4_000_000,
        "changes": [{"update": 400, "step": 1_638_400, "lr": 7e-4}],
    },
    "dodge": {"env": "dodge", "until": 25, "steps": 1_000_000},
    "slalom": {"env": "slalom", "until": 7.2, "steps": 1_000_000},
    "maze": {"env": "maze", "updates": 80},
    "sums": {"env": "sums", "updates": 30},
    "no-e": {"env": "no-e", "updates": 25},
    "no-e-unleashed": {"env": "no-e", "updates": 25, "kl": 0},
    "atari-pong": read_config(Path(__file__).with_name("atari-pong.toml")),
}


def ship(name: str, trained: Path) -> None:
    run = checkpoint.read(trained)
    if run.info.heavy or run.info.is_text:  # half precision and no optimiser, to stay small
        milestones = [
            replace(each, weights={k: v.astype(np.float16) for k, v in each.weights.items()})
            for each in run.milestones
        ]
        if run.info.is_text:  # each milestone has its recorded answers, and needs no adapter
            milestones[:-1] = [replace(each, weights={}) for each in milestones[:-1]]
        run = replace(run, milestones=milestones, state={}, generators=[])
    shipped = paths.SHIPPED / f"{name}{checkpoint.SUFFIX}"
    checkpoint.write(shipped, run)
    mean = pgarcade.load(shipped).evaluate().mean_return
    print(f"{name}: {run.progress.steps:,} steps, {mean:.2f} over 100 fresh episodes")
    if run.info.goal is not None and mean < run.info.goal:
        sys.exit(f"{name} is short of its goal of {run.info.goal}.")


def main() -> None:
    for name in sys.argv[1:] or RUNS:
        with tempfile.TemporaryDirectory() as folder:
            trained = Path(folder, "run.safetensors")
            pgarcade.train(out=trained, **RUNS[name])
            ship(name, trained)


if __name__ == "__main__":
    main()
