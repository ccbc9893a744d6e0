"""The buttons that change a game: the actions in the header, and the brushes beside the board."""

from collections.abc import Sequence

from pgarcade.data.targets import BrushButton
from pgarcade.envs.games import level as cells
from pgarcade.render.art.scenes import CELL, MAZE_SPRITES
from pgarcade.render.draw import map_marks
from pgarcade.render.fonts import width_of
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, RIGHT, Page
from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import SCREEN_SIDE, Art, Box, Sprite
from pgarcade.render.world import Control

BUTTON_TEXT = 24
PADDING = 12
GAP = 8
TALLEST_BRUSH = 68
ICON_SIDE = 46
BRUSH_WIDTH = 172
BARE_BRUSH_WIDTH = ICON_SIDE + 12  # with no name


def button_width(control: Control) -> float:
    width = BUTTON_TEXT * width_of(control.words) + 2 * PADDING
    if control.key:
        width += LEAST_TEXT * width_of(_key_words(control)) + GAP
    return width


def _key_words(control: Control) -> str:
    return f"[{control.key}]"


def draw_face(page: Page, control: Control, box: Box) -> str:
    """A button without its words. Returns the colour for them."""
    colours = page.colours
    page.targets.append((box, control.target))
    if control.is_focused:
        page.rect(box.inset(-3), colours.text, radius=11, outline=3)
    if control.is_on:
        page.rect(box, colours.accent, radius=8)
        return colours.background
    if not control.is_enabled:
        page.rect(box, colours.surface, radius=8)
        return mix(colours.surface, colours.muted, 0.6)
    page.rect(box, mix(colours.surface, colours.line, 0.6), radius=8)
    return colours.text


def draw_button(page: Page, control: Control, box: Box) -> None:
    ink = draw_face(page, control, box)
    inside = box.inset(PADDING, 0)
    if not control.key:
        page.text(control.words, inside.at(), BUTTON_TEXT, ink, align=CENTRE, room=box.width - GAP)
        return
    page.text(control.words, inside.at(LEFT), BUTTON_TEXT, ink)
    if ink == page.colours.text:
        ink = page.colours.muted
    page.text(_key_words(control), inside.at(RIGHT), LEAST_TEXT, ink, align=RIGHT)


def draw_actions(page: Page, actions: Sequence[Control], row: Box) -> float:
    """From the row's right end, where the first stays put. Returns the width that they took."""
    right = row.right
    for control in actions:
        width = button_width(control)
        draw_button(page, control, Box(right - width, row.y, width, row.height))
        right -= width + GAP
    return row.right - right


def draw_brushes(page: Page, brushes: Sequence[Control], column: Box) -> None:
    column.height = min(column.height, len(brushes) * (TALLEST_BRUSH + GAP))
    tiles = column.grid(columns=1, rows=len(brushes), gap=GAP)
    for control, tile in zip(brushes, tiles, strict=True):
        assert isinstance(control.target, BrushButton)
        ink = draw_face(page, control, tile)
        inside = tile.inset(6, 4)
        _draw_icon(page, control.target.kind, inside.take_left(ICON_SIDE, gap=10).fitted(1, 1))
        if tile.width > BARE_BRUSH_WIDTH:
            page.text(control.words, inside.at(LEFT), 26, ink, room=inside.width)


def _draw_icon(page: Page, kind: str, box: Box) -> None:
    page.rect(box, map_marks.ZERO_VALUE, radius=6)
    if kind in MAZE_SPRITES:
        # A sprite's size follows its screen's, so this screen has one cell of the icon's size.
        side = box.width * SCREEN_SIDE / CELL
        screen = Box(box.x, box.y, side, side)
        page.add(Art((Sprite(MAZE_SPRITES[kind], CELL / 2, CELL / 2),), screen))
    elif kind == cells.START:
        page.rect(box.inset(0.18 * box.width), DARK.text, radius=6)
        page.text(kind, box.at(), 26, DARK.background, align=CENTRE, bold=True)
    elif kind == cells.FLOOR:
        page.line([box.at(0.3, 0.3), box.at(0.7, 0.7)], DARK.text, width=4)
        page.line([box.at(0.3, 0.7), box.at(0.7, 0.3)], DARK.text, width=4)
    else:
        lens = Box.around(box.at(0.43, 0.43), 0.5 * box.width, 0.5 * box.width)
        page.rect(lens, DARK.text, radius=lens.width / 2, outline=4)
        page.line([box.at(0.6, 0.6), box.at(0.82, 0.82)], DARK.text, width=5)
