"""What the maps of the maze and of Catch both have around their boards."""

from typing import NamedTuple

import numpy as np

from pgarcade.data.targets import BoardCell
from pgarcade.render.draw import axes
from pgarcade.render.draw.map_marks import draw_value
from pgarcade.render.page import LEAST_TEXT, LEFT, RIGHT, Page, text_height
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.text import number

GAP = 20
LEAST_COLUMN = 360  # the width of what stands beside or under a board
LEAST_UNDER = 340  # the height of what stands under an upright board
LEAST_CHART = 160
LEGEND_ROW = 40
LEGEND_HEIGHT = 3 * LEGEND_ROW + 32
SCALE_WIDTH = 320
REMARK_TEXT = 28


class MapBoxes(NamedTuple):
    board: Box
    first: Box  # for what matters most
    second: Box  # the same box as `first`, where there is room for only one column
    strip: Box | None = None  # any room under the board that is too low for a chart


def divide(box: Box) -> MapBoxes:
    """By the box alone, so that the board never moves under a person's pointer."""
    side_if_beside = min(box.height, box.width - LEAST_COLUMN - GAP)
    side_if_under = min(box.width, box.height - LEAST_UNDER)
    if side_if_under > side_if_beside:
        board = box.take_top(side_if_under, gap=GAP).fitted(1, 1)
        if box.width < 2 * LEAST_COLUMN + GAP:
            return MapBoxes(board, first=box, second=box)
        first, second = box.grid(columns=2, gap=GAP)
        return MapBoxes(board, first, second)

    left = box.take_left(side_if_beside, gap=GAP)
    board = left.take_top(side_if_beside, gap=GAP / 2)
    if left.height >= LEAST_CHART:
        return MapBoxes(board, first=box, second=left)
    return MapBoxes(board, first=box, second=box, strip=left)


def cell_boxes(board: Box, side: int) -> dict[BoardCell, Box]:
    cells = [BoardCell(row, column) for row in range(side) for column in range(side)]
    return dict(zip(cells, board.grid(columns=side, rows=side), strict=True))


def draw_remark(page: Page, remark: str, column: Box) -> None:
    """It takes its room off the top of the column."""
    if not remark:
        return
    colours = page.colours
    height = min(text_height(remark, column.width - 28, REMARK_TEXT), 0.3 * column.height)
    height = max(height, text_height(remark, column.width - 28, LEAST_TEXT))
    plate = column.take_top(height + 20, gap=10)
    page.rect(plate, mix(colours.background, colours.alert, 0.2), radius=12)
    page.rect(plate, colours.alert, radius=12, outline=3)
    page.paragraph(remark, plate.inset(14, 10), REMARK_TEXT, colours.text)


def legend_row(page: Page, column: Box, symbol: str, words: str, ink: str) -> Box:
    """Write one entry off the top of the column. Returns the square that is left for its sample."""
    row = column.take_top(LEGEND_ROW - 4, gap=4)
    sample = row.take_left(row.height, gap=10)
    row.take_left(page.text(symbol, row.at(LEFT), 28, ink, bold=True), gap=10)
    page.text(words, row.at(LEFT), 28, page.colours.text, room=row.width)
    return sample


def draw_value_legend(
    page: Page, column: Box, words: str, ends: tuple[float, float], least_share: float
) -> None:
    """V's entry, and under it the colours from the least share up, between their two values."""
    sample = legend_row(page, column, "V", words, page.colours.value)
    draw_value(page, sample, share=1)
    row = column.take_top(22, gap=10)
    row.take_left(sample.width, gap=10)
    row.width = min(row.width, SCALE_WIDTH)
    shares = np.linspace(least_share, 1, 7).tolist()
    low, high = ends
    ink = page.colours.muted
    low_width = page.text(number(low), row.at(LEFT), LEAST_TEXT, ink)
    row.take_left(low_width, gap=8)
    row.width -= page.text(number(high), row.at(RIGHT), LEAST_TEXT, ink, align=RIGHT) + 8
    for tile, share in zip(row.grid(columns=len(shares), gap=2), shares, strict=True):
        draw_value(page, tile, share)


def draw_curve(page: Page, view: View, box: Box) -> None:
    if view.chart and box.height >= LEAST_CHART:
        axes.chart(page, view.chart, box)
