"""One cell of a board, as a few rows of characters that can be written over."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from textual.geometry import Region, Size

from pgarcade.app.tui.draw.drawing import TextDrawing
from pgarcade.data.targets import BoardCell
from pgarcade.render.lines import TextLine, span

TileLines = tuple[TextLine, ...]


class TileCharacter(NamedTuple):
    character: str
    ink: str
    behind: str


class Tile:
    def __init__(self, size: Size, behind: str) -> None:
        self.size = size
        self._rows = [[TileCharacter(" ", behind, behind)] * size.width for _ in range(size.height)]

    def write(self, x: int, y: int, text: str, ink: str) -> None:
        """Whatever falls outside the tile is left out."""
        for column, character in enumerate(text, start=x):
            if self.size.contains(column, y):
                self._rows[y][column] = TileCharacter(character, ink, self._rows[y][column].behind)

    def write_centred(self, rows: Sequence[str], ink: str, top: int | None = None) -> None:
        if top is None:
            top = (self.size.height - len(rows)) // 2
        for y, text in enumerate(rows, start=top):
            self.write((self.size.width - len(text)) // 2, y, text, ink)

    def shade(self, region: Region, behind: str) -> None:
        for y in region.line_range:
            for x in region.column_range:
                self._rows[y][x] = self._rows[y][x]._replace(behind=behind)

    def shade_centred(self, y: int, width: int, behind: str) -> None:
        width = min(width, self.size.width)
        self.shade(Region((self.size.width - width) // 2, y, width, 1), behind)

    def lines(self) -> TileLines:
        lines = []
        for row in self._rows:
            line = []
            for (ink, behind), run in itertools.groupby(row, lambda each: (each.ink, each.behind)):
                line.append(span("".join(each.character for each in run), ink, on=behind))
            lines.append(line)
        return tuple(lines)


def tile_size(cells_a_side: int, width: int, height: int, tallest: int) -> Size:
    """The largest that fits. It is about square, and has a middle column if there is room."""
    most_columns = width // cells_a_side
    rows = max(1, min(height // cells_a_side, most_columns // 2, tallest))
    columns = max(1, min(2 * rows + 1, most_columns))
    return Size(columns, rows)


def board_of_tiles(tiles: list[list[TileLines]], size: Size) -> TextDrawing:
    """Each tile is the target of its cell."""
    board = TextDrawing()
    for row, tiles_in_row in enumerate(tiles):
        for parts in zip(*tiles_in_row, strict=True):
            board.lines.append(list(itertools.chain(*parts)))
        for column in range(len(tiles_in_row)):
            region = Region(column * size.width, row * size.height, size.width, size.height)
            board.targets.append((region, BoardCell(row, column)))
    return board
