"""A page that shapes and text are put on."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.render.fonts import font_for, width_of
from pgarcade.render.palette import Palette
from pgarcade.render.shapes import Box, Dots, Line, Polygon, Rect, Shape, Text

LEAST = (1024, 768)
MIDDLE = 0.35  # of a text's size, from its baseline up to its middle
LEADING = 1.25
WORDS = r"[\u2e80-\ud7af] *|[^ \u2e80-\ud7af]+ *"  # Chinese and Japanese break anywhere
Point = tuple[float, float]


class Page:
    def __init__(self, size: tuple[int, int], colours: Palette) -> None:
        self.size, self.colours = size, colours
        self.scale = min(size[0] / LEAST[0], size[1] / LEAST[1])  # pixels to a unit
        self.box = Box(0, 0, size[0] / self.scale, size[1] / self.scale)
        self.shapes: list[Shape] = [Rect(self.box, colours.background)]

    def rect(self, box: Box, colour: str, radius: float = 0, outline: float = 0) -> None:
        self.shapes.append(Rect(Box(**vars(box)), colour, radius, outline))

    def plate(self, box: Box) -> None:
        self.rect(box, self.colours.surface, 10)

    def line(self, points: ArrayLike, colour: str, width: float = 2) -> None:
        self.shapes.append(Line(np.asarray(points, float), colour, width))

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self.shapes.append(Polygon(np.asarray(points, float), colour))

    def dots(self, points: ArrayLike, colour: str, radius: float) -> None:
        self.shapes.append(Dots(np.asarray(points, float).reshape(-1, 2), colour, radius))

    def arrow(self, start: ArrayLike, end: ArrayLike, colour: str, width: float = 3) -> None:
        tip = np.asarray(end, float)
        if (length := float(np.hypot(*(along := tip - np.asarray(start))))) < 1:
            return
        head = along / length * min(3 * width + 4, length)
        across = head[::-1] * (0.5, -0.5)
        self.line([np.asarray(start), tip - 0.9 * head], colour, width)
        self.polygon([tip, tip - head + across, tip - head - across], colour)

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: str,
        align: float = 0,
        *,
        bold: bool = False,
        room: float = np.inf,
    ) -> float:
        """`align` is 0 to start at the point, 0.5 to centre on it and 1 to end there.

        It shrinks, and at last is cut, to fit the room. Returns its width.
        """
        if not text:
            return 0
        font = font_for(text, bold)
        size = max(0.6 * size, min(size, room / max(width_of(text, font), 0.1)))
        while len(text) > 1 and size * width_of(text, font) > room + 1:
            text = text[:-2] + "…"
        width = size * width_of(text, font)
        x, y = at[0] - align * width, at[1] + MIDDLE * size
        self.shapes.append(Text(text, x, y, size, colour, font))
        return width

    def spans(self, spans: Sequence[tuple[str, str]], box: Box, size: float) -> None:
        """One centred line, from pairs of text and colour."""
        widths = [width_of(text, font_for(text)) for text, _ in spans]
        size = min(size, box.width / max(sum(widths), 0.1))
        x, y = box.at()[0] - size * sum(widths) / 2, box.at()[1]
        for text, colour in spans:
            x += self.text(text, (x, y), size, colour)

    def paragraph(self, text: str, box: Box, size: float, colour: str, align: float = 0.5) -> None:
        """Wrapped, and as large as fits the box."""
        while len(lines := wrap(text, box.width / size)) * LEADING * size > box.height and size > 9:
            size *= 0.94
        for index, line in enumerate(lines):
            y = box.at()[1] + (index - (len(lines) - 1) / 2) * LEADING * size
            self.text(line, (box.at(align)[0], y), size, colour, align, room=box.width)


def wrap(text: str, room: float) -> list[str]:
    """Lines no wider than `room` at a size of 1."""
    font, lines, used = font_for(text), [""], 0.0
    for word in re.findall(WORDS, text):
        if used and used + width_of(word.rstrip(), font) > room:
            lines, used = [*lines, ""], 0
        lines[-1] += word
        used += width_of(word, font)
    return [line.rstrip() for line in lines]
