"""Numbers in rows: a table, and a list of named facts."""

from collections.abc import Sequence

import numpy as np

from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.page import LEADING, LEAST_TEXT, LEFT, RIGHT, Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Table

ROW_HEIGHT = 34  # what to allow for each row of a table that shares its page
TALLEST_ROW = 110
LEAST_FACT_HEIGHT = 27
COLUMN_GAP = 0.8  # the least, at a size of 1


def draw_facts(page: Page, facts: Sequence[tuple[str, str]], box: Box) -> None:
    """Short of room, the first three and the last are kept."""
    if not facts:
        return
    colours = page.colours
    if len(facts) * LEAST_FACT_HEIGHT > box.height:
        *others, last = facts
        facts = [*others[:3], last]
    for (name, value), row in zip(facts, box.grid(columns=1, rows=len(facts)), strict=True):
        size = min(38, row.height * 0.8)
        ink = colours.text
        if name.endswith(("weight", "reward")):
            ink = colours.by_sign(value)
        taken = page.text(value, row.at(RIGHT), size, ink, align=RIGHT, bold=True)
        page.text(name, row.at(LEFT), size, colours.muted, room=row.width - taken - 12)


def draw_table(page: Page, table: Table, box: Box) -> None:
    """Short of room, it drops the last columns, and the rows furthest from the chosen one."""
    rows = _rows_in_sight(table, box.height)
    widths = _widths_of_columns_in_sight(list(rows.values()), box.width)
    height = min(box.height / len(rows), TALLEST_ROW)
    size = max(LEAST_TEXT, min(height * 0.66, box.width / widths.sum()))
    spare = box.width - size * (widths.sum() - COLUMN_GAP)
    extra_gap = spare / max(len(widths) - 1, 1)

    for place, (index, cells) in enumerate(rows.items()):
        y = box.middle_y + height * (place + 0.5 - len(rows) / 2)
        if index == table.chosen:
            outline = Box.around((box.middle_x, y), box.width + 16, height)
            page.rect(outline, page.colours.accent, radius=10, outline=2)
        x = box.x
        for column, width in enumerate(widths):
            ink = table.ink(index, column, page.colours)
            if column in table.left:
                page.text(cells[column], (x, y), size, ink, room=box.width)
            else:
                end = (x + size * (width - COLUMN_GAP), y)
                bold = index != Table.HEADINGS
                page.text(cells[column], end, size, ink, align=RIGHT, bold=bold, room=box.width)
            x += size * width + extra_gap


def _rows_in_sight(table: Table, height: float) -> dict[int, tuple[str, ...]]:
    """By their numbers, with the headings first."""
    most = max(1, int(height / (LEADING * LEAST_TEXT)) - 1)
    start = 0
    if table.chosen is not None:
        start = max(0, table.chosen + 1 - most)
    body = dict(enumerate(table.body[start : start + most], start))
    return {Table.HEADINGS: table.headings, **body}


def _widths_of_columns_in_sight(rows: list[tuple[str, ...]], room: float) -> np.ndarray:
    """At a size of 1, each with the gap after it."""
    columns = zip(*rows, strict=True)
    widest_cells = [max(width_of(cell, BOLD) for cell in column) for column in columns]
    widths = np.array(widest_cells) + COLUMN_GAP
    ends = (widths.cumsum() - COLUMN_GAP) * LEAST_TEXT
    fitting = np.count_nonzero(ends <= room)
    return widths[: max(1, fitting)]
