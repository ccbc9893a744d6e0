"""A page that shapes and text are put on."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.render.fonts import BOLD, PLAIN, runs_of, width_of
from pgarcade.render.maths import Formula, typeset
from pgarcade.render.palette import Palette
from pgarcade.render.shapes import Box, Dots, Glyph, Line, Polygon, Rect, Shape, Text

WIDE, UPRIGHT = (1024, 768), (800, 1100)  # the least that a page measures
LEAST_TEXT = 23  # 32 pixels at 1920×1080, and 11 on a phone that is 390 wide
MIDDLE = 0.33  # of a text's size, from its baseline up to its middle
LEADING = 1.2
WORDS = r"[\u2e80-\ud7af] *|[^ \u2e80-\ud7af]+ *"  # Chinese and Japanese break anywhere
Point = tuple[float, float]


class Page:
    def __init__(
        self, size: tuple[int, int], colours: Palette, game: str = "", swapped: bool = False
    ) -> None:
        self.size, self.colours, self.upright = size, colours, size[1] > size[0]
        self.game, self.swapped = "" if swapped else game, swapped  # as in View
        self.timelines: list[tuple[Box, range]] = []  # where a click chooses one of these steps
        least = UPRIGHT if self.upright else WIDE
        self.scale = min(size[0] / least[0], size[1] / least[1])  # pixels to a unit
        self.box = Box(0, 0, size[0] / self.scale, size[1] / self.scale)
        self.shapes: list[Shape] = [Rect(self.box, colours.background)]

    def rect(self, box: Box, colour: str, radius: float = 0, outline: float = 0) -> None:
        self.shapes.append(Rect(Box(**vars(box)), colour, radius, outline))

    def plate(self, box: Box) -> None:
        self.rect(box, self.colours.surface, 12)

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
        font = BOLD if bold else PLAIN
        size = max(LEAST_TEXT, min(size, room / max(width_of(text, font), 0.1)))
        while len(text) > 1 and size * width_of(text, font) > room + 1:
            text = text[:-2] + "…"
        width = size * width_of(text, font)
        self.write(text, (at[0] - align * width, at[1] + MIDDLE * size), size, colour, font)
        return width

    def write(self, text: str, start: Point, size: float, colour: str, font: Path) -> None:
        """From a point on its baseline."""
        x, y = start
        for run, own_font, width in runs_of(text, font):
            self.shapes.append(Text(run, x, y, size, colour, own_font))
            x += size * width

    def spans(self, spans: Sequence[tuple[str, str]], box: Box, size: float) -> None:
        """One centred line, from pairs of text and colour. Short of room, the last go."""
        kept = list(spans)
        while kept[1:] and LEAST_TEXT * sum(width_of(text) for text, _ in kept) > box.width:
            kept.pop()
        width = sum(width_of(text) for text, _ in kept)
        size = max(LEAST_TEXT, min(size, box.width / max(width, 0.1)))
        x, y = max(box.x, box.at()[0] - size * width / 2), box.at()[1]
        for text, colour in kept:
            x += self.text(text, (x, y), size, colour, room=box.width)

    def paragraph(self, text: str, box: Box, size: float, colour: str, align: float = 0.5) -> None:
        """Wrapped, and as large as fits the box."""
        while text_height(text, box.width, size) > box.height + 1 and size > LEAST_TEXT:
            size = max(0.94 * size, LEAST_TEXT)
        lines = wrap(text, box.width / size)
        evenly = wrap(text, min(width_of(text) / len(lines) + 4, box.width / size))
        lines = evenly if len(evenly) == len(lines) else lines  # so that no word is left alone
        for index, line in enumerate(lines):
            y = box.at()[1] + (index - (len(lines) - 1) / 2) * LEADING * size
            self.text(line, (box.at(align)[0], y), size, colour, align, room=box.width)

    def maths(self, tex: str, box: Box, size: float, colour: str) -> None:
        """In the middle of the box, and as large as fits its width."""
        formula = typeset(tex)
        size = min(size, box.width / max(formula.width, 0.1))
        x, y = box.at()
        self.formula(formula, (x - size * formula.width / 2, y + 0.25 * size), size, colour)

    def formula(self, formula: Formula, start: Point, size: float, colour: str) -> None:
        x, y = start
        for each, role in formula.glyphs:
            ink = getattr(self.colours, role) if role else colour
            place = x + size * each.x, y + size * each.y, size * each.size
            self.shapes.append(Glyph(each.font, each.code, *place, ink))
        for rule in formula.rules:
            corner = x + size * rule.x, y + size * rule.y
            self.rect(Box(*corner, size * rule.width, size * rule.height), colour)


def text_height(text: str, width: float, size: float) -> float:
    return len(wrap(text, width / size)) * LEADING * size


def wrap(text: str, room: float) -> list[str]:
    """Lines no wider than `room` at a size of 1."""
    lines, used = [""], 0.0
    for word in re.findall(WORDS, text):
        if used and used + width_of(word.rstrip()) > room:
            lines, used = [*lines, ""], 0
        lines[-1] += word
        used += width_of(word)
    return [line.rstrip() for line in lines]
