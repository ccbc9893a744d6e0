"""A run's returns as it learned. Each curve holds a bounded number of points."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pgarcade.data.records.steps import UpdateStats

MAX_CURVE_POINTS = 1000
COLUMNS = ("steps", "value", "episodes", "updates")
AXES = ("steps", "episodes", "updates")
UNKNOWN = -1  # older checkpoints did not count episodes or updates along their curve


class Curve:
    """A value against steps, episodes and updates. When it is full, crowded points make room."""

    def __init__(self, rows: np.ndarray | None = None) -> None:
        """Rows of COLUMNS, of which the last two may be left out."""
        given = [] if rows is None else rows.tolist()
        self._rows: list[list[float]] = [[*row, UNKNOWN, UNKNOWN][:4] for row in given]

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def rows(self) -> np.ndarray:
        return np.array(self._rows, dtype=np.float64).reshape(-1, len(COLUMNS))

    @property
    def points(self) -> np.ndarray:
        """Rows of steps and the value."""
        return self.rows[:, :2]

    def column(self, name: str) -> np.ndarray:
        return self.rows[:, COLUMNS.index(name)]

    def against(self, axis: str) -> np.ndarray:
        """Rows of one of AXES and the value, where both are known."""
        points = self.rows[:, [COLUMNS.index(axis), 1]]
        known = points[(points[:, 0] != UNKNOWN) & ~np.isnan(points[:, 1])]
        return known[np.unique(known[:, 0], return_index=True)[1]]

    def add(
        self, steps: int, value: float | None, episodes: int = UNKNOWN, updates: int = UNKNOWN
    ) -> None:
        if value is None:
            return
        self._rows.append([steps, value, episodes, updates])
        if len(self._rows) > MAX_CURVE_POINTS:
            older = self.rows[:-1]
            bins = (older[:, 0] * (MAX_CURVE_POINTS // 2) / steps).astype(int)
            known_first = np.argsort(np.isnan(older[:, 1]), kind="stable")
            kept = known_first[np.unique(bins[known_first], return_index=True)[1]]
            self._rows = [*(self._rows[index] for index in kept), self._rows[-1]]

    def up_to(self, steps: float) -> "Curve":
        return Curve(self.rows[self.column("steps") <= steps])


@dataclass(frozen=True)
class Curves:
    mean: Curve = field(default_factory=Curve)  # of the latest episodes, so it lags
    batch: Curve = field(default_factory=Curve)  # of those that ended in each batch, or NaN
    evaluation: Curve = field(default_factory=Curve)  # of fresh episodes, with --eval-every
    kl: Curve = field(default_factory=Curve)  # of a language model, from where it started

    def add(self, stats: UpdateStats) -> None:
        values = (stats.mean_return, stats.batch_return, stats.eval_return, stats.kl)
        for curve, value in zip(vars(self).values(), values, strict=True):
            curve.add(stats.steps, value, stats.episodes, stats.updates)

    def up_to(self, steps: float = np.inf) -> Self:
        """A copy."""
        return type(self)(*(curve.up_to(steps) for curve in vars(self).values()))
