"""Charts and clouds of points, in braille: each cell holds 2×4 dots."""

import itertools

import numpy as np
from rich.segment import Segment

from pgarcade.text import count, number, score
from pgarcade.tui.draw.lines import Line, fit, span, spread, style
from pgarcade.view.chart import Chart, Cloud
from pgarcade.view.palette import MARKERS, Palette, mix

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
BRAILLE = 0x2800
AXIS_WIDTH = 7


class Dots:
    """A sheet to draw on. Places run from 0 to 1, rightwards and upwards."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 1), max(height, 1)
        self._bits = np.zeros((self.height, self.width), dtype=np.int64)
        self._text, self._ink, self._paper = np.full((3, self.height, self.width), "", dtype=object)

    def _dot(self, x: np.ndarray | float, y: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        rows = np.rint((1 - np.clip(y, 0, 1)) * (4 * self.height - 1)).astype(int)
        return rows, np.rint(np.clip(x, 0, 1) * (2 * self.width - 1)).astype(int)

    def points(self, x: np.ndarray, y: np.ndarray, colour: str) -> None:
        rows, columns = self._dot(x, y)
        cells = (rows // 4, columns // 2)
        self._bits[cells] *= self._ink[cells] == colour  # a cell has one colour: the last wins
        np.bitwise_or.at(self._bits, cells, DOT_BITS[rows % 4, columns % 2])
        self._ink[cells], self._text[cells] = colour, ""

    def line(self, x: np.ndarray, y: np.ndarray, colour: str) -> None:
        lengths = np.hypot(np.diff(x) * 2 * self.width, np.diff(y) * 4 * self.height)
        along = np.concatenate([[0], lengths.cumsum()])
        places = np.linspace(0, along[-1], int(1.5 * along[-1]) + 1)
        self.points(np.interp(places, along, x), np.interp(places, along, y), colour)

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        middles = (np.arange(self.width) + 0.5) / self.width
        top, bottom = (self._dot(0, np.interp(middles, x, edge))[0] // 4 for edge in (high, low))
        rows = np.arange(self.height)[:, None]
        self._paper[(top <= rows) & (rows <= bottom) & (x[0] <= middles) & (middles <= x[-1])] = (
            colour
        )

    def write(self, x: float, y: float, text: str, colour: str) -> None:
        """Text starts at the place, or as far left of it as it needs."""
        row, column = self._dot(x, y)
        text = text[: self.width]
        start = min(int(column) // 2, self.width - len(text))
        self._text[row // 4, start : start + len(text)] = list(text)
        self._ink[row // 4, start : start + len(text)] = colour

    def lines(self) -> list[Line]:
        lines = []
        for row in zip(self._bits.tolist(), self._text, self._ink, self._paper, strict=True):
            runs = itertools.groupby(zip(*row, strict=True), key=lambda cell: cell[2:])
            lines.append(
                [
                    Segment(
                        "".join(
                            text or (chr(BRAILLE + bits) if bits else " ") for bits, text, *_ in run
                        ),
                        style(ink or None, paper or None),
                    )
                    for (ink, paper), run in runs
                ]
            )
        return lines


def chart(data: Chart, width: int, height: int, colours: Palette) -> list[Line]:
    dots = Dots(width - AXIS_WIDTH, height - 1)
    right, low, high = data.bounds()

    def up(value: np.ndarray | float) -> np.ndarray:
        return (np.asarray(value) - low) / (high - low)

    for level, _ in data.levels:
        dots.write(0, float(up(level)), "╌" * dots.width, colours.line)
    for place, _ in data.marks:
        for y in np.linspace(0, 1, 4 * dots.height):
            dots.write(place / right, y, "┊", colours.accent)
    drawn = [(i % 8, each) for i, each in enumerate(data.series) if len(each.points)]
    for index, series in drawn:
        x, ink = series.points[:, 0] / right, colours.series[index]
        if series.band is not None:
            tint = mix(colours.background, ink, 0.16)
            dots.band(x, up(series.band[:, 0]), up(series.band[:, 1]), tint)
        dots.line(x, up(series.points[:, 1]), ink)
    for level, name in data.levels:
        dots.write(name == "random", float(up(level)), f"{name} {score(level)} ", colours.muted)
    for index, (place, name) in enumerate(data.marks):
        row = index % 3 if len(name) > 1 else 0  # so that neighbours do not overprint
        dots.write(place / right, row / max(dots.height - 1, 1), name, colours.accent)
    for index, series in drawn if len(data.series) > 1 else ():
        x, y = series.points[-1]
        dots.write(x / right, float(up(y)), MARKERS[index], colours.series[index])

    digits = 1 if high - low > 2 else 2
    ends = {0: high, dots.height - 1: low}
    ticks = {y: number(round(value, digits), digits) for y, value in ends.items()}
    labels = [fit(ticks.get(y, ""), AXIS_WIDTH - 1, True) for y in range(dots.height)]
    lines = [
        [span(labels[y], colours.muted), span("│", colours.line), *line]
        for y, line in enumerate(dots.lines())
    ]
    origin, end = " " * (AXIS_WIDTH - 1) + "0", f"{count(right)} {data.unit}"
    return [*lines, spread([span(origin, colours.muted)], [span(end, colours.muted)], width)]


def cloud(data: Cloud, width: int, height: int, colours: Palette) -> list[Line]:
    dots = Dots(width, height - 1)
    x, y = data.points[:: len(data.points) // (dots.width * dots.height) + 1].T
    dots.points(x, y, colours.up)
    dots.write(*data.mean, "◆", colours.down)
    dots.write(0.5, 0.5, "✚", colours.accent)
    key = {"✚ true gradient": colours.accent, "◆ mean": colours.down, "⠪ one estimate": colours.up}
    return [*dots.lines(), [span(f"{text}  ", ink) for text, ink in key.items()]]


def sparkline(values: np.ndarray, width: int) -> str:
    if not len(values):
        return " " * width
    picked = values[np.linspace(0, len(values) - 1, width).astype(int)]
    levels = 5 * (picked - picked.min()) / (np.ptp(picked) or 1)
    return "".join("▁▂▃▄▅▆"[round(level)] for level in levels)
