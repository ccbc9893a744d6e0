"""The maze from its pixels alone. The window's art would break up at a terminal's few pixels."""

import numpy as np
from textual.geometry import Size

from pgarcade.app.tui.draw.half_blocks import half_blocks
from pgarcade.app.tui.draw.maze_tiles import (
    LAVA,
    SILVER,
    STONE,
    TALLEST_TILE,
    MazeCell,
    maze_tile,
)
from pgarcade.app.tui.draw.tile import TileLines, board_of_tiles, tile_size
from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import SIDE, Cell, every_cell
from pgarcade.render.art.scenes import MAZE_SPRITES, maze_cells
from pgarcade.render.art.sprites import GREEN
from pgarcade.render.draw.map_marks import ZERO_VALUE
from pgarcade.render.lines import TextLine
from pgarcade.render.palette import DARK, rgb

FLAT_COLOURS = {
    cells.WALL: STONE,
    cells.LAVA: LAVA,
    cells.PAD: GREEN,
    cells.COIN: SILVER,
    cells.TREASURE: "#d98e14",  # darker than the walker
}


def maze_picture(frame: np.ndarray, width: int, height: int) -> list[TextLine]:
    kinds = {
        cell: kind for kind, sprite in MAZE_SPRITES.items() for cell in maze_cells(frame, sprite)
    }
    (walker,) = maze_cells(frame, "walker")
    size = tile_size(SIDE, width, height, TALLEST_TILE)
    if size.height > 1:
        return _tiled(kinds, walker, size)
    return half_blocks(_flat(kinds, walker), width, height)


def _tiled(kinds: dict[Cell, str], walker: Cell, size: Size) -> list[TextLine]:
    tiles: list[list[TileLines]] = [[] for _ in range(SIDE)]
    for cell in every_cell():
        look = MazeCell(
            kind=kinds.get(cell, cells.FLOOR),
            is_dark_square=(cell.row + cell.column) % 2 == 1,
            has_walker=cell == walker,
        )
        tiles[cell.row].append(maze_tile(look, size))
    return board_of_tiles(tiles, size).lines


def _flat(kinds: dict[Cell, str], walker: Cell) -> np.ndarray:
    """With one pixel to a cell."""
    pixels = np.full((SIDE, SIDE, 3), rgb(ZERO_VALUE), np.uint8)
    for cell, kind in kinds.items():
        pixels[cell] = rgb(FLAT_COLOURS[kind])
    pixels[walker] = rgb(DARK.accent)
    return pixels
