"""Lines of styled text, which are to the terminal what shapes are to the window."""

import textwrap
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from pgarcade.render.palette import Palette
from pgarcade.render.view import Table
from pgarcade.text import plain

TextLine = list[Segment]
RISING_BLOCKS = " ▁▂▃▄▅▆▇█"  # a cell, filled by eighths


@lru_cache(maxsize=4096)
def style(colour: str | None, on: str | None = None, bold: bool = False) -> Style:
    # With bold=False, Rich would switch off the boldness of the widget around the text.
    if bold:
        return Style(color=colour, bgcolor=on, bold=True)
    return Style(color=colour, bgcolor=on)


@lru_cache(maxsize=4096)
def span(
    text: str, colour: str | None = None, on: str | None = None, bold: bool = False
) -> Segment:
    """A stretch of text in one style. It stays on its line, and cannot hold an escape code."""
    one_line = plain(text).replace("\n", " ")
    return Segment(one_line, style(colour, on, bold))


def fit(text: str, width: int, right: bool = False) -> str:
    """The text, cut or padded to exactly this many cells."""
    if width <= 0:
        return ""
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    padding = " " * (width - cell_len(text))
    if right:
        return padding + text
    return text + padding


def wrapped(text: str, width: int, colour: str, bold: bool = False) -> list[TextLine]:
    rows = textwrap.wrap(text, max(width, 1), break_on_hyphens=False)
    return [[span(row, colour, bold=bold)] for row in rows]


def table(data: Table, colours: Palette, gap: int = 2) -> list[TextLine]:
    widths = [max(map(cell_len, column)) for column in zip(*data.rows, strict=True)]
    lines = []
    for index, row in enumerate(data.rows, start=Table.HEADINGS):
        is_chosen = index == data.chosen
        behind = colours.surface if is_chosen else None
        line = []
        if is_chosen:
            line.append(span("▶", colours.accent, behind))
        elif data.chosen is not None:
            line.append(span(" ", colours.accent))
        for column, cell in enumerate(row):
            text = fit(cell, widths[column], right=column not in data.left)
            if column > 0:
                text = " " * gap + text
            line.append(span(text, data.ink(index, column, colours), behind, bold=is_chosen))
        lines.append(line)
    return lines
