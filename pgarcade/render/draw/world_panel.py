"""The panel of a game's presets, rules and levels."""

from collections.abc import Sequence

from pgarcade.data.targets import RuleButton
from pgarcade.render.draw.world_buttons import BUTTON_TEXT, button_width, draw_button
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, Page
from pgarcade.render.shapes import Box
from pgarcade.render.world import Control, RuleRow, WorldControls

PANEL_WIDTH = 390
MARGIN = 12
GAP = 5
TALLEST_ROW = 50
HEADING_SHARE = 0.8  # of a row's height
STEP_WIDTH = 40
VALUE_WIDTH = 80


def draw_panel(page: Page, world: WorldControls, more_actions: Sequence[Control], box: Box) -> None:
    """`more_actions` are those that the header has no room for."""
    page.plate(box)
    column = box.inset(MARGIN, MARGIN / 2)
    level_rows = _wrapped(world.levels, column.width)
    action_rows = _wrapped(more_actions, column.width)
    headings = 3 if world.levels else 2
    rows = len(world.presets) + len(world.rules) + len(level_rows) + len(action_rows)
    height = min(column.height / (rows + HEADING_SHARE * headings), TALLEST_ROW)

    def heading(words: str) -> None:
        row = column.take_top(HEADING_SHARE * height)
        page.text(words, row.at(LEFT), LEAST_TEXT, page.colours.muted, bold=True)

    def next_row() -> Box:
        return column.take_top(height - GAP, gap=GAP)

    heading("What if you…")
    for preset in world.presets:
        draw_button(page, preset, next_row())
    heading("Rules")
    for rule in world.rules:
        _draw_rule(page, rule, next_row())
    if world.levels:
        heading("Levels")
    for controls in (*level_rows, *action_rows):
        _draw_across(page, controls, next_row())


def _draw_rule(page: Page, rule: RuleRow, row: Box) -> None:
    colours = page.colours
    if rule.is_focused:
        page.rect(row.inset(-6, -2), colours.text, radius=10, outline=3)
    name = row.take_left(row.width - VALUE_WIDTH - 2 * STEP_WIDTH)
    page.text(rule.words, name.at(LEFT), BUTTON_TEXT, colours.text, room=name.width)
    draw_button(page, Control("−", RuleButton(rule.name, -1)), row.take_left(STEP_WIDTH))
    value = row.take_left(VALUE_WIDTH)
    ink = colours.accent if rule.is_changed else colours.text
    page.text(rule.value, value.at(), BUTTON_TEXT, ink, CENTRE, bold=rule.is_changed)
    draw_button(page, Control("+", RuleButton(rule.name, 1)), row)


def _wrapped(controls: Sequence[Control], width: float) -> list[list[Control]]:
    rows: list[list[Control]] = []
    for control in controls:
        if rows and _width_of_row([*rows[-1], control]) <= width:
            rows[-1].append(control)
        else:
            rows.append([control])
    return rows


def _width_of_row(controls: Sequence[Control]) -> float:
    return sum(button_width(control) for control in controls) + GAP * (len(controls) - 1)


def _draw_across(page: Page, controls: Sequence[Control], row: Box) -> None:
    """The buttons share out whatever width is left over."""
    extra = (row.width - _width_of_row(controls)) / len(controls)
    for control in controls:
        draw_button(page, control, row.take_left(button_width(control) + extra, gap=GAP))
