"""The step table, as arrays and as CSV."""

import contextlib
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from pgarcade.data.records.steps import ENDS, Batch, Steps, observed_to_go
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.errors import RunError
from pgarcade.runs.store.files import replacing
from pgarcade.text import csv_cell

COLUMNS = (
    "update", "episode", "step", "action", "action_name", "prob", "log_prob", "entropy", "reward",
    "paid_reward", "reward_to_go", "credit", "baseline", "weight", "ratio", "applied_weight", "end",
)  # fmt: skip


def columns_for(info: EnvInfo) -> tuple[str, ...]:
    return COLUMNS + info.distribution.own_columns


def step_table(steps: Steps, info: EnvInfo) -> dict[str, np.ndarray]:
    """Consecutive steps of one episode. Reward-to-go is NaN unless they reach its end."""
    to_go = observed_to_go(steps.reward, steps.gamma) if steps.end[-1] else steps.gamma * np.nan
    derived = {
        **info.distribution.columns(steps.record, steps.action),
        "prob": np.exp(steps.log_prob.astype(np.float64)),
        "reward_to_go": to_go,
        "end": np.array(ENDS)[steps.end],
    }
    columns = vars(steps) | derived
    return {name: columns[name] for name in columns_for(info)}


def write_rows(file: TextIO, table: dict[str, np.ndarray], header: bool = False) -> None:
    writer = csv.writer(file)
    if header:
        writer.writerow(table)
    writer.writerows(zip(*map(_cells, table.values()), strict=True))


def write_table(path: Path, table: dict[str, np.ndarray]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        write_rows(file, table, header=True)


def _cells(column: np.ndarray) -> list[Any]:
    if column.ndim == 2 and column.dtype.kind == "f":  # several numbers to a cell
        return [" ".join(map(str, row)) for row in column.tolist()]
    if column.dtype.kind == "U":
        return [csv_cell(text) for text in column.tolist()]
    return ["" if cell != cell else cell for cell in column.tolist()]  # NaN is an empty cell


class Trace:
    """Writes every step of a run. An episode's rows wait for its end, to know reward-to-go."""

    def __init__(self, path: Path, info: EnvInfo) -> None:
        self._path, self._info = path, info
        self._waiting: dict[int, list[Steps]] = {}  # by copy
        with reporting(self._path):
            self._file = path.open("w", newline="", encoding="utf-8")
            csv.writer(self._file).writerow(columns_for(info))

    def add(self, batch: Batch) -> None:
        for copy in range(batch.experience.valid.shape[1]):
            steps = batch.of_copy(copy)
            for rows in steps.by_episode():
                piece = steps[rows]
                if piece.step[0] == 0:
                    self._flush(copy)  # an episode that a change of recipe abandoned
                waiting = self._waiting.setdefault(copy, [])
                waiting.append(piece)
                too_long = piece.step[-1] - waiting[0].step[0] > MAX_EPISODE_STEPS
                if piece.end[-1] or self._info.endless or too_long:
                    self._flush(copy)

    def _flush(self, copy: int) -> None:
        if pieces := self._waiting.pop(copy, None):
            with reporting(self._path):
                write_rows(self._file, step_table(Steps.join(pieces), self._info))

    def close(self) -> None:
        with reporting(self._path), self._file:
            for copy in list(self._waiting):
                self._flush(copy)


@contextlib.contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"Could not write {path}: {error.strerror}.") from error
