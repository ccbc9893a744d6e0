"""A chart as data, and the one routine that draws it: in the window, the terminal or a plot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from pgarcade.data.records.curves import Curves
from pgarcade.render.palette import Palette, marker
from pgarcade.text import score

BAND_POINTS = 120
MARGIN = 0.04  # of a chart's height, above and below what it plots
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


@dataclass(frozen=True)
class LevelStretch:
    """A level that held only from one value of x to another."""

    height: float
    name: str
    start: float
    end: float  # infinite if it still holds


class Pen(Protocol):
    """What a surface must do to show a chart. Places are in the chart's own units."""

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None: ...
    def faint(self, points: np.ndarray, colour: str) -> None: ...
    def level(self, y: float, name: str, colour: str) -> None: ...
    def stretch(self, y: float, across: Range, name: str, colour: str) -> None: ...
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
    stretches: tuple[LevelStretch, ...] = ()  # in place of `levels`, where the rules have changed
    why_empty: str = ""

    def bounds(self) -> tuple[Range, Range]:
        """Of x, and of y."""
        ends = []
        heights = [level for level, _ in self.levels]
        heights += [stretch.height for stretch in self.stretches]
        for series in self.series:
            for points in (series.points, series.batches, series.evaluations):
                if points is not None and len(points):
                    ends.append(float(points[-1, 0]))
                    heights += [float(points[:, 1].min()), float(points[:, 1].max())]
            if series.band is not None:
                heights += [float(series.band.min()), float(series.band.max())]
        if not ends:  # nothing is plotted yet
            heights.append(0.0)
        width = max([self.least_width, *ends])
        low = min(heights)
        high = max(heights)
        margin = 0.5
        if high > low:
            margin = MARGIN * (high - low)
        return (0, width), (low - margin, high + margin)

    @property
    def marks_on_axis(self) -> list[tuple[float, str]]:
        """A schedule's later changes may lie far beyond it."""
        if not self.marks:
            return []
        (_, width), _ = self.bounds()
        return [(x, name) for x, name in self.marks if x <= width]

    @property
    def key(self) -> str:
        """What the faint line and the dots are, where there are any, or why there is nothing."""
        if self.why_empty:
            return self.why_empty
        notes = []
        if any(_has_points(series.batches) for series in self.series):
            notes.append("faint: each batch")
        if any(_has_points(series.evaluations) for series in self.series):
            notes.append("dots: fresh episodes")
        return ", ".join(notes)

    def with_kl(self) -> list["Chart"]:
        """This chart and, for a language model, that of its drift."""
        if not any(_has_points(series.kl) for series in self.series):
            return [self]
        drifts = tuple(
            Series(each.label, NO_POINTS if each.kl is None else each.kl) for each in self.series
        )
        return [self, replace(self, series=drifts, levels=(), measure="drift from the start (KL)")]

    def draw(self, pen: Pen, colours: Palette) -> None:
        """From the back to the front."""
        for index, series in enumerate(self.series):
            if series.band is not None:
                low, high = series.band.T
                pen.band(series.points[:, 0], low, high, colours.of_series(index))
        for index, series in enumerate(self.series):
            if series.batches is not None and len(series.batches) > 1:
                pen.faint(series.batches, colours.of_series(index))
        for y, name in self.levels:
            label = f"{name} {score(y)}" if name else ""
            pen.level(y, label, colours.muted)
        for stretch in reversed(self.stretches):  # short of room, the goal is the one to be named
            self._draw_stretch(stretch, pen, colours.muted)
        for x, name in self.marks_on_axis:
            pen.mark(x, name, colours.accent)
        for index, series in enumerate(self.series):
            ink = colours.of_series(index)
            if len(series.points):
                symbol = ""
                if len(self.series) > 1:
                    symbol = marker(index)
                pen.line(series.points, ink, series.label, symbol)
            if series.evaluations is not None and len(series.evaluations):
                pen.dots(series.evaluations, ink)

    def _draw_stretch(self, stretch: LevelStretch, pen: Pen, colour: str) -> None:
        (_, width), _ = self.bounds()
        end = min(stretch.end, width)
        name = ""
        if stretch.end == np.inf:  # only the levels that still hold are named
            name = f"{stretch.name} {score(stretch.height)}"
        pen.stretch(stretch.height, (stretch.start, end), name, colour)


def _has_points(points: np.ndarray | None) -> bool:
    return points is not None and len(points) > 0


@dataclass(frozen=True)
class Cloud:
    """Sampled gradients, as places from 0 to 1. The true gradient is in the middle."""

    label: str
    points: np.ndarray
    mean: tuple[float, float]


class MeanOfSeeds(NamedTuple):
    points: np.ndarray
    band: np.ndarray | None = None


def returns_of(
    seeds: Sequence[Curves], label: str = "", axis: str = "steps", finished: bool = False
) -> Series:
    """One run's returns or, of several seeds, their mean, banded from the worst to the best."""
    means = _over_seeds([seed.mean.against(axis) for seed in seeds], finished)
    batches = _over_seeds([seed.batch.against(axis) for seed in seeds], finished)
    evaluations = _over_seeds([seed.evaluation.against(axis) for seed in seeds], finished)
    kl = _over_seeds([seed.kl.against(axis) for seed in seeds], finished)
    return Series(
        label=label,
        points=means.points,
        band=means.band,
        batches=batches.points,
        evaluations=evaluations.points,
        kl=kl.points,
    )


def _over_seeds(curves: list[np.ndarray], finished: bool) -> MeanOfSeeds:
    """As far as all have got. Once `finished`, one that stopped early stays at its last value."""
    if len(curves) == 1:
        return MeanOfSeeds(curves[0])
    lengths = [len(curve) for curve in curves]
    if 0 in lengths:
        return MeanOfSeeds(NO_POINTS)
    ends = [curve[-1, 0] for curve in curves]
    end = max(ends) if finished else min(ends)
    latest_start = max(curve[0, 0] for curve in curves)
    x = np.linspace(min(latest_start, end), end, min(BAND_POINTS, max(lengths)))
    values = np.array([np.interp(x, curve[:, 0], curve[:, 1]) for curve in curves])
    return MeanOfSeeds(
        points=np.column_stack([x, values.mean(axis=0)]),
        band=np.column_stack([values.min(axis=0), values.max(axis=0)]),
    )
