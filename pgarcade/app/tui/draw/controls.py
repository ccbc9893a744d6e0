"""The controls of a game's world, as buttons."""

from pgarcade.app.tui.draw.drawing import LinePiece, TextDrawing
from pgarcade.app.tui.draw.maze_tiles import swatch
from pgarcade.data.targets import BrushButton, RuleButton
from pgarcade.render.lines import fit, span
from pgarcade.render.palette import Palette
from pgarcade.render.world import Control, RuleRow, WorldControls

VALUE_WIDTH = 7
STEPPER_WIDTH = VALUE_WIDTH + 2 * len(" + ")
WIDEST_RULE = 44


def toolbar(world: WorldControls, width: int, height: int, colours: Palette) -> TextDrawing:
    """The brushes, and then the actions."""
    drawing = TextDrawing()
    brushes = [_brush(brush, colours) for brush in world.brushes]
    actions = [_button(action, colours) for action in world.actions]
    if world.brushes and not world.is_open:
        actions.append(
            LinePiece([span(" P ", colours.accent), span("paints by keys", colours.muted)])
        )
    drawing.add_flowing(brushes + actions, width)
    return drawing


def rules_panel(world: WorldControls, width: int, height: int, colours: Palette) -> TextDrawing:
    """In the order that the arrow keys go through them."""
    drawing = TextDrawing()
    drawing.add_flowing([_button(preset, colours) for preset in world.presets], width)
    if width > WIDEST_RULE:
        drawing.add_row([])
    for rule in world.rules:
        drawing.add_row(_rule(rule, min(width, WIDEST_RULE), colours))
    if world.levels:
        if width > WIDEST_RULE:
            drawing.add_row([])
        label = LinePiece([span(" level", colours.muted)])
        drawing.add_flowing([label, *(_button(level, colours) for level in world.levels)], width)
    return drawing


def _rule(rule: RuleRow, width: int, colours: Palette) -> list[LinePiece]:
    pointer = "▶" if rule.is_focused else " "
    changed = "*" if rule.is_changed else ""
    words = fit(rule.words + changed, width - STEPPER_WIDTH - 1)
    ink = colours.accent if rule.is_changed else colours.text
    name = [span(pointer, colours.accent), span(words, ink, bold=rule.is_focused)]
    value = span(fit(rule.value.center(VALUE_WIDTH), VALUE_WIDTH), ink, colours.surface, bold=True)
    return [
        LinePiece(name),
        LinePiece([span(" − ", colours.text, colours.line, bold=True)], RuleButton(rule.name, -1)),
        LinePiece([value]),
        LinePiece([span(" + ", colours.text, colours.line, bold=True)], RuleButton(rule.name, +1)),
    ]


def _button(control: Control, colours: Palette) -> LinePiece:
    ink = colours.text
    key_ink = colours.accent
    behind = colours.surface
    edge = " "
    if control.is_on:
        ink = key_ink = colours.background
        behind = colours.accent
        edge = "✓"
    elif not control.is_enabled:
        ink = key_ink = colours.line
    if control.is_focused:
        edge = "▶"

    spans = [span(edge, key_ink, behind)]
    if control.key:
        spans.append(span(f"{control.key} ", key_ink, behind, bold=True))
    spans.append(span(f"{control.words} ", ink, behind, bold=control.is_on or control.is_focused))
    return LinePiece(spans, control.target)


def _brush(brush: Control, colours: Palette) -> LinePiece:
    """With a sample of what it paints."""
    assert isinstance(brush.target, BrushButton)
    button = _button(brush, colours)
    return LinePiece([*swatch(brush.target.kind), *button.spans], brush.target)
