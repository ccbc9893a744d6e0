"""A chart as data, and the one routine that draws it: in the window, the terminal or a plot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pgarcade.data.records.curves import Curves
from pgarcade.render.palette import MARKERS, Palette
from pgarcade.text import score

BAND_POINTS = 120
NO_POINTS = np.zeros((0, 2))
Range = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """Each array has rows of x and y."""

    label: str
    points: np.ndarray
    band: np.ndarray | None = None  # rows of low and high, for each point
    batches: np.ndarray | None = None  # each batch's own return, drawn faintly under the mean
    evaluations: np.ndarray | None = None  # drawn as dots
    kl: np.ndarray | None = None  # a language model's, which has a chart of its own


class Pen(Protocol):
    """What a surface must do to show a chart. Places are in the chart's own units."""

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None: ...
    def faint(self, points: np.ndarray, colour: str) -> None: ...
    def level(self, y: float, name: str, colour: str) -> None: ...
    def mark(self, x: float, name: str, colour: str) -> None: ...
    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None: ...
    def dots(self, points: np.ndarray, colour: str) -> None: ...


@dataclass(frozen=True)
class Chart:
    series: tuple[Series, ...]
    levels: tuple[tuple[float, str], ...] = ()  # labelled horizontal lines
    marks: tuple[tuple[float, str], ...] = ()  # labelled vertical lines
    least_width: float = 1.0
    unit: str = "steps"
    legend: bool = False
    measure: str = "average score"  # what is plotted

    def bounds(self) -> tuple[Range, Range]:
        """Of x, and of y."""
        ends, heights = [self.least_width], [level for level, _ in self.levels]
        for each in self.series:
            for points in (each.points, each.batches, each.evaluations):
                if points is not None and len(points):
                    ends.append(float(points[-1, 0]))
                    heights += [float(points[:, 1].min()), float(points[:, 1].max())]
            if each.band is not None:
                heights += [float(each.band.min()), float(each.band.max())]
        heights += [0.0] if len(ends) == 1 else []
        margin = 0.04 * (max(heights) - min(heights)) or 0.5
        return (0, max(ends)), (min(heights) - margin, max(heights) + margin)

    @property
    def key(self) -> str:
        """What the faint line and the dots are, where there are any."""
        notes = {"faint: each batch": "batches", "dots: fresh episodes": "evaluations"}
        drawn = {n for each in self.series for n, x in vars(each).items() if np.size(x) > 1}
        return ", ".join(note for note, name in notes.items() if name in drawn)

    def with_kl(self) -> list["Chart"]:
        """This chart and, for a language model, that of its drift."""
        drifts = [
            Series(each.label, NO_POINTS if each.kl is None else each.kl) for each in self.series
        ]
        drift = replace(self, series=tuple(drifts), levels=(), measure="drift from the start (KL)")
        return [self, drift] if any(len(each.points) for each in drifts) else [self]

    def draw(self, pen: Pen, colours: Palette) -> None:
        """From the back to the front."""
        inks = [(each, colours.series[index % 8]) for index, each in enumerate(self.series)]
        for series, ink in inks:
            if series.band is not None:
                pen.band(series.points[:, 0], series.band[:, 0], series.band[:, 1], ink)
        for series, ink in inks:
            if series.batches is not None and len(series.batches) > 1:
                pen.faint(series.batches, ink)
        for y, name in self.levels:
            pen.level(y, name and f"{name} {score(y)}", colours.muted)
        for x, name in self.marks:
            pen.mark(x, name, colours.accent)
        for index, (series, ink) in enumerate(inks):
            if len(series.points):
                marker = MARKERS[index % 8] if len(inks) > 1 else ""
                pen.line(series.points, ink, series.label, marker)
            if series.evaluations is not None and len(series.evaluations):
                pen.dots(series.evaluations, ink)


@dataclass(frozen=True)
class Cloud:
    """Sampled gradients, as places from 0 to 1. The true gradient is in the middle."""

    label: str
    points: np.ndarray
    mean: tuple[float, float]


def returns_of(
    seeds: Sequence[Curves], label: str = "", axis: str = "steps", finished: bool = False
) -> Series:
    """One run's returns or, of several seeds, their mean, banded from the worst to the best."""
    (points, band), (batches, _), (evaluations, _), (kl, _) = (
        _over_seeds([getattr(each, name).against(axis) for each in seeds], finished)
        for name in ("mean", "batch", "evaluation", "kl")
    )
    return Series(label, points, band, batches, evaluations, kl)


def _over_seeds(curves: list[np.ndarray], finished: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """As far as all have got. Once `finished`, one that stopped early stays at its last value."""
    if len(curves) == 1:
        return curves[0], None
    if not all(map(len, curves)):
        return NO_POINTS, None
    end = (max if finished else min)(curve[-1, 0] for curve in curves)
    start = min(max(curve[0, 0] for curve in curves), end)
    x = np.linspace(start, end, min(BAND_POINTS, max(map(len, curves))))
    values = np.array([np.interp(x, curve[:, 0], curve[:, 1]) for curve in curves])
    band = np.column_stack([values.min(axis=0), values.max(axis=0)])
    return np.column_stack([x, values.mean(axis=0)]), band
