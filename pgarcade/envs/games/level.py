"""A maze's level: up to 8 rows of up to 8 cells, written as text."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from pgarcade import paths
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.errors import UsageError, unknown
from pgarcade.text import label

SIDE = 8
MAX_FILE_BYTES = 10_000

FLOOR = "."
WALL = "#"
START = "S"
TREASURE = "G"
COIN = "C"
LAVA = "L"
PAD = "P"
MAYBE_TREASURE = "?"
CELL_NAMES = {
    FLOOR: "floor",
    WALL: "wall",
    START: "start",
    TREASURE: "treasure",
    COIN: "coin",
    LAVA: "lava",
    PAD: "pad",
    MAYBE_TREASURE: "maybe treasure",
}
ENDINGS = TREASURE + COIN + LAVA  # entering one of these ends the episode
STANDING = FLOOR + START + PAD + MAYBE_TREASURE  # the walker can be on these

_SEPARATOR = re.compile(r"[,;\t]")  # as a spreadsheet sets cells apart


class Cell(NamedTuple):
    row: int
    column: int


MOVES = {"up": Cell(-1, 0), "down": Cell(1, 0), "left": Cell(0, -1), "right": Cell(0, 1)}


@dataclass(frozen=True)
class Level:
    rows: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """An error counts rows and columns from 1, as an editor does."""
        rows: list[str] = []
        for number, line in enumerate(text.splitlines(), start=1):
            row = _cells_in(line)
            if row:
                _check_row(row, number, rows)
                rows.append(row.upper())
        if not rows:
            raise UsageError("The level is empty.")
        level = cls(tuple(rows))
        if not level.cells_of(FLOOR + START + PAD):
            raise UsageError("The level has no floor to stand on.")
        return level

    @property
    def text(self) -> str:
        return "".join(f"{row}\n" for row in self.rows)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def __getitem__(self, cell: tuple[int, int]) -> str:
        """Whatever is off the board acts as a wall."""
        row, column = cell
        height, width = self.shape
        if 0 <= row < height and 0 <= column < width:
            return self.rows[row][column]
        return WALL

    def cells_of(self, kinds: str) -> list[Cell]:
        return [cell for cell in every_cell() if self[cell] in kinds]

    def after(self, cell: Cell, move: Cell) -> Cell:
        """Where a move leads. A wall leaves the walker where it was."""
        target = Cell(cell.row + move.row, cell.column + move.column)
        return cell if self[target] == WALL else target

    def painted(self, cells: list[Cell], kind: str) -> "Level":
        """A new level. Painting off a small board enlarges it, with walls."""
        height = max([self.shape[0], *(cell.row + 1 for cell in cells)])
        width = max([self.shape[1], *(cell.column + 1 for cell in cells)])
        grid = [[self[row, column] for column in range(width)] for row in range(height)]
        for cell in cells:
            grid[cell.row][cell.column] = kind
        return Level.parse("\n".join("".join(row) for row in grid))

    def route(self, to: str = TREASURE + MAYBE_TREASURE) -> list[Cell] | None:
        """A shortest way from a start to one of these kinds of cell, with both of its ends."""
        routes = {start: [start] for start in self.cells_of(START)}
        waiting = deque(routes)
        while waiting:
            cell = waiting.popleft()
            if self[cell] in to:
                return routes[cell]
            if self[cell] in ENDINGS:
                continue
            for move in MOVES.values():
                target = self.after(cell, move)
                if target not in routes:
                    routes[target] = [*routes[cell], target]
                    waiting.append(target)
        return None

    def remark(self) -> str:
        """What keeps it from being a task, if anything."""
        if not self.cells_of(START):
            return "There is no start, so nothing is scored."
        if not self.cells_of(TREASURE + MAYBE_TREASURE + COIN + PAD):
            return "There is no treasure."
        if self.cells_of(TREASURE + MAYBE_TREASURE) and not self.route():
            return "There is no route from a start to the treasure."
        return ""


def every_cell() -> Iterator[Cell]:
    for row in range(SIDE):
        for column in range(SIDE):
            yield Cell(row, column)


def _cells_in(line: str) -> str:
    """A letter for each cell. A blank one stays as a space, to be refused: it may mean floor."""
    line = line.strip()
    if _SEPARATOR.search(line):
        fields = [field.strip().strip('"') for field in _SEPARATOR.split(line)]
        return "".join(field or " " for field in fields).rstrip()
    between_letters = line[1::2]
    if between_letters.isspace() and len(between_letters) > 1:  # as in "S . . G"
        return line[::2]
    return line


def _check_row(row: str, number: int, earlier: list[str]) -> None:
    for column, letter in enumerate(row, start=1):
        if letter.upper() not in CELL_NAMES:
            known = ", ".join(f"{symbol} {name}" for symbol, name in CELL_NAMES.items())
            raise UsageError(
                f"Row {number}, column {column}: {letter!r} is not a cell. Use only: {known}."
            )
    if len(earlier) == SIDE:
        raise UsageError(f"Row {number}, column 1: a level has at most {SIDE} rows.")
    if len(row) > SIDE:
        raise UsageError(f"Row {number}, column {SIDE + 1}: a row has at most {SIDE} cells.")
    if earlier and len(row) != len(earlier[0]):
        column = min(len(row), len(earlier[0])) + 1
        raise UsageError(
            f"Row {number}, column {column}: this row has {len(row)} cells, and the first has "
            f"{len(earlier[0])}."
        )


def level_text(name: str, value: object) -> str:
    """The check of the rule `level`: from a shipped name, a file or a level, to the level's text.

    That text always ends in a line break, so it is never taken for a file's name.
    """
    given = str(value)
    if "\n" in given:
        return Level.parse(given.removeprefix("\ufeff")).text
    shipped = LEVELS.get(given.strip().lower())
    if shipped:
        return shipped.text
    if paths.is_file(paths.typed(given)):
        return _read(given).text
    rows = given.replace("\\n", "\n").replace("/", "\n")  # as one line of a command can give them
    if set(rows.upper()) <= {*CELL_NAMES, "\n", " "}:
        return Level.parse(rows).text
    if "." in given or "/" in given:
        raise UsageError(f"There is no file {label(given, 200)!r} for {name}.")
    raise unknown(name, given, LEVELS)


def _read(file: str) -> Level:
    try:
        with paths.typed(file).open(encoding="utf-8-sig") as opened:
            text = opened.read(MAX_FILE_BYTES)
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {file} as UTF-8 text: {label(error, 200)}") from error
    try:
        if len(text) == MAX_FILE_BYTES:
            raise UsageError("It is far too large for a level.")
        level = Level.parse(text)
        if not level.cells_of(START):
            raise UsageError(f"The level has no start. Put an {START} in it.")
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from error
    return level
