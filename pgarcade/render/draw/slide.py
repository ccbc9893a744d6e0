"""Text, typeset maths and an image."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pgarcade.render.figures import Block, Slide
from pgarcade.render.fonts import BOLD, MONO, PLAIN, width_of
from pgarcade.render.maths import typeset
from pgarcade.render.page import LEADING, MIDDLE, WORDS, Page, Point
from pgarcade.render.shapes import Box, Picture
from pgarcade.render.view import View

TEXT_SIZE = 42
MATHS = 1.3  # a formula on a line of its own is this many times the size of the text


def draw(page: Page, figure: Slide, view: View, box: Box) -> None:
    if figure.image is not None:
        place = box.take(0.45, 24) if figure.blocks or figure.maths else box
        page.shapes.append(Picture(figure.image, place.fitted(*figure.image.shape[1::-1])))
    formulas, size, start = list(map(typeset, figure.maths)), float(TEXT_SIZE), len(page.shapes)
    while True:
        width, height = _set_blocks(page, figure.blocks, Box(0, 0, box.width - 20, 0), size)
        del page.shapes[start:]  # that was only to measure it
        scale = min([MATHS * size, *(box.width / max(each.width, 0.1) for each in formulas)])
        total = height + sum((each.height + 0.6) * scale for each in formulas)
        if (total <= box.height and width <= box.width) or size < 6:
            break
        size *= 0.95
    y = box.y + (box.height - total) / 2
    for formula in formulas:
        corner = (
            box.at()[0] - formula.width * scale / 2,
            y + (formula.height - formula.depth) * scale,
        )
        page.formula(formula, corner, scale, page.colours.text)
        y += (formula.height + 0.6) * scale
    _set_blocks(page, figure.blocks, Box(box.at()[0] - width / 2, y, box.width - 20, 0), size)


def _set_blocks(page: Page, blocks: Sequence[Block], box: Box, size: float) -> tuple[float, float]:
    """Returns the width and the height that they took."""
    y, right = box.y, box.x
    for style, group in itertools.groupby(blocks, lambda block: block.style):
        rows, scale = list(group), size * {"heading": 1.3, "code": 0.8}.get(style, 1)
        widths = [[sum(_width(*span) for span in cell) for cell in row.cells] for row in rows]
        columns = itertools.zip_longest(*widths, fillvalue=0)  # of a table
        starts = np.cumsum([0, *(max(each) + 1.2 for each in columns)]) * scale
        for block in rows:
            left, top = box.x + 1.3 * scale * block.depth, y + scale * (LEADING / 2 + MIDDLE)
            page.write(
                block.mark,
                (left - scale * (width_of(block.mark) + 0.4), top),
                scale,
                page.colours.muted,
                PLAIN,
            )
            for cell, offset in zip(block.cells, starts, strict=False):
                edge = np.inf if style in ("code", "row") else box.right
                x, base = _set_line(page, cell, Box(left + offset, top, edge - left, 0), scale)
                right, y = max(right, x), base + scale * (LEADING / 2 - MIDDLE)
            y += scale * (0.05 if style == "code" else 0.4)
        y += 0.25 * scale
    return right - box.x, y - box.y


def _font(kind: str) -> Path:
    return {"code": MONO, "strong": BOLD, "heading": BOLD}.get(kind, PLAIN)


def _width(text: str, kind: str) -> float:
    return typeset(text).width if kind == "maths" else width_of(text, _font(kind))


def _set_line(page: Page, spans: Sequence[tuple[str, str]], box: Box, size: float) -> Point:
    """It wraps at the box's edge. Returns how far right it went, and its last baseline."""
    x, y, right, colours = box.x, box.y, box.x, page.colours
    for text, kind in spans:
        ink = {"code": colours.series[0], "strong": colours.accent}.get(kind, colours.text)
        line, start = "", x  # whole lines can be searched and copied
        for word in [text] if kind in ("code", "maths") else re.findall(rf" +|{WORDS}", text):
            if x > box.x and x + size * _width(word.rstrip(), kind) > box.right:
                page.write(line, (start, y), size, ink, _font(kind))
                line, start, x, y = "", box.x, box.x, y + LEADING * size
            line, x = line + word, x + size * _width(word, kind)
            right = max(right, x - size * _width(word[len(word.rstrip()) :], "plain"))
        if kind == "maths":
            page.formula(typeset(text), (start, y), size, ink)
        else:
            page.write(line, (start, y), size, ink, _font(kind))
    return right, y
