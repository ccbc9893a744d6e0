"""Plots, each with labelled axes."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.render.chart import Chart, Cloud
from pgarcade.render.figures import Ratios
from pgarcade.render.fonts import width_of
from pgarcade.render.page import Page
from pgarcade.render.palette import MARKERS, mix
from pgarcade.render.shapes import Box
from pgarcade.text import count

SIZE = 23
MAX_LINE_POINTS = 200
MAX_DOTS = 600
Range = tuple[float, float]
Key = Sequence[tuple[str, str]]  # pairs of text and colour


def ticks(low: float, high: float, most: float) -> list[float]:
    """Round numbers in the range."""
    rough = (high - low) / max(most, 1.5)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [step * n for n in range(first, last + 1)]


def _tick(value: float) -> str:
    size = count(abs(value)) if abs(value) >= 1000 else f"{abs(value):.3g}"
    return f"−{size}" if value < 0 else size


class Axes:
    def __init__(self, page: Page, area: Box, x: Range, y: Range) -> None:
        self.page, self.area = page, area
        self.x, self.y = (
            (low, high) if high - low > 1e-9 * abs(high) else (low - 1, high + 1)
            for low, high in (x, y)
        )

    @classmethod
    def bare(cls, page: Page, box: Box, x: Range, y: Range) -> "Axes":
        page.plate(box)
        return cls(page, box.inset(14, 4), x, y)

    @classmethod
    def labelled(
        cls, page: Page, box: Box, x: Range, y: Range | None, across: str, up: str, key: Key = ()
    ) -> "Axes":
        """With no range for y, heights run from 0 to 1 and have no ticks."""
        axes, colours = cls.bare(page, box, x, y or (0, 1)), page.colours
        area = axes.area
        page.text(up, area.take_top(34).at(0), 26, colours.text, room=area.width)
        for start in range(0, len(key), 2 if area.width < 900 else 8):
            page.spans(key[start:][: 2 if area.width < 900 else 8], area.take_top(28), 25)
        area.take_top(12)
        area.take_bottom(30)
        levels = ticks(*axes.y, area.height / 48) if y else []
        area.take_left(10 + SIZE * max((width_of(_tick(each)) for each in levels), default=0))
        area.width -= 12
        axes.label_across(across)
        for value in levels:
            axes.level(value, mix(colours.surface, colours.line, 0.5), 1)
            page.text(_tick(value), (area.x - 10, axes.at(0, value)[1]), SIZE, colours.muted, 1)
        return axes

    def label_across(self, name: str) -> None:
        """The axis's name ends the row of ticks."""
        page, area, y = self.page, self.area, self.area.bottom + 18
        end = area.right - page.text(name, (area.right + 12, y), SIZE, page.colours.muted, 1)
        for value in ticks(*self.x, area.width / 100):
            if (x := self.at(value, 0)[0]) < end - 20:
                page.text(_tick(value), (x, y), SIZE, page.colours.muted, 0.5)

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        (left, right), (low, high), area = self.x, self.y, self.area
        across = np.clip((np.asarray(x) - left) / (right - left), 0, 1)
        up = np.clip((np.asarray(y) - low) / (high - low), 0, 1)
        both = np.broadcast_arrays(area.x + across * area.width, area.bottom - up * area.height)
        return np.stack(both, axis=-1)

    def at(self, x: float, y: float) -> tuple[float, float]:
        across, down = self.place(x, y).tolist()
        return across, down

    def level(self, y: float, colour: str, width: float = 2) -> None:
        self.page.line(self.place(self.x, y), colour, width)

    def mark(self, x: float, colour: str, width: float = 2) -> None:
        self.page.line(self.place(x, self.y), colour, width)

    def bars(self, edges: np.ndarray, heights: np.ndarray, colour: str) -> None:
        for left, right, height in zip(edges, edges[1:], heights, strict=False):
            (x, top), (end, floor) = self.at(left, height), self.at(right, self.y[0])
            if height:
                self.page.rect(Box(x + 1, top, max(end - x - 2, 1), max(floor - top, 1)), colour)


class ShapePen:
    def __init__(self, axes: Axes) -> None:
        self._axes, self._page = axes, axes.page

    def _thinned(self, points: np.ndarray) -> np.ndarray:
        picked = np.unique(np.linspace(0, len(points) - 1, MAX_LINE_POINTS).astype(int))
        return self._axes.place(*points[picked].T)

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        outline = [*self._axes.place(x, low), *self._axes.place(x, high)[::-1]]
        if len(x) > 1:
            self._page.polygon(outline, mix(self._page.colours.surface, colour, 0.16))

    def faint(self, points: np.ndarray, colour: str) -> None:
        self._page.line(self._thinned(points), mix(self._page.colours.surface, colour, 0.4), 1.5)

    def level(self, y: float, name: str, colour: str) -> None:
        axes = self._axes
        axes.level(y, colour, 1)
        is_high = y > sum(axes.y) / 2
        left, top = axes.at(axes.x[not is_high], y)
        at = (left + 4, top - 14) if is_high else (left - 14, top - 14)
        self._page.text(name, at, SIZE, colour, not is_high)

    def mark(self, x: float, name: str, colour: str) -> None:
        self._axes.mark(x, colour)

    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None:
        if len(line := self._thinned(points)) > 1:
            self._page.line(line, colour, 4)
        self._page.text(marker or MARKERS[0], tuple(line[-1]), 22, colour, 0.5)

    def dots(self, points: np.ndarray, colour: str) -> None:
        self._page.dots(self._thinned(points), colour, 5)


def chart(page: Page, data: Chart, box: Box) -> list[Axes]:
    charts = data.with_kl()
    return list(map(partial(_chart, page), charts, box.tiles(len(charts), 10, 1.5)))


def _chart(page: Page, data: Chart, box: Box) -> Axes:
    across, (low, high) = data.bounds()
    if any(name for _, name in data.levels):  # room for the name of the highest
        high += (high - low) * min(22 / max(box.height - 100, 1), 0.4)
    named, inks = enumerate(data.series if data.legend else ()), page.colours.series
    key = [(f"{MARKERS[index % 8]} {each.label}   ", inks[index % 8]) for index, each in named]
    title = f"{data.measure} ({data.key})"
    if not data.key or width_of(title) * SIZE > box.width - 28:
        title = data.measure
    axes = Axes.labelled(page, box, across, (low, high), data.unit, title, key)
    data.draw(ShapePen(axes), page.colours)
    return axes


def cloud(page: Page, data: Cloud, box: Box) -> None:
    colours = page.colours
    page.plate(box)
    area = box.inset(14, 6)
    page.text(data.label, area.take_top(34).at(0), 24, colours.text, bold=True, room=area.width)
    key = [("✚ true gradient   ", colours.accent), ("◆ mean   ", colours.series[1])]
    page.spans([*key, ("● one estimate", colours.series[0])], area.take_bottom(28), 20)
    page.text("along the true gradient →", area.take_bottom(24, 4).at(), SIZE, colours.muted, 0.5)
    x, y = data.points[:: len(data.points) // MAX_DOTS + 1].T
    page.dots(np.column_stack(area.at(x, 1 - y)), colours.series[0], 2)
    page.text("◆", area.at(data.mean[0], 1 - data.mean[1]), 33, colours.series[1], 0.5)
    page.text("✚", area.at(), 40, colours.accent, 0.5)


def ratios(page: Page, data: Ratios, colour: str, box: Box) -> None:
    counts, clip = data.counts, data.clip
    title = f"ratios, with {data.label}" if data.label else "the ratios of reused steps"
    axes = Axes.labelled(page, box, (0, 2), None, "π/π′", f"{title} (√ count)")
    if clip:
        (left, top), (right, _) = axes.at(1 - clip, 1), axes.at(1 + clip, 1)
        tint = mix(page.colours.surface, page.colours.accent, 0.2)
        page.rect(Box(left, top, right - left, axes.area.height), tint)
        page.text(f"clip 1 ± {clip:g}", axes.at(2, 0.9), SIZE, page.colours.accent, 1)
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    axes.bars(np.linspace(0, 2, len(counts) + 1), heights, colour)
