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
        self._rows: list[list[float]] = []
        if rows is not None:
            for row in rows.tolist():
                padded = [*row, UNKNOWN, UNKNOWN]
                self._rows.append(padded[: len(COLUMNS)])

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
        """Rows of one of AXES and the value, where both are known. Each place comes once."""
        places = self.column(axis)
        values = self.column("value")
        is_known = (places != UNKNOWN) & ~np.isnan(values)
        distinct_places, first_at_each = np.unique(places[is_known], return_index=True)
        return np.column_stack([distinct_places, values[is_known][first_at_each]])

    def add(
        self, steps: int, value: float | None, episodes: int = UNKNOWN, updates: int = UNKNOWN
    ) -> None:
        if value is None:
            return
        if len(self._rows) >= MAX_CURVE_POINTS:
            self._thin(up_to_steps=steps)
        self._rows.append([steps, value, episodes, updates])

    def _thin(self, up_to_steps: int) -> None:
        """Cut the steps into equal bins, and keep one point in each: one with a value, if any."""
        bin_count = MAX_CURVE_POINTS // 2
        bins = (self.column("steps") * bin_count / up_to_steps).astype(int)
        with_values_first = np.argsort(np.isnan(self.column("value")), kind="stable")
        _, first_in_each_bin = np.unique(bins[with_values_first], return_index=True)
        self._rows = [self._rows[index] for index in with_values_first[first_in_each_bin]]

    def up_to(self, steps: float) -> "Curve":
        return Curve(self.rows[self.column("steps") <= steps])


@dataclass(frozen=True)
class Curves:
    mean: Curve = field(default_factory=Curve)  # of the latest episodes, so it lags
    batch: Curve = field(default_factory=Curve)  # of those that ended in each batch, or NaN
    evaluation: Curve = field(default_factory=Curve)  # of fresh episodes, with --eval-every
    kl: Curve = field(default_factory=Curve)  # of a language model, from where it started

    def add(self, stats: UpdateStats) -> None:
        def add_to(curve: Curve, value: float | None) -> None:
            curve.add(stats.steps, value, episodes=stats.episodes, updates=stats.updates)

        add_to(self.mean, stats.mean_return)
        add_to(self.batch, stats.batch_return)
        add_to(self.evaluation, stats.eval_return)
        add_to(self.kl, stats.kl)

    def up_to(self, steps: float = np.inf) -> Self:
        """A copy, with no points past this many steps."""
        return type(self)(
            mean=self.mean.up_to(steps),
            batch=self.batch.up_to(steps),
            evaluation=self.evaluation.up_to(steps),
            kl=self.kl.up_to(steps),
        )
