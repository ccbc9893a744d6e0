"""From the pixels to the action, layer by layer."""

import math

import numpy as np

from pgarcade.data.distributions.choice import Choice
from pgarcade.render.draw import gauges
from pgarcade.render.draw.choice import draw_choice
from pgarcade.render.figures import Network
from pgarcade.render.page import Page
from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import Box, Picture
from pgarcade.render.view import View
from pgarcade.text import number

MOST_MAPS = 16
MOST_UNITS = 256
GLOW = np.array([list(bytes.fromhex(each[1:])) for each in (DARK.surface, *DARK.series[:2])])


def draw(page: Page, figure: Network, view: View, box: Box) -> None:
    colours, (panel,), maps = page.colours, view.panels, figure.activity.maps
    hidden = figure.activity.hidden
    dice = box.take_bottom(110, 14)
    stages = ["what it sees", "what it may do"]
    if maps is not None:
        stages.insert(-1, _some(maps.shape[2], MOST_MAPS, "feature maps"))
    if len(hidden):
        stages.insert(-1, _some(len(hidden), MOST_UNITS, "hidden units"))
    columns = 2 if page.upright else len(stages)
    places = box.grid(columns, -(-len(stages) // columns), 40)[: len(stages)]
    places = [each.inset(0, max(0, each.height - each.width - 60) / 2) for each in places]
    for index, (name, place) in enumerate(zip(stages, places, strict=True)):
        page.text(name, place.take_top(40, 6).at(), 30, colours.text, 0.5, room=place.width + 30)
        if index:
            y = place.at()[1]
            page.arrow((max(place.x - 34, 2), y), (place.x - 6, y), colours.muted)
    gauges.picture(page, panel.seen, places[0], game="")
    if maps is not None:
        shown = _glowing(maps[..., :MOST_MAPS].transpose(2, 0, 1))
        area = places[1].fitted(1, 1)
        for pixels, tile in zip(shown, area.tiles(len(shown), 6), strict=True):
            page.shapes.append(Picture(pixels, tile.fitted(*pixels.shape[1::-1])))
    if len(hidden):
        _units(page, _glowing(hidden[:MOST_UNITS]), places[-2])
    if panel.values:
        words, row = f"critic's V {number(panel.values[panel.cursor])}", places[-1].take_bottom(44)
        page.text(words, row.at(), 34, colours.value, 0.5, room=row.width, bold=True)
    draw_choice(page, panel.choice, places[-1])
    if panel.choice:
        _the_draw(page, panel.choice, dice)


def _units(page: Page, colours: np.ndarray, box: Box) -> None:
    columns = math.ceil(len(colours) ** 0.5)
    rows = math.ceil(len(colours) / columns)
    cells = box.fitted(columns, rows).grid(columns, rows, 3)
    for colour, cell in zip(colours, cells, strict=False):
        page.rect(cell, f"#{bytes(colour).hex()}", cell.width / 2)


def _some(count: int, most: int, name: str) -> str:
    return f"{count} {name}" if count <= most else f"{most} of {count} {name}"


def _glowing(values: np.ndarray) -> np.ndarray:
    """Brighter for more, up to the largest. Negative values take the other colour."""
    share = (np.abs(values) / (np.abs(values).max() or 1))[..., None] ** 0.7
    return (GLOW[0] + share * (GLOW[1 + (values < 0)] - GLOW[0])).astype(np.uint8)


def _the_draw(page: Page, choice: Choice, box: Box) -> None:
    """Each listed action gets a stretch as long as its probability."""
    colours = page.colours
    page.paragraph(choice.drawn, box.take_top(box.height * 0.5), 36, colours.accent)
    x = box.x
    for index, bar in enumerate(choice.bars):
        part = Box(x, box.y, bar.chance * box.width, box.height)
        grey = mix(colours.surface, colours.muted, 0.4 if index % 2 else 0.2)
        page.rect(part, colours.accent if bar.chosen else grey)
        if part.width > 70:
            ink = colours.background if bar.chosen else colours.text
            page.text(bar.name, part.at(), 30, ink, 0.5, room=part.width - 8)
        x += part.width
