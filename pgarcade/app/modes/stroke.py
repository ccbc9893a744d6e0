"""One drag of a brush over a maze's level."""

from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import Cell, Level

MOVABLE = cells.TREASURE + cells.START


class Stroke:
    """What a stroke does depends on its brush, and on the cell where it began.

    - A drag that began on the treasure or on a start carries it along.
    - A stroke that began on the brush's own kind erases that kind.
    - The brush of the treasure or of a start moves it to where the stroke ends.
    - Any other brush paints every cell that it crosses.
    """

    def __init__(self, level: Level, brush: str, first: Cell) -> None:
        self._level = level
        self._brush = brush
        self._path = [first]

    def reach(self, cell: Cell) -> None:
        """A quick pointer skips cells, so those on the straight way to this one count too."""
        last = self._path[-1]
        rows = cell.row - last.row
        columns = cell.column - last.column
        length = max(abs(rows), abs(columns))
        for step in range(1, length + 1):
            row = last.row + round(rows * step / length)
            column = last.column + round(columns * step / length)
            self._path.append(Cell(row, column))

    def result(self) -> Level:
        """Raises UsageError if it would leave no floor to stand on."""
        level = self._level
        first = self._path[0]
        is_a_drag = len(self._path) > 1
        if is_a_drag and level[first] in MOVABLE:
            return self._moved(level[first], away_from=[first])
        if level[first] == self._brush:
            erased = [cell for cell in self._path if level[cell] == self._brush]
            return level.painted(erased, cells.FLOOR)
        if self._brush == cells.TREASURE:
            treasures = level.cells_of(cells.TREASURE + cells.MAYBE_TREASURE)
            return self._moved(cells.TREASURE, away_from=treasures)
        if self._brush == cells.START:
            return self._moved(cells.START, away_from=level.cells_of(cells.START))
        return level.painted(self._path, self._brush)

    def _moved(self, kind: str, away_from: list[Cell]) -> Level:
        return self._level.painted(away_from, cells.FLOOR).painted([self._path[-1]], kind)
