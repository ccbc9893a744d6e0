"""The map of a policy on Catch: its likeliest move for each place of the fruit."""

from functools import lru_cache

from textual.geometry import Size

from pgarcade.app.tui.draw import gauges
from pgarcade.app.tui.draw.drawing import TextDrawing
from pgarcade.app.tui.draw.lines import centred
from pgarcade.app.tui.draw.maze_tiles import NEARLY_SURE
from pgarcade.app.tui.draw.tile import Tile, TileLines, board_of_tiles, tile_size
from pgarcade.data.distributions.choice import Bar, Choice
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games.base import PADDLE_REACH, SIZE
from pgarcade.envs.games.catch import FLOOR, Catch
from pgarcade.render.art.sprites import GREEN, RED
from pgarcade.render.draw import map_marks
from pgarcade.render.figures import CatchMapFigure
from pgarcade.render.figures.catch_map import LEAST_SPREAD, CatchState
from pgarcade.render.lines import TextLine, span, wrapped
from pgarcade.render.palette import DARK, Palette, mix
from pgarcade.render.view import View

TALLEST_TILE = 2
NO_FAVOURITE = 0.36  # below this chance, the likeliest of three moves gets no mark
SHADES = 24  # of V. With few, most tiles are drawn once and remembered
WIDE_TILE = 4
# By action.
SMALL_MARKS = ("←", "•", "→")
LARGE_MARKS = ("◀━", "●", "━▶")
WICKER = "#c98a4b"


def policy_map(
    figure: CatchMapFigure, view: View, width: int, height: int, colours: Palette
) -> TextDrawing:
    state = figure.state(view)
    if not state:
        return TextDrawing(wrapped("This picture is no longer kept.", width, colours.muted))
    size = tile_size(SIZE, width, height, TALLEST_TILE)
    tiles = _field(figure, state, size)
    tiles.append([_floor(column - state.basket, size) for column in range(SIZE)])
    tiles[state.fruit.row][state.fruit.column] = _fruit(size)
    drawing = board_of_tiles(tiles, size).moved(across=(width - SIZE * size.width) // 2)
    for line in _legend(figure, view, colours):
        drawing.lines += centred([line], width)
    return drawing


def _field(figure: CatchMapFigure, state: CatchState, size: Size) -> list[list[TileLines]]:
    if not figure.solved:
        return [[_marked("", DARK.text, 0, size)] * SIZE for _ in range(FLOOR)]
    value = figure.solved.value
    spread = max(value.max() - value.min(), LEAST_SPREAD)
    shades = (SHADES * (value[:, state.basket - 1] - value.min()) / spread).round().tolist()
    chances = figure.chances(state)
    likeliest = chances.argmax(axis=2).tolist()
    its_chance = chances.max(axis=2).tolist()

    def tile(cell: BoardCell) -> TileLines:
        chance = its_chance[cell.row][cell.column]
        is_sure = chance >= NEARLY_SURE
        marks = LARGE_MARKS if is_sure and size.width >= WIDE_TILE else SMALL_MARKS
        mark = marks[likeliest[cell.row][cell.column]] if chance >= NO_FAVOURITE else ""
        ink = map_marks.ARROW if is_sure else DARK.muted
        if cell.column not in figure.rules.columns:  # no fruit falls here
            ink = DARK.line
        return _marked(mark, ink, shades[cell.row][cell.column], size)

    return [[tile(BoardCell(row, column)) for column in range(SIZE)] for row in range(FLOOR)]


@lru_cache(maxsize=1024)
def _marked(mark: str, ink: str, shade: float, size: Size) -> TileLines:
    tile = Tile(size, map_marks.value_colour(shade / SHADES))
    tile.write_centred([mark], ink)
    return tile.lines()


def _fruit(size: Size) -> TileLines:
    tile = Tile(size, RED)
    tile.write_centred(["()"], DARK.text, top=size.height - 1)
    if size.height > 1:
        tile.write_centred(["▞"], GREEN, top=0)
    return tile.lines()


def _floor(from_basket: int, size: Size) -> TileLines:
    tile = Tile(size, map_marks.GROUT)
    if abs(from_basket) <= PADDLE_REACH:
        tile = Tile(size, mix(WICKER, map_marks.GROUT, 0.4))
        tile.write_centred(["▚" * size.width] * size.height, WICKER)
    return tile.lines()


def _legend(figure: CatchMapFigure, view: View, colours: Palette) -> list[TextLine]:
    words = "the key; it moves opposite" if figure.rules.mirror else "π's likeliest move"
    marks = [span("".join(SMALL_MARKS), colours.text), span(f" {words}  ", colours.muted)]
    marks += [span(" ", on=map_marks.value_colour(share)) for share in (0.0, 0.33, 0.67, 1.0)]
    marks.append(span(" V", colours.value))
    hint = "Drag the fruit, or the basket." if view.paused else "In a pause, drag the fruit."
    return [marks, [span(hint, colours.muted)]]


def answer(
    figure: CatchMapFigure, view: View, width: int, height: int, colours: Palette
) -> list[TextLine]:
    """π with the fruit and the basket where the map shows them."""
    state = figure.state(view)
    if not state or not figure.solved:
        return []
    chances = figure.chances(state)[state.fruit.row, state.fruit.column]
    bars = [
        Bar(name=name, chance=float(chance), chosen=False)
        for name, chance in zip(Catch.info.actions, chances, strict=True)
    ]
    return gauges.policy(Choice(drawn="", bars=tuple(bars)), width, len(bars), colours)
