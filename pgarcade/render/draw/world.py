"""Where the controls of a game's world go. Each takes its room, and the picture gets the rest."""

from dataclasses import replace

from pgarcade.envs.games.level import SIDE, Level
from pgarcade.render.draw import maze_board, world_buttons
from pgarcade.render.draw.map_parts import LEAST_COLUMN, cell_boxes
from pgarcade.render.draw.world_buttons import BARE_BRUSH_WIDTH, BRUSH_WIDTH
from pgarcade.render.draw.world_panel import PANEL_WIDTH, draw_panel
from pgarcade.render.page import LEFT, Page
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Box
from pgarcade.render.world import WorldControls

GAP = 16
BUTTON_HEIGHT = 40
HEADER_ACTIONS = 3  # any more go in the panel
WIDE_PAGE = 1250  # a narrower one has less room for words, and none for the panel beside its game


def draw_header_buttons(page: Page, world: WorldControls, body: Box) -> float:
    """At the right end of the header. Returns the width that they took."""
    buttons = list(world.actions[:HEADER_ACTIONS])
    if world.brushes and page.box.width >= WIDE_PAGE:
        buttons += [replace(preset, is_focused=False) for preset in world.presets[:1]]
    row = Box(body.x, body.y + 4, body.width, BUTTON_HEIGHT)
    return world_buttons.draw_actions(page, buttons, row)


def draw_hint(page: Page, world: WorldControls, words: str, body: Box) -> None:
    """Over a maze it keeps its room when it is empty, so that the board stays under the pointer."""
    if not words and not world.brushes:
        return
    height = 32 if page.box.width >= WIDE_PAGE else 56
    page.paragraph(words, body.take_top(height, gap=10), 26, page.colours.accent, align=LEFT)


def room_for_panel(page: Page, world: WorldControls, body: Box) -> Box | None:
    """On a narrow page, the panel lies over the right of the picture."""
    if not world.is_open:
        return None
    box = Box(body.right - PANEL_WIDTH, body.y, PANEL_WIDTH, body.height)
    if page.box.width >= WIDE_PAGE:
        body.width -= PANEL_WIDTH + GAP
    elif world.brushes:  # so that it hides the map's side column, and none of the board
        body.width -= PANEL_WIDTH - LEAST_COLUMN
    return box


def draw_brushes(page: Page, world: WorldControls, body: Box) -> None:
    if not world.brushes:
        return
    has_room_for_names = not page.upright and not world.is_open
    width = BRUSH_WIDTH if has_room_for_names else BARE_BRUSH_WIDTH
    world_buttons.draw_brushes(page, world.brushes, body.take_left(width, gap=GAP))


def draw_rules(page: Page, world: WorldControls, box: Box) -> None:
    """Last of all, since it may lie over the picture. What it hides cannot be pressed."""
    page.targets = [each for each in page.targets if not box.holds(*each[0].at())]
    page.timelines = [each for each in page.timelines if not box.holds(*each[0].at())]
    draw_panel(page, world, world.actions[HEADER_ACTIONS:], box)


def make_paintable(page: Page, world: WorldControls, frame: Box) -> None:
    """The game's own picture shows a level only once it has been played, so a stroke covers it."""
    if world.is_painting:
        unsolved = maze_board.MappedLevel(Level.parse(world.level), solved=None, value_scale=1)
        maze_board.draw_board(page, unsolved, frame)
    else:
        page.targets += [(box, cell) for cell, box in cell_boxes(frame, SIDE).items()]
    maze_board.outline_cell(page, frame, world.cursor, DARK.accent)
