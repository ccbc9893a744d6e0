"""What a person's hand is doing on the board: the brush, the cursor, and any drag under way."""

import contextlib

from pgarcade.app.modes.stepping import clamped
from pgarcade.app.modes.stroke import Stroke
from pgarcade.data.targets import BoardCell, Pointed
from pgarcade.envs.games import catch
from pgarcade.envs.games import level as cells
from pgarcade.envs.games.base import SIZE
from pgarcade.envs.games.level import SIDE, Cell, Level
from pgarcade.errors import UsageError

LOOK = ""  # the brush that opens a cell's term, and paints nothing
BRUSHES = {
    cells.WALL: "wall",
    cells.TREASURE: "treasure",
    cells.PAD: "pad",
    cells.COIN: "coin",
    cells.LAVA: "lava",
    cells.START: "start",
    cells.FLOOR: "erase",
    LOOK: "look",
}


class Easel:
    """On the maze."""

    def __init__(self) -> None:
        self.brush = cells.WALL
        self.cursor: BoardCell | None = None  # None unless the keys are painting
        self.opened_cell: BoardCell | None = None
        self.wet: Level | None = None  # the level with the stroke that is under way
        self._stroke: Stroke | None = None

    def next_brush(self) -> None:
        kinds = list(BRUSHES)
        self.take(kinds[(kinds.index(self.brush) + 1) % len(kinds)])

    def take(self, brush: str) -> None:
        self.brush = brush
        self.opened_cell = None

    def toggle_cursor(self) -> None:
        if self.cursor:
            self.cursor = None
        else:
            self.cursor = BoardCell(SIDE // 2, SIDE // 2)

    def move_cursor(self, move: Cell) -> None:
        if self.cursor:
            row = clamped(self.cursor.row + move.row, 0, SIDE - 1)
            column = clamped(self.cursor.column + move.column, 0, SIDE - 1)
            self.cursor = BoardCell(row, column)

    def press(self, level: Level, cell: BoardCell, looks: bool = False) -> None:
        if looks or self.brush == LOOK:
            is_open = cell == self.opened_cell
            self.opened_cell = None if is_open else cell
            return
        self.opened_cell = None
        self._stroke = Stroke(level, self.brush, Cell(cell.row, cell.column))
        self.drag(cell)

    def drag(self, cell: BoardCell) -> None:
        if not self._stroke:
            return
        self._stroke.reach(Cell(cell.row, cell.column))
        with contextlib.suppress(UsageError):  # the last of the floor stays unpainted
            self.wet = self._stroke.result()

    def lift(self) -> Level | None:
        """End the stroke. Returns the level that it made, if there was one."""
        level = self.wet
        self.wet = None
        self._stroke = None
        return level


class CatchHand:
    """Where a person has put the fruit and the basket, to see what π would do there."""

    def __init__(self) -> None:
        self.fruit: BoardCell | None = None
        self.basket: int | None = None
        self._holds_basket = False

    def point(self, pointed: Pointed) -> None:
        cell = pointed.target
        if not isinstance(cell, BoardCell):
            return
        if pointed.phase == "press":
            self._holds_basket = cell.row == catch.FLOOR
        if self._holds_basket:
            self.basket = clamped(cell.column, 1, SIZE - 2)
        else:
            self.fruit = BoardCell(min(cell.row, catch.FLOOR - 1), cell.column)
