"""What one cell of the maze looks like, at each size. Like all scenery, it is dark in any theme."""

import itertools
from functools import lru_cache
from typing import NamedTuple

from textual.geometry import Region, Size

from pgarcade.app.tui.draw.tile import Tile, TileLines
from pgarcade.envs.games import level as cells
from pgarcade.render.art.sprites import GOLD, GREEN, INK
from pgarcade.render.draw import map_marks
from pgarcade.render.lines import TextLine, span
from pgarcade.render.palette import DARK, mix

TALLEST_TILE = 4
ROWS_FOR_VALUE = 3  # a tile this tall has V written on its last row
COLUMNS_FOR_CRITIC = 9
NO_FAVOURITE = 0.27  # below this chance, the likeliest of four moves gets a dot and no arrow
LIKELY = 0.5  # from here the arrow is long
NEARLY_SURE = 0.8  # and from here it is heavy
STRONGEST_GLOW = 0.75  # a white arrow still stands out on this

SMALL_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
STONE = "#646c80"
MORTAR = "#2e3340"
LAVA = "#c41f38"
FLAME = "#ffb35c"
WOOD = "#8a4f29"
SILVER = "#eef1fb"
# Pictures, by the least number of rows that each needs.
COIN = {1: ("●",), 2: ("▗▄▖", "▝▀▘"), 3: ("▟█▙", "▜█▛")}
WALKER = {1: ("@",), 2: ("•‿•", "▛▀▜"), 3: ("▟███▙", " •‿• ", "▛▀▀▀▜")}
CHEST = {1: ("◆",), 2: ("▗▟█▙▖", "┃ ● ┃"), 3: ("▗▄▟█▙▄▖", "━━━━━━━", "┃  ●  ┃")}
CURSOR_CORNERS = "┏┓┗┛"
OPENED_CORNERS = "╔╗╚╝"


class PolicyMarks(NamedTuple):
    """What the map says of one cell."""

    move: str  # the likeliest
    chance: float
    value: float
    value_share: float  # of the map's scale
    critic: float | None
    visits: float


class MazeCell(NamedTuple):
    kind: str
    marks: PolicyMarks | None = None
    is_dark_square: bool = False  # floor with no marks is chequered, so that its cells show
    has_walker: bool = False
    has_cursor: bool = False
    is_opened: bool = False


@lru_cache(maxsize=512)
def maze_tile(cell: MazeCell, size: Size) -> TileLines:
    tile = _ground(cell, size)
    if cell.has_walker:
        _draw_walker(tile)
    elif cell.marks:
        _draw_arrow(tile, cell.marks)
    if cell.marks and size.height >= ROWS_FOR_VALUE:
        _write_values(tile, cell.marks)
    _draw_floor_sign(tile, cell)
    if cell.has_cursor:
        _draw_corners(tile, CURSOR_CORNERS, DARK.accent)
    elif cell.is_opened:
        _draw_corners(tile, OPENED_CORNERS, DARK.text)
    return tile.lines()


def glowing(behind: str, visits: float) -> str:
    return mix(behind, DARK.visits, STRONGEST_GLOW * map_marks.glow_strength(visits))


def _ground(cell: MazeCell, size: Size) -> Tile:
    if cell.kind == cells.WALL:
        return _patterned(size, ("▁▁▁▁▏", "▁▁▏▁▁"), MORTAR, behind=STONE)
    if cell.kind == cells.LAVA:
        return _patterned(size, ("≈ ", " ≈"), FLAME, behind=LAVA)
    if cell.marks:
        behind = map_marks.value_colour(cell.marks.value_share)
        tile = Tile(size, behind)
        tile.shade(_middle(size), glowing(behind, cell.marks.visits))
        return tile

    behind = map_marks.ZERO_VALUE
    if cell.is_dark_square:
        behind = mix(behind, map_marks.GROUT, 0.35)
    tile = Tile(size, behind)
    if cell.kind == cells.TREASURE:
        _draw_chest(tile)
    elif cell.kind == cells.COIN:
        tile.write_centred(_largest(COIN, size.height), SILVER)
    return tile


def _patterned(size: Size, patterns: tuple[str, str], ink: str, behind: str) -> Tile:
    tile = Tile(size, behind)
    for y in range(size.height):
        tile.write(0, y, patterns[y % 2] * size.width, ink)
    return tile


def _middle(size: Size) -> Region:
    """Where the arrow and the glow go. V keeps its own colour around them."""
    margin = 1 if size.width > 2 else 0
    return Region(margin, 0, size.width - 2 * margin, _rows_above_values(size))


def _rows_above_values(size: Size) -> int:
    if size.height >= ROWS_FOR_VALUE:
        return size.height - 1
    return size.height


def _largest(pictures: dict[int, tuple[str, ...]], rows: int) -> tuple[str, ...]:
    return pictures[max(needed for needed in pictures if needed <= rows)]


def _draw_chest(tile: Tile) -> None:
    """A heap of gold, on a wooden box."""
    rows = max(1, min(tile.size.height, (tile.size.width - 1) // 2))  # so that its width fits too
    picture = _largest(CHEST, rows)
    top = tile.size.height - len(picture)
    for y in range(top + 1, tile.size.height):
        tile.shade_centred(y, len(picture[0]), WOOD)
    tile.write_centred(picture, GOLD, top)


def _draw_walker(tile: Tile) -> None:
    picture = _largest(WALKER, _rows_above_values(tile.size))
    tile.write_centred(picture, DARK.accent, top=0)
    if len(picture) > 1:
        face_row = len(picture) - 2
        face = picture[face_row]
        tile.shade_centred(face_row, len(face), DARK.accent)
        tile.write_centred([face], INK, top=face_row)


def _draw_arrow(tile: Tile, marks: PolicyMarks) -> None:
    rows = _rows_above_values(tile.size)
    picture = _arrow(marks, rows)
    brightness = 0.65 + 0.35 * map_marks.glow_strength(marks.visits) ** 0.5
    ink = mix(map_marks.value_colour(marks.value_share), map_marks.ARROW, brightness)
    top = (rows - len(picture)) // 2
    if tile.size.height == ROWS_FOR_VALUE:  # so that a level arrow lies on the middle row
        top = rows - len(picture)
    tile.write_centred(picture, ink, top)


def _arrow(marks: PolicyMarks, rows: int) -> tuple[str, ...]:
    if marks.chance < NO_FAVOURITE:
        return ("·",)
    if marks.chance < LIKELY or rows == 1:
        return (SMALL_ARROWS[marks.move],)
    is_heavy = marks.chance >= NEARLY_SURE
    level_shaft = ("━━" if is_heavy else "──") * (rows - 1)
    upright_shaft = ("┃" if is_heavy else "│") * (rows - 1)
    arrows = {
        "up": ("▲", *upright_shaft),
        "down": (*upright_shaft, "▼"),
        "left": (f"◀{level_shaft}",),
        "right": (f"{level_shaft}▶",),
    }
    return arrows[marks.move]


def _write_values(tile: Tile, marks: PolicyMarks) -> None:
    last_row = tile.size.height - 1
    true_ink = mix(DARK.value, DARK.text, 0.5)
    if marks.critic is None or tile.size.width < COLUMNS_FOR_CRITIC:
        tile.write_centred([brief(marks.value)], true_ink, top=last_row)
        return
    tile.write(0, last_row, f"{brief(marks.value):>4}", true_ink)
    tile.write(4, last_row, "/" + brief(marks.critic), DARK.muted)


def brief(value: float) -> str:
    """In at most four letters: .82, −.82, 9.8, −12, 2e3."""
    sign = "−" if round(value, 2) < 0 else ""
    size = abs(value)
    if round(size, 2) < 1:
        return sign + f"{size:.2f}".removeprefix("0")
    if round(size, 1) < 10:
        return f"{sign}{size:.1f}"
    if round(size) < 1000:
        return f"{sign}{size:.0f}"
    return sign + f"{size:.0e}".replace("e+0", "e")


def _draw_floor_sign(tile: Tile, cell: MazeCell) -> None:
    """At the edges, which the arrows leave clear."""
    width, _ = tile.size
    if cell.kind == cells.START:
        tile.shade(Region(0, 0, 1, 1), DARK.muted)
        tile.write(0, 0, cell.kind, INK)
    elif cell.kind == cells.MAYBE_TREASURE:
        tile.write(0, 0, cell.kind, DARK.muted)
    elif cell.kind == cells.PAD:
        edges = (0, width - 1) if width > 2 else (0,)
        for x, y in itertools.product(edges, range(_rows_above_values(tile.size))):
            tile.shade(Region(x, y, 1, 1), GREEN)
            tile.write(x, y, "+", INK)


def _draw_corners(tile: Tile, corners: str, ink: str) -> None:
    right = tile.size.width - 1
    bottom = _rows_above_values(tile.size) - 1
    if bottom == 0:
        tile.write(0, 0, "[", ink)
        tile.write(right, 0, "]", ink)
        return
    places = [(0, 0), (right, 0), (0, bottom), (right, bottom)]
    for (x, y), corner in zip(places, corners, strict=True):
        tile.shade(Region(x, y, 1, 1), map_marks.GROUT)
        tile.write(x, y, corner, ink)


def swatch(kind: str) -> TextLine:
    """A sample of what a brush paints. The brush that only looks has a frame."""
    if kind not in cells.CELL_NAMES:
        return [span("[]", DARK.text, on=map_marks.ZERO_VALUE)]
    (line,) = maze_tile(MazeCell(kind), Size(2, 1))
    return line
