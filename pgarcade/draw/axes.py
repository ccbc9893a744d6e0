"""Plots, each with labelled axes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.draw.page import Page
from pgarcade.draw.shapes import Box
from pgarcade.text import count, score
from pgarcade.view.chart import Chart, Cloud
from pgarcade.view.figures import Ratios
from pgarcade.view.palette import MARKERS, mix

SIZE = 18
MAX_LINE_POINTS = 200
MAX_DOTS = 600
Range = tuple[float, float]
Key = Sequence[tuple[str, str]]  # pairs of text and colour


def ticks(low: float, high: float, most: float) -> list[float]:
    """Round numbers in the range."""
    rough = (high - low) / max(most, 1.5)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [
        step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def _tick(value: float) -> str:
    return ("−" * (value < 0)) + (count(abs(value)) if abs(value) >= 1000 else f"{abs(value):.3g}")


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
        page.text(up, area.take_top(30).at(0), 20, colours.text, room=area.width)
        if key:
            page.spans(key, area.take_top(28), 22)
        area.take_top(10)
        area.take_left(52 if y else 12)
        area.width -= 12
        axes.label_across(across, area.take_bottom(22, 26).at()[1])
        for value in ticks(*axes.y, area.height / 36) if y else ():
            axes.level(value, mix(colours.surface, colours.line, 0.5), 1)
            at = (area.x - 10, axes.at(0, value)[1])
            page.text(_tick(value), at, SIZE, colours.muted, 1, room=54)
        return axes

    def label_across(self, name: str, y: float) -> None:
        page, area = self.page, self.area
        page.text(name, (area.at()[0], y), SIZE, page.colours.muted, 0.5, room=area.width + 50)
        for value in ticks(*self.x, area.width / 80):
            at = (self.at(value, 0)[0], area.bottom + 17)
            page.text(_tick(value), at, SIZE, page.colours.muted, 0.5)

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        across, up = (
            np.clip((np.asarray(value) - low) / (high - low), 0, 1)
            for value, (low, high) in ((x, self.x), (y, self.y))
        )
        area = self.area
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


def chart(page: Page, data: Chart, box: Box) -> Axes:
    colours = page.colours
    right, low, high = data.bounds()
    room = (
        (high - low)
        * min(22 / max(box.height - 150, 1), 0.3)
        * any(name for _, name in data.levels)
    )
    low, high = low - room, high + room  # for the levels' names, clear of the curves
    key = [
        (f"{MARKERS[index % 8]} {each.label}   ", colours.series[index % 8])
        for index, each in enumerate(data.series)
    ]
    axes = Axes.labelled(
        page, box, (0, right), (low, high), data.unit, data.measure, key * data.legend
    )
    drawn = [(index % 8, each) for index, each in enumerate(data.series) if len(each.points) > 1]
    for index, series in drawn:
        if series.band is not None:
            lower, upper = (axes.place(series.points[:, 0], edge) for edge in series.band.T)
            page.polygon([*lower, *upper[::-1]], mix(colours.surface, colours.series[index], 0.16))
    for level, name in data.levels:
        axes.level(level, colours.muted, 1)
        is_high = level > (low + high) / 2
        x, y = axes.at(0 if is_high else right, level)
        at = (x + 4, y - 12) if is_high else (x - 14, y + 16)
        page.text(f"{name} {score(level)}" * bool(name), at, SIZE, colours.muted, not is_high)
    for place, _ in data.marks:
        axes.mark(place, colours.accent)
    for index, series in drawn:
        picked = np.unique(np.linspace(0, len(series.points) - 1, MAX_LINE_POINTS).astype(int))
        line = axes.place(*series.points[picked].T)
        page.line(line, colours.series[index], 3)
        page.text(MARKERS[index], tuple(line[-1]), 22, colours.series[index], 0.5)
    return axes


def cloud(page: Page, data: Cloud, box: Box) -> None:
    colours = page.colours
    page.plate(box)
    area = box.inset(14, 6)
    page.text(data.label, area.take_top(34).at(0), 24, colours.text, bold=True, room=area.width)
    key = [("✚ true gradient   ", colours.accent), ("◆ mean   ", colours.down)]
    page.spans([*key, ("● one estimate", colours.up)], area.take_bottom(28), 20)
    page.text("along the true gradient →", area.take_bottom(24, 4).at(), SIZE, colours.muted, 0.5)
    x, y = data.points[:: len(data.points) // MAX_DOTS + 1].T
    page.dots(np.column_stack(area.at(x, 1 - y)), colours.up, 2)
    page.text("◆", area.at(data.mean[0], 1 - data.mean[1]), 33, colours.down, 0.5)
    page.text("✚", area.at(), 40, colours.accent, 0.5)


def ratios(page: Page, data: Ratios, colour: str, box: Box) -> None:
    counts, clip = data.counts, data.clip
    title = f"steps, with {data.label}" if data.label else "reused steps"
    axes = Axes.labelled(
        page, box, (0, 2), None, "ratio π/π′: 1 is unmoved", f"{title} (√ of the count)"
    )
    if clip:
        (left, top), (right, _) = axes.at(1 - clip, 1), axes.at(1 + clip, 1)
        tint = mix(page.colours.surface, page.colours.accent, 0.2)
        page.rect(Box(left, top, right - left, axes.area.height), tint)
        page.text(f"clip 1 ± {clip:g}", axes.at(2, 0.9), SIZE, page.colours.accent, 1)
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    axes.bars(np.linspace(0, 2, len(counts) + 1), heights, colour)
