"""Charts and clouds of points, in braille."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.app.tui.draw.braille import DOTS_DOWN, BrailleSheet
from pgarcade.app.tui.draw.lines import beside, spread
from pgarcade.render.chart import Chart, Cloud
from pgarcade.render.lines import TextLine, fit, span
from pgarcade.render.palette import Palette, mix
from pgarcade.text import count, number

TICK_WIDTH = 6
AXIS_WIDTH = TICK_WIDTH + 1
ROWS_FOR_MARKS = 3  # their names take turns, so that neighbours do not overprint
SPARKS = "▁▂▃▄▅▆"


class ChartLabel(NamedTuple):
    x: float
    y: float
    text: str
    colour: str


class BraillePen:
    """The Pen that draws a Chart in the terminal."""

    def __init__(self, sheet: BrailleSheet, data: Chart, background: str) -> None:
        self._sheet = sheet
        self._background = background
        across, up = data.bounds()
        _, self._right = across
        self._low, self._high = up
        self._labels: list[ChartLabel] = []
        self._marks = 0

    def _up(self, y: ArrayLike) -> np.ndarray:
        return (np.asarray(y) - self._low) / (self._high - self._low)

    def _places(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return points[:, 0] / self._right, self._up(points[:, 1])

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        tint = mix(self._background, colour, 0.16)
        self._sheet.band(x / self._right, self._up(low), self._up(high), tint)

    def faint(self, points: np.ndarray, colour: str) -> None:
        x, y = self._places(points)
        self._sheet.points(x, y, mix(self._background, colour, 0.45))

    def level(self, y: float, name: str, colour: str) -> None:
        """Curves start low and end high, so the name goes at the end that they leave clear."""
        height = float(self._up(y))
        self._sheet.write(0, height, "╌" * self._sheet.width, mix(self._background, colour, 0.4))
        clear_end = 1 if height < 0.5 else 0
        self._labels.append(ChartLabel(clear_end, height, name, colour))

    def stretch(self, y: float, across: tuple[float, float], name: str, colour: str) -> None:
        height = float(self._up(y))
        start, end = np.divide(across, self._right)
        for x in np.arange(start, end, 1 / self._sheet.width):
            self._sheet.write(x, height, "╌", mix(self._background, colour, 0.4))
        self._labels.append(ChartLabel(1, height, name, colour))

    def mark(self, x: float, name: str, colour: str) -> None:
        across = x / self._right
        for y in np.linspace(0, 1, DOTS_DOWN * self._sheet.height):
            self._sheet.write(across, y, "┊", colour)
        row = 0
        if len(name) > 1:
            row = self._marks % ROWS_FOR_MARKS
        up = row / max(self._sheet.height - 1, 1)
        self._labels.append(ChartLabel(across, up, name, colour))
        self._marks += 1

    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None:
        x, y = self._places(points)
        self._sheet.line(x, y, colour)
        self._labels.append(ChartLabel(x[-1], y[-1], marker, colour))

    def dots(self, points: np.ndarray, colour: str) -> None:
        for x, y in zip(*self._places(points), strict=True):
            self._labels.append(ChartLabel(x, y, "•", colour))

    def write_labels(self) -> None:
        """They go on last, so that no line crosses one."""
        for label in self._labels:
            if len(label.text) > 1:
                self._sheet.name(*label)
            else:  # a marker, which stands where its data are
                self._sheet.write(*label)


def chart(data: Chart, width: int, height: int, colours: Palette) -> list[TextLine]:
    charts = data.with_kl()
    own_width = width // len(charts)
    return beside([_one_chart(each, own_width, height, colours) for each in charts], own_width)


def _one_chart(data: Chart, width: int, height: int, colours: Palette) -> list[TextLine]:
    sheet = BrailleSheet(width - AXIS_WIDTH, height - 1)
    pen = BraillePen(sheet, data, colours.background)
    data.draw(pen, colours)
    pen.write_labels()

    (_, right), (low, high) = data.bounds()
    digits = 1 if high - low > 2 else 2
    ticks = [""] * sheet.height
    if sheet.height > 1:  # a single row holds every height
        ticks[0] = number(round(high, digits), digits)
        ticks[-1] = number(round(low, digits), digits)
    lines = []
    for tick, line in zip(ticks, sheet.lines(), strict=True):
        label = span(fit(tick, TICK_WIDTH, right=True), colours.muted)
        lines.append([label, span("│", colours.line), *line])
    origin = span("0".rjust(AXIS_WIDTH), colours.muted)
    end = span(f"{count(right)} {data.unit}", colours.muted)
    lines.append(spread([origin], [end], width))
    return lines


def cloud(data: Cloud, width: int, height: int, colours: Palette) -> list[TextLine]:
    estimate_ink = colours.of_series(0)
    mean_ink = colours.of_series(1)
    sheet = BrailleSheet(width, height - 1)
    stride = len(data.points) // (sheet.width * sheet.height) + 1
    x, y = data.points[::stride].T
    sheet.points(x, y, estimate_ink)
    mean_x, mean_y = data.mean
    sheet.write(mean_x, mean_y, "◆", mean_ink)
    sheet.write(0.5, 0.5, "✚", colours.accent)
    key = [
        span("✚ true gradient  ", colours.accent),
        span("◆ mean  ", mean_ink),
        span("⠪ one estimate  ", estimate_ink),
    ]
    return [*sheet.lines(), key]


def sparkline(values: np.ndarray, width: int) -> str:
    if len(values) == 0:
        return " " * width
    picked = values[np.linspace(0, len(values) - 1, width).astype(int)]
    if np.ptp(picked) == 0:
        return SPARKS[0] * width
    levels = (len(SPARKS) - 1) * (picked - picked.min()) / np.ptp(picked)
    return "".join(SPARKS[round(level)] for level in levels)
