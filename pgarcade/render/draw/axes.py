"""Labelled axes, and a Chart drawn on them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.render.chart import Chart, Range
from pgarcade.render.draw.level_names import LevelName, markers_among, name_levels
from pgarcade.render.fonts import width_of
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, RIGHT, Page, Point, Span
from pgarcade.render.palette import marker, mix
from pgarcade.render.shapes import Box, Shape
from pgarcade.text import count

MOST_LINE_POINTS = 200
ROUNDING_ERROR = 1e-9
X_TICK_SPACING = 100
Y_TICK_SPACING = 48
MARK_HEIGHT = 28
WIDE_KEY = 900  # narrower axes have two entries of their key to a row


def ticks(span: Range, most: float) -> list[float]:
    """Round numbers in the range."""
    low, high = span
    least_step = (high - low) / max(most, 1.5)
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least_step)
    first = math.ceil(low / step - ROUNDING_ERROR)
    last = math.floor(high / step + ROUNDING_ERROR)
    return [step * multiple for multiple in range(first, last + 1)]


def _tick_label(value: float) -> str:
    if value < 0:
        return "−" + _tick_label(-value)
    if value >= 1000:
        return count(value)
    return f"{value:.3g}"


def _widened_if_empty(span: Range) -> Range:
    low, high = span
    if high - low > ROUNDING_ERROR * abs(high):
        return span
    return low - 1, high + 1


class Axes:
    """An area of a page, and the ranges of x and y that it stands for."""

    def __init__(self, page: Page, area: Box, x: Range, y: Range) -> None:
        self.page = page
        self.area = area
        self.x = _widened_if_empty(x)
        self.y = _widened_if_empty(y)

    @classmethod
    def bare(cls, page: Page, box: Box, x: Range, y: Range) -> "Axes":
        page.plate(box)
        return cls(page, box.inset(14, 4), x, y)

    @classmethod
    def labelled(
        cls,
        page: Page,
        box: Box,
        *,
        x: Range,
        y: Range | None,
        x_name: str,
        title: str,
        key: Sequence[Span] = (),
    ) -> "Axes":
        """With no range for y, heights run from 0 to 1 and have no ticks."""
        colours = page.colours
        axes = cls.bare(page, box, x, y or (0, 1))
        area = axes.area
        page.text(title, area.take_top(34).at(LEFT), 26, colours.text, room=area.width)
        per_row = 2 if area.width < WIDE_KEY else 8
        for start in range(0, len(key), per_row):
            page.spans(key[start : start + per_row], area.take_top(28), 25)

        # Leave margins for the ticks' labels.
        area.take_top(12)
        area.take_bottom(30)
        levels = []
        if y:
            levels = ticks(axes.y, most=area.height / Y_TICK_SPACING)
        widest = max((width_of(_tick_label(level)) for level in levels), default=0)
        area.take_left(10 + LEAST_TEXT * widest)
        area.width -= 12

        axes.label_x(x_name)
        for level in levels:
            axes.level(level, mix(colours.surface, colours.line, 0.5), width=1)
            _, down = axes.at(0, level)
            end = (area.x - 10, down)
            page.text(_tick_label(level), end, LEAST_TEXT, colours.muted, align=RIGHT)
        return axes

    def label_x(self, name: str) -> None:
        """The axis's name ends the row of ticks."""
        ink = self.page.colours.muted
        y = self.area.bottom + 18
        name_width = self.page.text(name, (self.area.right + 12, y), LEAST_TEXT, ink, align=RIGHT)
        limit = self.area.right - name_width - 20
        for value in ticks(self.x, most=self.area.width / X_TICK_SPACING):
            x, _ = self.at(value, 0)
            if x < limit:
                self.page.text(_tick_label(value), (x, y), LEAST_TEXT, ink, align=CENTRE)

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Where these values lie on the page. Those out of range lie on the edge."""
        across = self.area.x + _share_of(self.x, x) * self.area.width
        down = self.area.bottom - _share_of(self.y, y) * self.area.height
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def at(self, x: float, y: float) -> Point:
        across, down = self.place(x, y).tolist()
        return across, down

    def level(self, y: float, colour: str, width: float = 2) -> None:
        self.page.line(self.place(self.x, y), colour, width)

    def mark(self, x: float, colour: str, width: float = 2) -> None:
        self.page.line(self.place(x, self.y), colour, width)

    def bars(self, edges: np.ndarray, heights: np.ndarray, colour: str) -> None:
        for index in np.flatnonzero(heights):
            left, top = self.at(edges[index], heights[index])
            right, floor = self.at(edges[index + 1], self.y[0])
            bar = Box(left + 1, top, max(right - left - 2, 1), max(floor - top, 1))
            self.page.rect(bar, colour)


def _share_of(span: Range, values: ArrayLike) -> np.ndarray:
    low, high = span
    return np.clip((np.asarray(values) - low) / (high - low), 0, 1)


class ShapePen:
    """The Pen that draws a Chart as shapes."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._page = axes.page
        self._first_shape = len(axes.page.shapes)
        self.names: list[LevelName] = []  # to be placed once all the curves are drawn

    @property
    def drawn(self) -> list[Shape]:
        return self._page.shapes[self._first_shape :]

    def _thinned(self, points: np.ndarray) -> np.ndarray:
        picked = np.unique(np.linspace(0, len(points) - 1, MOST_LINE_POINTS).astype(int))
        x, y = points[picked].T
        return self._axes.place(x, y)

    def _paler(self, colour: str, share: float) -> str:
        return mix(self._page.colours.surface, colour, share)

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        if len(x) > 1:
            outline = np.concatenate([self._axes.place(x, low), self._axes.place(x, high)[::-1]])
            self._page.polygon(outline, self._paler(colour, 0.16))

    def faint(self, points: np.ndarray, colour: str) -> None:
        self._page.line(self._thinned(points), self._paler(colour, 0.4), width=1.5)

    def level(self, y: float, name: str, colour: str) -> None:
        """Curves start low and end high, so a name prefers the end that they leave clear."""
        low, high = self._axes.y
        self._level(y, self._axes.x, name, colour, prefers_left=y > (low + high) / 2)

    def stretch(self, y: float, across: Range, name: str, colour: str) -> None:
        self._level(y, across, name, colour, prefers_left=False)

    def _level(self, y: float, across: Range, name: str, colour: str, prefers_left: bool) -> None:
        ends = self._axes.place(across, y)
        self._page.line(ends, colour, width=1)
        if name:
            (left, down), (right, _) = ends.tolist()
            self.names.append(LevelName(name, colour, down, left, right, prefers_left))

    def mark(self, x: float, name: str, colour: str) -> None:
        self._axes.mark(x, colour)

    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None:
        line = self._thinned(points)
        if len(line) > 1:
            self._page.line(line, colour, width=4)
        self._page.text(marker or "●", tuple(line[-1]), LEAST_TEXT, colour, align=CENTRE)

    def dots(self, points: np.ndarray, colour: str) -> None:
        self._page.dots(self._thinned(points), colour, radius=5)


def chart(page: Page, data: Chart, box: Box) -> list[Axes]:
    """Draw a chart and, for a language model, its drift beside it. Returns the axes of each."""
    charts = data.with_kl()
    tiles = box.tiles(len(charts), gap=10, aspect=1.5)
    return [_one_chart(page, each, tile) for each, tile in zip(charts, tiles, strict=True)]


def _one_chart(page: Page, data: Chart, box: Box) -> Axes:
    across, (low, high) = data.bounds()
    if data.stretches or any(name for _, name in data.levels):
        # Leave room for a name over the highest level.
        plot_height = max(box.height - 100, 1)
        high += (high - low) * min(22 / plot_height, 0.4)
    key = []
    if data.legend:
        for index, series in enumerate(data.series):
            key.append((f"{marker(index)} {series.label}   ", page.colours.of_series(index)))
    title = f"{data.measure} ({data.key})"
    if not data.key or width_of(title) * LEAST_TEXT > box.width - 28:
        title = data.measure
    axes = Axes.labelled(page, box, x=across, y=(low, high), x_name=data.unit, title=title, key=key)
    pen = ShapePen(axes)
    data.draw(pen, page.colours)
    curves = pen.drawn
    tags = _name_marks(axes, data.marks_on_axis, clear_of=markers_among(curves))
    name_levels(page, pen.names, axes.area, clear_of=curves, tags=tags)
    return axes


def _name_marks(axes: Axes, marks: Sequence[tuple[float, str]], clear_of: list[Box]) -> list[Box]:
    """The newest is always named, and each older one if its name runs into no newer one's."""
    page = axes.page
    area = axes.area
    tags: list[Box] = []
    for x, name in reversed(marks):
        if len(name) <= 1:  # a pointer, which its line shows well enough
            continue
        width = min(LEAST_TEXT * width_of(name) + 12, area.width)
        across, _ = axes.at(x, 0)
        left = max(min(across - width / 2, area.right - width), area.x)
        if tags and left + width > tags[-1].x - 3:
            continue
        tag = Box(left, area.bottom - MARK_HEIGHT - 2, width, MARK_HEIGHT)
        tag = _moved_clear(tag, area, clear_of)
        page.rect(tag, page.colours.background, radius=6)
        page.text(name, tag.at(), LEAST_TEXT, page.colours.accent, align=CENTRE, room=width)
        tags.append(tag)
    return tags


def _moved_clear(tag: Box, area: Box, others: list[Box]) -> Box:
    """To the top of the chart, or else to the left, if it would cover one of the others."""
    covered = [other for other in others if tag.overlaps(other)]
    if not covered:
        return tag
    at_top = replace(tag, y=area.y)
    if not any(at_top.overlaps(other) for other in others):
        return at_top
    leftmost = min(other.x for other in covered)
    return replace(tag, x=max(leftmost - tag.width, area.x))
