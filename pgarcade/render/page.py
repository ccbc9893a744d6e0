"""A page that shapes and text are put on."""

import bisect
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.data.targets import Target
from pgarcade.render.direction import directed, starts_right_to_left
from pgarcade.render.fonts import BOLD, PLAIN, clusters_of, runs_of, width_of
from pgarcade.render.maths import Formula, typeset
from pgarcade.render.palette import Palette
from pgarcade.render.shapes import Box, Dots, Glyph, Line, Polygon, Rect, Shape, Text

# The least that a page measures, in units.
WIDE = (1024, 768)
UPRIGHT = (800, 1100)
LEAST_TEXT = 23  # 32 pixels at 1920×1080, and 11 on a phone that is 390 wide
MIDDLE = 0.33  # of a text's size, from its baseline up to its middle
LEADING = 1.2  # of a text's size, from one line to the next
WORDS = r"[\u2e80-\ud7af] *|[^ \u2e80-\ud7af]+ *"  # Chinese and Japanese break anywhere
# Shares of the way across a text or a box.
LEFT = 0.0
CENTRE = 0.5
RIGHT = 1.0
Point = tuple[float, float]
Span = tuple[str, str]  # a text and its colour


class Writing(NamedTuple):
    """A line of text or a formula that is on a page."""

    words: str
    shapes: range  # which of the page's


class Page:
    def __init__(
        self, size: tuple[int, int], colours: Palette, game: str = "", swapped: bool = False
    ) -> None:
        """`size` is in pixels. `game` and `swapped` are as in View."""
        width, height = size
        self.size = size
        self.colours = colours
        self.upright = height > width
        self.swapped = swapped
        self.game = "" if swapped else game  # whose art stands for the pixels
        least_width, least_height = UPRIGHT if self.upright else WIDE
        self.scale = min(width / least_width, height / least_height)  # pixels to a unit
        self.box = Box(0, 0, width / self.scale, height / self.scale)
        self.shapes: list[Shape] = [Rect(self.box, colours.background)]
        self.timelines: list[tuple[Box, range]] = []  # where a click chooses one of these steps
        self.targets: list[tuple[Box, Target]] = []  # for a pointer. Later ones lie on top
        self.writings: list[Writing] = []
        self.cut_texts: list[str] = []  # as they were before they lost their ends

    def add(self, shape: Shape) -> None:
        self.shapes.append(shape)

    def rect(self, box: Box, colour: str, radius: float = 0, outline: float = 0) -> None:
        copy = Box(
            box.x, box.y, box.width, box.height
        )  # the caller may go on to cut bands off its own
        self.add(Rect(copy, colour, radius, outline))

    def plate(self, box: Box) -> None:
        self.rect(box, self.colours.surface, radius=12)

    def line(self, points: ArrayLike, colour: str, width: float = 2) -> None:
        self.add(Line(np.asarray(points, float), colour, width))

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self.add(Polygon(np.asarray(points, float), colour))

    def dots(self, points: ArrayLike, colour: str, radius: float) -> None:
        self.add(Dots(np.asarray(points, float).reshape(-1, 2), colour, radius))

    def arrow(self, start: ArrayLike, end: ArrayLike, colour: str, width: float = 3) -> None:
        tail = np.asarray(start, float)
        tip = np.asarray(end, float)
        along = tip - tail
        length = float(np.hypot(along[0], along[1]))
        if length < 1:
            return
        head = along / length * min(3 * width + 4, length)
        across = np.array([head[1], -head[0]]) / 2
        self.line([tail, tip - 0.9 * head], colour, width)
        self.polygon([tip, tip - head + across, tip - head - across], colour)

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: str,
        align: float = LEFT,
        *,
        bold: bool = False,
        room: float = np.inf,
    ) -> float:
        """One line, with its left end, its centre or its right end at the point.

        It shrinks, and at last is cut, to fit the room. Returns its width.
        """
        font = BOLD if bold else PLAIN
        size = max(LEAST_TEXT, _size_to_fit(size, width_of(text, font), room))
        if len(text) > 1 and size * width_of(text, font) > room + 1:
            self.cut_texts.append(text)
            text = _cut_to_fit(text, (room + 1) / size, font)
        width = size * width_of(text, font)
        x, y = at
        self.write(text, (x - align * width, y + MIDDLE * size), size, colour, font=font)
        return width

    def write(self, text: str, start: Point, size: float, colour: str, font: Path) -> None:
        """From a point on its baseline."""
        x, y = start
        first = len(self.shapes)
        for run in runs_of(text, font):
            self.add(Text(run.text, x=x, y=y, size=size, colour=colour, font=run.font))
            x += size * run.width
        self.writings.append(Writing(text, range(first, len(self.shapes))))

    def spans(self, spans: Sequence[Span], box: Box, size: float) -> None:
        """One centred line of several colours. Short of room, it drops the last spans."""
        kept = list(spans)
        while len(kept) > 1 and LEAST_TEXT * _width_of_spans(kept) > box.width:
            kept.pop()
        width = _width_of_spans(kept)
        size = max(LEAST_TEXT, _size_to_fit(size, width, box.width))
        x = max(box.x, box.middle_x - size * width / 2)
        for text, colour in kept:
            x += self.text(text, (x, box.middle_y), size, colour, room=box.width)

    def paragraph(
        self, text: str, box: Box, size: float, colour: str, align: float = CENTRE
    ) -> None:
        """Wrapped, and as large as fits the box."""
        while text_height(text, box.width, size) > box.height + 1 and size > LEAST_TEXT:
            size = max(0.94 * size, LEAST_TEXT)
        lines = _wrap_evenly(text, box.width / size)
        x, _ = box.at(align)
        for index, line in enumerate(lines):
            lines_below_middle = index - (len(lines) - 1) / 2
            y = box.middle_y + lines_below_middle * LEADING * size
            in_order = directed(line, starts_right_to_left(text))
            self.text(in_order, (x, y), size, colour, align=align, room=box.width)

    def maths(self, tex: str, box: Box, size: float, colour: str) -> None:
        """In the middle of the box, and as large as fits its width."""
        formula = typeset(tex)
        size = _size_to_fit(size, formula.width, box.width)
        start = (box.middle_x - size * formula.width / 2, box.middle_y + 0.25 * size)
        self.formula(formula, start, size, colour)

    def formula(self, formula: Formula, start: Point, size: float, colour: str) -> None:
        """From a point on its baseline."""
        x, y = start
        first = len(self.shapes)
        for glyph, role in formula.glyphs:
            ink = colour
            if role:
                ink = getattr(self.colours, role)
            placed = Glyph(
                font=glyph.font,
                code=glyph.code,
                x=x + size * glyph.x,
                y=y + size * glyph.y,
                size=size * glyph.size,
                colour=ink,
            )
            self.add(placed)
        for rule in formula.rules:
            bar = Box(x + size * rule.x, y + size * rule.y, size * rule.width, size * rule.height)
            self.rect(bar, colour)
        self.writings.append(Writing(formula.tex, range(first, len(self.shapes))))


def _cut_to_fit(text: str, room: float, font: Path) -> str:
    """As much of its start as fits before an ellipsis. `room` is at a size of 1."""
    lengths = range(1, len(text))
    kept = bisect.bisect(lengths, room, key=lambda length: width_of(text[:length] + "…", font))
    return text[:kept] + "…"


def _size_to_fit(size: float, width: float, room: float) -> float:
    """`width` is at a size of 1."""
    return min(size, room / max(width, 0.1))


def _width_of_spans(spans: Sequence[Span]) -> float:
    return sum(width_of(text) for text, _ in spans)


def text_height(text: str, width: float, size: float) -> float:
    return len(wrap(text, width / size)) * LEADING * size


def broken(word: str, room: float, font: Path = PLAIN) -> list[str]:
    """A word, in as few parts as are no wider than `room` at a size of 1."""
    if width_of(word.rstrip(), font) <= room + 1e-6:
        return [word]
    parts = [""]
    for letter in clusters_of(word):
        if parts[-1] and width_of(parts[-1] + letter, font) > room:
            parts.append("")
        parts[-1] += letter
    return parts


def wrap(text: str, room: float) -> list[str]:
    """Lines no wider than `room` at a size of 1."""
    lines = [""]
    used = 0.0
    words = [part for word in re.findall(WORDS, text) for part in broken(word, room)]
    for word in words:
        if used > 0 and used + width_of(word.rstrip()) > room:
            lines.append("")
            used = 0
        lines[-1] += word
        used += width_of(word)
    return [line.rstrip() for line in lines]


def _wrap_evenly(text: str, room: float) -> list[str]:
    """As few lines as `wrap` gives, but of like lengths, so that no word is left alone."""
    lines = wrap(text, room)
    longest_word = max(map(width_of, re.findall(WORDS, text)), default=0)
    even_length = max(width_of(text) / len(lines) + 4, longest_word)
    even_lines = wrap(text, min(even_length, room))
    if len(even_lines) == len(lines):
        return even_lines
    return lines
