"""Lines of styled text, and ways to arrange them."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from pgarcade.render.palette import Palette
from pgarcade.render.view import Table
from pgarcade.text import plain

TextLine = list[Segment]


@lru_cache(maxsize=4096)
def style(colour: str | None, on: str | None = None, bold: bool = False) -> Style:
    return Style(color=colour, bgcolor=on, bold=bold or None)


def span(
    text: str, colour: str | None = None, on: str | None = None, bold: bool = False
) -> Segment:
    return Segment(plain(text).replace("\n", " "), style(colour, on, bold))


def fit(text: str, width: int, right: bool = False) -> str:
    """Exactly this many cells wide."""
    if cell_len(text) > width:
        return set_cell_size(text, max(width - 1, 0)) + ("…" if width > 0 else "")
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def padded(line: TextLine, width: int) -> TextLine:
    return Segment.adjust_line_length(line, max(width, 0))


def spread(left: TextLine, right: TextLine, width: int) -> TextLine:
    """One at each edge. The left gives way."""
    return [*padded(left, width - Segment.get_line_length(right) - 1), span(" "), *right]


def wrapped(text: str, width: int, colour: str, bold: bool = False) -> list[TextLine]:
    rows = textwrap.wrap(text, max(width, 1), break_on_hyphens=False)
    return [[span(row, colour, bold=bold)] for row in rows]


def beside(blocks: Sequence[list[TextLine]], width: int) -> list[TextLine]:
    """Blocks as columns, each of this width."""
    rows = range(max(map(len, blocks), default=0))
    return [[s for b in blocks for s in padded(b[y] if y < len(b) else [], width)] for y in rows]


def centred(block: list[TextLine], width: int) -> list[TextLine]:
    margin = (width - max(map(Segment.get_line_length, block), default=0)) // 2
    return [[span(" " * max(margin, 0)), *line] for line in block]


def middled(block: list[TextLine], width: int, height: int) -> list[TextLine]:
    return [[] for _ in range((height - len(block)) // 2)] + centred(block, width)


def table(data: Table, colours: Palette, gap: int = 2) -> list[TextLine]:
    rows, left, chosen = data.rows, data.left, data.chosen
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for index, row in enumerate(rows, -1):
        on = colours.surface if index == chosen else None
        line = [] if chosen is None else [span("▶" if on else " ", colours.accent, on)]
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            text = (" " * gap if column else "") + fit(cell, width, right=column not in left)
            line.append(span(text, data.ink(index, column, colours), on, bold=bool(on)))
        lines.append(line)
    return lines
