"""Charts and clouds of points, in braille: each cell holds 2×4 dots."""

import itertools

import numpy as np
from numpy.typing import ArrayLike
from rich.segment import Segment

from pgarcade.app.tui.draw.lines import TextLine, beside, fit, span, spread, style
from pgarcade.render.chart import Chart, Cloud
from pgarcade.render.palette import Palette, mix
from pgarcade.text import count, number

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
BRAILLE = 0x2800
AXIS_WIDTH = 7


class BrailleSheet:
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
        spanned = (x[0] <= middles) & (middles <= x[-1])
        self._paper[(top <= rows) & (rows <= bottom) & spanned] = colour

    def write(self, x: float, y: float, text: str, colour: str) -> None:
        """Text starts at the place, or as far left of it as it needs."""
        row, column = self._dot(x, y)
        text = text[: self.width]
        start = min(int(column) // 2, self.width - len(text))
        self._text[row // 4, start : start + len(text)] = list(text)
        self._ink[row // 4, start : start + len(text)] = colour

    def lines(self) -> list[TextLine]:
        lines = []
        for row in zip(self._bits.tolist(), self._text, self._ink, self._paper, strict=True):
            line, cells = [], zip(*row, strict=True)
            for (ink, paper), run in itertools.groupby(cells, key=lambda cell: cell[2:]):
                glyphs = (text or (chr(BRAILLE + bits) if bits else " ") for bits, text, *_ in run)
                line.append(Segment("".join(glyphs), style(ink or None, paper or None)))
            lines.append(line)
        return lines


class BraillePen:
    def __init__(self, sheet: BrailleSheet, data: Chart, background: str) -> None:
        self._sheet, self._background = sheet, background
        (_, self._right), (self._low, self._high) = data.bounds()
        self._words: list[tuple[float, float, str, str]] = []  # written last, over the lines
        self._marks = 0

    def _up(self, y: ArrayLike) -> np.ndarray:
        return (np.asarray(y) - self._low) / (self._high - self._low)

    def _places(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return points[:, 0] / self._right, self._up(points[:, 1])

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        tint = mix(self._background, colour, 0.16)
        self._sheet.band(x / self._right, self._up(low), self._up(high), tint)

    def faint(self, points: np.ndarray, colour: str) -> None:
        self._sheet.points(*self._places(points), mix(self._background, colour, 0.45))

    def level(self, y: float, name: str, colour: str) -> None:
        height = float(self._up(y))
        self._sheet.write(0, height, "╌" * self._sheet.width, mix(self._background, colour, 0.4))
        self._words.append((height < 0.5, height, name, colour))

    def mark(self, x: float, name: str, colour: str) -> None:
        sheet = self._sheet
        for y in np.linspace(0, 1, 4 * sheet.height):
            sheet.write(x / self._right, y, "┊", colour)
        row = self._marks % 3 if len(name) > 1 else 0  # so that neighbours do not overprint
        self._words.append((x / self._right, row / max(sheet.height - 1, 1), name, colour))
        self._marks += 1

    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None:
        x, y = self._places(points)
        self._sheet.line(x, y, colour)
        self._words.append((x[-1], y[-1], marker, colour))

    def dots(self, points: np.ndarray, colour: str) -> None:
        self._words += [(x, y, "•", colour) for x, y in zip(*self._places(points), strict=True)]

    def finish(self) -> None:
        for word in self._words:
            self._sheet.write(*word)


def chart(data: Chart, width: int, height: int, colours: Palette) -> list[TextLine]:
    charts = data.with_kl()
    each = width // len(charts)
    return beside([_chart(one, each, height, colours) for one in charts], each)


def _chart(data: Chart, width: int, height: int, colours: Palette) -> list[TextLine]:
    dots = BrailleSheet(width - AXIS_WIDTH, height - 1)
    (_, right), (low, high) = data.bounds()
    data.draw(pen := BraillePen(dots, data, colours.background), colours)
    pen.finish()

    digits = 1 if high - low > 2 else 2
    ends = {0: high, dots.height - 1: low}
    ticks = {y: number(round(value, digits), digits) for y, value in ends.items()}
    labels = [fit(ticks.get(y, ""), AXIS_WIDTH - 1, True) for y in range(dots.height)]
    axis, rows = span("│", colours.line), zip(labels, dots.lines(), strict=True)
    lines = [[span(label, colours.muted), axis, *line] for label, line in rows]
    origin, end = " " * (AXIS_WIDTH - 1) + "0", f"{count(right)} {data.unit}"
    return [*lines, spread([span(origin, colours.muted)], [span(end, colours.muted)], width)]


def cloud(data: Cloud, width: int, height: int, colours: Palette) -> list[TextLine]:
    dots = BrailleSheet(width, height - 1)
    x, y = data.points[:: len(data.points) // (dots.width * dots.height) + 1].T
    dots.points(x, y, colours.series[0])
    dots.write(*data.mean, "◆", colours.series[1])
    dots.write(0.5, 0.5, "✚", colours.accent)
    key = [span("✚ true gradient  ", colours.accent), span("◆ mean  ", colours.series[1])]
    return [*dots.lines(), [*key, span("⠪ one estimate  ", colours.series[0])]]


def sparkline(values: np.ndarray, width: int) -> str:
    if not len(values):
        return " " * width
    picked = values[np.linspace(0, len(values) - 1, width).astype(int)]
    levels = 5 * (picked - picked.min()) / (np.ptp(picked) or 1)
    return "".join("▁▂▃▄▅▆"[round(level)] for level in levels)
