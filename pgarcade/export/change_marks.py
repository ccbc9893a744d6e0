"""Where on a saved run's curve each change took effect, and what it was."""

from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.data.records.curves import UNKNOWN
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.runs.store.sharing import without_folders


def change_marks(run: Snapshot, axis: str = "steps") -> tuple[tuple[float, str], ...]:
    changes = tuple(_with_its_step(change, run) for change in run.spec.changes)
    settings = without_folders(vars(run.spec) | {"changes": changes}, stand_in="")
    marks_by_steps = replace(run.spec, **settings).change_marks()
    if axis == "steps":
        return marks_by_steps
    steps = run.curves.mean.column("steps")
    places = run.curves.mean.column(axis)
    marks = []
    for step, change in marks_by_steps:
        place = places[steps <= step].max(initial=UNKNOWN)
        if place != UNKNOWN:
            marks.append((place, change))
    return tuple(marks)


def _with_its_step(change: dict[str, Any], run: Snapshot) -> dict[str, Any]:
    """A change of rules that was planned knows only its update. The curve knows the step."""
    alters_the_game = "env_args" in change or "frozen" in change
    has_happened = 0 < change["update"] <= run.progress.updates
    if "step" in change or not (alters_the_game and has_happened):
        return change
    updates = [0, *run.curves.batch.column("updates"), run.progress.updates]
    steps = [0, *run.curves.batch.column("steps"), run.progress.steps]
    return change | {"step": round(np.interp(change["update"], updates, steps))}
