"""A chart as data. The terminal, the window and the exporter each draw it their own way."""

from dataclasses import dataclass

import numpy as np

BAND_POINTS = 120


@dataclass(frozen=True)
class Series:
    label: str
    points: np.ndarray  # rows of x and y
    band: np.ndarray | None = None  # rows of low and high


@dataclass(frozen=True)
class Chart:
    series: tuple[Series, ...]
    levels: tuple[tuple[float, str], ...] = ()  # labelled horizontal lines
    marks: tuple[tuple[float, str], ...] = ()  # labelled vertical lines
    least_width: float = 1.0
    unit: str = "steps"
    legend: bool = False
    measure: str = "training mean"  # what is plotted

    def bounds(self) -> tuple[float, float, float]:
        """The greatest x, and the least and greatest y."""
        drawn = [each for each in self.series if len(each.points)]
        heights = [level for level, _ in self.levels] + [0.0] * (not drawn)
        for each in drawn:
            values = each.points[:, 1] if each.band is None else each.band
            heights += [float(values.min()), float(values.max())]
        low, high = min(heights, default=0.0), max(heights, default=1.0)
        margin = 0.04 * (high - low) or 0.5
        width = max([self.least_width, *(float(each.points[-1, 0]) for each in drawn)])
        return width, low - margin, high + margin


@dataclass(frozen=True)
class Cloud:
    """Sampled gradients, as places from 0 to 1. The true gradient is in the middle."""

    label: str
    points: np.ndarray
    mean: tuple[float, float]


def over_seeds(label: str, curves: list[np.ndarray], finished: bool = False) -> Series:
    """The mean of several curves, banded from the worst to the best, as far as all have got.

    Once they have `finished`, one that stopped early at its target stays at its last value.
    """
    if not curves or not all(map(len, curves)):
        return Series(label, np.zeros((0, 2)))
    end = (max if finished else min)(curve[-1, 0] for curve in curves)
    steps = np.linspace(min(max(curve[0, 0] for curve in curves), end), end, BAND_POINTS)
    values = np.array([np.interp(steps, curve[:, 0], curve[:, 1]) for curve in curves])
    band = np.column_stack([values.min(axis=0), values.max(axis=0)])
    return Series(label, np.column_stack([steps, values.mean(axis=0)]), band)
