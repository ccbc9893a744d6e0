"""A slide of a talk: text, typeset maths and an image."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgarcade.render.figure import Figure
from pgarcade.render.fonts import BOLD, MONO, PLAIN, width_of
from pgarcade.render.maths import typeset
from pgarcade.render.page import LEADING, MIDDLE, WORDS, Page
from pgarcade.render.shapes import Box, Picture
from pgarcade.render.view import View

LARGEST_TEXT = 42.0
SMALLEST_TEXT = 6
MARGIN = 20
# These are multiples of the text's size.
STYLE_SIZES = {"heading": 1.3, "code": 0.8}
FORMULA_SIZE = 1.3
FORMULA_GAP = 0.6
INDENT = 1.3
COLUMN_GAP = 1.2

Cell = tuple[tuple[str, str], ...]  # pairs of text and its kind: plain, strong, code or maths


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, an item of a list, a line of code or a row of a table."""

    style: str
    cells: tuple[Cell, ...]
    mark: str = ""  # an item's bullet or number
    depth: int = 0  # in how many lists it is


class SlideFit(NamedTuple):
    """The sizes at which a slide is set, and the room that it then takes."""

    text_size: float
    formula_size: float
    width: float
    height: float


@dataclass(frozen=True)
class Slide(Figure):
    blocks: tuple[Block, ...]
    maths: tuple[str, ...]
    image: np.ndarray | None

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        if self.image is not None:
            place = box
            if self.blocks or self.maths:
                place = box.take(0.45, gap=24)
            rows, columns = self.image.shape[:2]
            page.add(Picture(self.image, place.fitted(columns, rows)))

        fit = self._largest_fit(page, box)
        y = box.y + (box.height - fit.height) / 2
        for tex in self.maths:
            formula = typeset(tex)
            left = box.middle_x - formula.width * fit.formula_size / 2
            baseline = y + (formula.height - formula.depth) * fit.formula_size
            page.formula(formula, (left, baseline), fit.formula_size, page.colours.text)
            y += (formula.height + FORMULA_GAP) * fit.formula_size
        left = box.middle_x - fit.width / 2
        Typesetter(page, left, top=y, width=box.width - MARGIN).set(self.blocks, fit.text_size)

    def _largest_fit(self, page: Page, box: Box) -> SlideFit:
        size = LARGEST_TEXT
        while True:
            fit = self._measure(page, box, size)
            fits = fit.height <= box.height and fit.width <= box.width
            if fits or size < SMALLEST_TEXT:
                return fit
            size *= 0.95

    def _measure(self, page: Page, box: Box, size: float) -> SlideFit:
        """Set the text on a page that is thrown away, to see how much room it takes."""
        trial = Typesetter(Page(page.size, page.colours), left=0, top=0, width=box.width - MARGIN)
        trial.set(self.blocks, size)
        formulas = [typeset(tex) for tex in self.maths]
        formula_size = FORMULA_SIZE * size
        for formula in formulas:
            formula_size = min(formula_size, box.width / max(formula.width, 0.1))
        formulas_height = sum((each.height + FORMULA_GAP) * formula_size for each in formulas)
        return SlideFit(size, formula_size, width=trial.rightmost, height=trial.y + formulas_height)


class Typesetter:
    """Sets blocks down a page, and keeps track of how far they reach."""

    def __init__(self, page: Page, left: float, top: float, width: float) -> None:
        self._page = page
        self._left = left
        self._right = left + width
        self.y = top
        self.rightmost = left

    def set(self, blocks: Sequence[Block], size: float) -> None:
        for style, group in itertools.groupby(blocks, lambda block: block.style):
            alike = list(group)
            own_size = size * STYLE_SIZES.get(style, 1)
            offsets = _column_offsets(alike) * own_size
            for block in alike:
                self._set_block(block, offsets, own_size)
            self.y += 0.25 * own_size

    def _set_block(self, block: Block, offsets: np.ndarray, size: float) -> None:
        left = self._left + INDENT * size * block.depth
        baseline = self.y + size * (LEADING / 2 + MIDDLE)
        mark_start = (left - size * (width_of(block.mark) + 0.4), baseline)
        self._page.write(block.mark, mark_start, size, self._page.colours.muted, font=PLAIN)
        wraps = block.style not in ("code", "row")
        width = self._right - left if wraps else np.inf
        for cell, offset in zip(block.cells, offsets, strict=False):
            last_baseline = self._set_cell(cell, Box(left + offset, baseline, width, 0), size)
            self.y = last_baseline + size * (LEADING / 2 - MIDDLE)
        gap = 0.05 if block.style == "code" else 0.4
        self.y += gap * size

    def _set_cell(self, cell: Cell, line: Box, size: float) -> float:
        """Start on this baseline, and wrap at its end. Returns the last baseline."""
        page = self._page
        inks = {"code": page.colours.of_series(0), "strong": page.colours.accent}
        x = line.x
        y = line.y
        self.rightmost = max(self.rightmost, x)
        for text, kind in cell:
            ink = inks.get(kind, page.colours.text)
            # Words are written a line at a time, so that a file's text can be searched and copied.
            unwritten = ""
            start = x
            for word in _words(text, kind):
                end = x + size * _width(word.rstrip(), kind)
                if x > line.x and end > line.right:
                    page.write(unwritten, (start, y), size, ink, font=_font(kind))
                    unwritten = ""
                    x = line.x
                    start = x
                    y += LEADING * size
                unwritten += word
                x += size * _width(word, kind)
                spaces = word.removeprefix(word.rstrip())
                self.rightmost = max(self.rightmost, x - size * width_of(spaces))
            if kind == "maths":
                page.formula(typeset(text), (start, y), size, ink)
            else:
                page.write(unwritten, (start, y), size, ink, font=_font(kind))
        return y


def _column_offsets(rows: list[Block]) -> np.ndarray:
    """Where each column of a table starts, at a size of 1. Other blocks have one column."""
    widths = [[_cell_width(cell) for cell in row.cells] for row in rows]
    columns = itertools.zip_longest(*widths, fillvalue=0)
    column_widths = [max(column) + COLUMN_GAP for column in columns]
    return np.cumsum([0, *column_widths])


def _words(text: str, kind: str) -> list[str]:
    """The pieces between which a line may break."""
    if kind in ("code", "maths"):
        return [text]
    return re.findall(rf" +|{WORDS}", text)


def _font(kind: str) -> Path:
    if kind == "code":
        return MONO
    if kind in ("strong", "heading"):
        return BOLD
    return PLAIN


def _cell_width(cell: Cell) -> float:
    return sum(_width(text, kind) for text, kind in cell)


def _width(text: str, kind: str) -> float:
    if kind == "maths":
        return typeset(text).width
    return width_of(text, _font(kind))
