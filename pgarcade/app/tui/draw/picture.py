"""Games in the terminal: one, a grid of copies, or several side by side."""

import itertools
import math

import numpy as np
from rich.segment import Segment

from pgarcade.app.tui.draw import gauges
from pgarcade.app.tui.draw.answers import answers
from pgarcade.app.tui.draw.half_blocks import half_blocks
from pgarcade.app.tui.draw.lines import beside, middled, padded, spread
from pgarcade.app.tui.draw.maze_picture import maze_picture
from pgarcade.envs.games.maze import Maze
from pgarcade.render.art.scenes import scene
from pgarcade.render.art.sprites import composed
from pgarcade.render.lines import TextLine, fit, span, wrapped
from pgarcade.render.palette import Palette, marker
from pgarcade.render.view import Motion, Panel, View
from pgarcade.text import score

LEAST_ART = 24  # pixels a side. With fewer, the policy's own are the clearer
LEAST_COPY_WIDTH = 30
LEAST_GAME_WIDTH = 17
LEAST_ANSWERS_WIDTH = 36
WIDE_TITLE = 30  # a wider one has room for the word "score"


def game(
    pixels: np.ndarray | None, art: str, width: int, height: int, motion: Motion | None = None
) -> list[TextLine]:
    """As the art of the game of that name, if there is one and it has the room."""
    if pixels is None:
        return wrapped("This picture is no longer kept.", width, "#888888")
    if art == Maze.info.name:
        return maze_picture(pixels, width, height)
    side = 2 * min(width // 2, height)
    if art and side >= LEAST_ART:
        pixels = composed(scene(art, pixels, motion), side, smooth=False)
    return half_blocks(pixels, width, height)


def screen(view: View, panel: Panel, width: int, height: int) -> list[TextLine]:
    art = "" if view.swapped else view.game
    if panel.crowd is not None:
        return _crowd(panel.crowd, art, width, height)
    pixels = panel.seen if view.swapped else panel.picture
    return game(pixels, art, width, height, motion=panel.motion)


def _crowd(crowd: np.ndarray, art: str, width: int, height: int) -> list[TextLine]:
    """A square grid of as many copies as can be made out."""
    across = min(max(2, width // LEAST_COPY_WIDTH), math.ceil(math.sqrt(len(crowd))))
    tile_width = width // across
    tiles = [game(copy, art, tile_width - 1, height // across) for copy in crowd[: across**2]]
    lines = []
    for start in range(0, len(tiles), across):
        lines += beside(tiles[start : start + across], tile_width)
    return lines


def games(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    """Side by side, each under its name and score."""
    shown = panels_in_sight(view.panels, width)
    column = width // len(shown)
    blocks = []
    for panel in shown:
        if panel.answers:
            name = _name_of_model(panel, colours)
            blocks.append(name + answers(panel.answers, column - 2, height - len(name), colours))
            continue
        gap = 1 if len(shown) > 1 else 0
        picture = screen(view, panel, column - gap, height - 1)
        title_width = max(_width_of(picture), min(column - 1, 16))
        is_marked = panel.focused and len(view.panels) > 1
        title = title_of(panel, title_width, is_marked, colours)
        blocks.append(middled([title, *picture], column, height))
    return beside(blocks, column)


def _width_of(picture: list[TextLine]) -> int:
    if not picture:
        return 0
    return Segment.get_line_length(picture[0])


def panels_in_sight(panels: tuple[Panel, ...], width: int) -> tuple[Panel, ...]:
    """Where all will not fit, they come a page at a time, and the focused one's page shows."""
    least_width = LEAST_ANSWERS_WIDTH if panels[0].answers else LEAST_GAME_WIDTH
    per_page = max(1, width // least_width)
    focused = next((index for index, panel in enumerate(panels) if panel.focused), 0)
    start = focused - focused % per_page
    return panels[start : start + per_page]


def _name_of_model(panel: Panel, colours: Palette) -> list[TextLine]:
    if not panel.label:
        return []
    return [[span(panel.label, panel.ink(colours), bold=True)]]


def title_of(panel: Panel, width: int, is_marked: bool, colours: Palette) -> TextLine:
    total = []
    reward = panel.motion.reward
    if reward > 0:
        total.append(span("▲ ", colours.up))
    elif reward < 0:
        total.append(span("▼ ", colours.down))
    if width > WIDE_TITLE:
        total.append(span("score ", colours.muted))
    total.append(span(score(panel.score), bold=True))

    name = panel.label or panel.note
    ink = panel.ink(colours)
    if panel.series is not None:
        name = f"{marker(panel.series)} {name}"
    elif not panel.label:
        ink = colours.muted
    name = fit(name, width - Segment.get_line_length(total) - 1)
    if is_marked:
        return spread([span(name, ink, on=colours.surface, bold=True)], total, width)
    return spread([span(name, ink)], total, width)


def seen_and_choice(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    """The other picture, which is usually the policy's own, beside its chances."""
    panel = view.panels[0]
    pixels = panel.seen
    art = ""
    if view.swapped:
        pixels = panel.picture
        art = view.game
    picture = []
    if pixels is not None:
        picture = game(pixels, art, min(2 * height, width // 2 - 1), height)
    taken = 0
    if picture:
        taken = _width_of(picture) + 1
    chances = gauges.policy(panel.choice, width - taken, height, colours)
    pairs = itertools.zip_longest(
        middled(picture, 0, height), middled(chances, 0, height), fillvalue=TextLine()
    )
    return [padded(left, taken) + right for left, right in pairs]
