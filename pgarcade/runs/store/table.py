"""The step table, as arrays and as CSV."""

import csv
import math
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from pgarcade.data.records.steps import ENDS, Batch, Steps, observed_to_go
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.runs.store.files import replacing, reporting
from pgarcade.text import csv_cell

COLUMNS = (
    "update",
    "episode",
    "step",
    "action",
    "action_name",
    "prob",
    "log_prob",
    "entropy",
    "reward",
    "paid_reward",
    "reward_to_go",
    "credit",
    "baseline",
    "weight",
    "ratio",
    "applied_weight",
    "end",
)


def columns_for(info: EnvInfo) -> tuple[str, ...]:
    return COLUMNS + info.distribution.own_columns


def step_table(steps: Steps, info: EnvInfo) -> dict[str, np.ndarray]:
    """Consecutive steps of one episode. Reward-to-go is NaN unless they reach its end."""
    if steps.end[-1]:
        to_go = observed_to_go(steps.reward, steps.gamma)
    else:
        to_go = np.full(steps.gamma.shape, np.nan)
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
    columns = [_cells(column) for column in table.values()]
    rows = zip(*columns, strict=True)
    writer.writerows(rows)


def write_table(path: Path, table: dict[str, np.ndarray]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        write_rows(file, table, header=True)


def _cells(column: np.ndarray) -> list[Any]:
    if column.ndim == 2 and column.dtype.kind == "f":  # several numbers to a cell
        return [" ".join(str(number) for number in row) for row in column.tolist()]
    if column.dtype.kind == "U":
        return [csv_cell(text) for text in column.tolist()]
    return [_blank_if_nan(cell) for cell in column.tolist()]


def _blank_if_nan(cell: object) -> object:
    if isinstance(cell, float) and math.isnan(cell):
        return ""
    return cell


class Trace:
    """Writes every step of a run. An episode's rows wait for its end, to know reward-to-go."""

    def __init__(self, path: Path, info: EnvInfo) -> None:
        self._path = path
        self._info = info
        self._waiting: dict[int, list[Steps]] = {}  # by copy
        with reporting(self._path):
            self._file = path.open("w", newline="", encoding="utf-8")
            csv.writer(self._file).writerow(columns_for(info))

    def add(self, batch: Batch) -> None:
        for copy in range(batch.experience.valid.shape[1]):
            steps = batch.of_copy(copy)
            for rows in steps.by_episode():
                self._add_piece(copy, steps[rows])

    def _add_piece(self, copy: int, piece: Steps) -> None:
        """`piece` is consecutive steps of one episode."""
        if piece.step[0] == 0:
            self._flush(copy)  # an episode that a change of recipe abandoned
        waiting = self._waiting.setdefault(copy, [])
        waiting.append(piece)
        steps_waiting = piece.step[-1] - waiting[0].step[0]
        if piece.end[-1] or self._info.endless or steps_waiting > MAX_EPISODE_STEPS:
            self._flush(copy)

    def _flush(self, copy: int) -> None:
        pieces = self._waiting.pop(copy, None)
        if pieces:
            with reporting(self._path):
                write_rows(self._file, step_table(Steps.join(pieces), self._info))

    def close(self) -> None:
        with reporting(self._path), self._file:
            for copy in list(self._waiting):
                self._flush(copy)
