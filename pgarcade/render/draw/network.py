"""From the pixels to the action, layer by layer."""

import math
from dataclasses import replace

import numpy as np

from pgarcade.data.distributions.categorical import Bars
from pgarcade.data.distributions.gaussian import Bells
from pgarcade.render.draw import gauges
from pgarcade.render.figures import Network
from pgarcade.render.page import Page
from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import Box, Picture
from pgarcade.render.view import View
from pgarcade.text import number

MOST_MAPS = 32
MOST_UNITS = 256
GLOW = np.array([list(bytes.fromhex(each[1:])) for each in (DARK.surface, DARK.up, DARK.down)])


def draw(page: Page, figure: Network, view: View, box: Box) -> None:
    colours, (panel,), maps = page.colours, view.panels, figure.activity.maps
    hidden = figure.activity.hidden
    dice = box.take_bottom(box.height * 0.26, 14)
    output = "a bell curve" if isinstance(panel.choice, Bells) else "probabilities"
    stages = {"what it sees": 0.3}
    if maps is not None:
        stages[_some(maps.shape[2], MOST_MAPS, "feature maps")] = 0.25
    if len(hidden):
        stages[_some(len(hidden), MOST_UNITS, "hidden units")] = 0.17
    stages[output] = 0.33
    room, places = (box.width - 40 * (len(stages) - 1)) / sum(stages.values()), []
    box = box.inset(0, max(0, box.height - 0.3 * room - 70) / 2)
    for index, (name, share) in enumerate(stages.items()):
        place = box.take_left(share * room, 40)
        page.text(name, place.take_top(36, 6).at(), 24, colours.text, 0.5, room=place.width + 24)
        if index:
            y = place.at()[1]
            page.arrow((place.x - 34, y), (place.x - 6, y), colours.muted)
        places.append(place)
    gauges.game(page, panel, places[0])
    if maps is not None:
        shown = _glowing(maps[..., :MOST_MAPS].transpose(2, 0, 1))
        area = places[1].fitted(1, 1.2)
        for pixels, tile in zip(shown, area.tiles(len(shown), 6), strict=True):
            page.shapes.append(Picture(pixels, tile.fitted(*pixels.shape[1::-1])))
    if len(hidden):
        _units(page, _glowing(hidden[:MOST_UNITS]), places[-2])
    gauges.choice(page, panel.choice, places[-1].fitted(1, 0.8))
    if isinstance(panel.choice, Bars):
        _the_draw(page, panel.choice, "the likeliest" if figure.greedy else "drawn by chance", dice)
    elif figure.greedy:
        page.paragraph(
            "The action is μ itself: greedy play adds no noise.", dice, 28, colours.muted
        )
    elif panel.choice:
        _the_noise(page, panel.choice, dice)


def _units(page: Page, colours: np.ndarray, box: Box) -> None:
    columns = math.ceil((len(colours) / 2) ** 0.5)
    rows = math.ceil(len(colours) / columns)
    for colour, cell in zip(
        colours, box.fitted(columns, rows).grid(columns, rows, 3), strict=False
    ):
        page.rect(cell, f"#{bytes(colour).hex()}", cell.width / 2)


def _some(count: int, most: int, name: str) -> str:
    return f"{count} {name}" if count <= most else f"{most} of {count} {name}"


def _glowing(values: np.ndarray) -> np.ndarray:
    """Brighter for more, up to the largest. Negative values take the other colour."""
    share = (np.abs(values) / (np.abs(values).max() or 1))[..., None] ** 0.7
    return (GLOW[0] + share * (GLOW[1 + (values < 0)] - GLOW[0])).astype(np.uint8)


def _the_draw(page: Page, bars: Bars, how: str, box: Box) -> None:
    """Each action gets a stretch as long as its probability."""
    colours, above = page.colours, box.take_top(box.height * 0.55)
    x = box.x
    for action, chance in enumerate(bars.probs):
        part, chosen = Box(x, box.y, chance * box.width, box.height), action == bars.chosen
        grey = mix(colours.surface, colours.muted, 0.2 + 0.2 * (action % 2))
        page.rect(part, colours.accent if chosen else grey)
        if part.width > 70:
            ink = colours.background if chosen else colours.text
            page.text(bars.names[action], part.at(), 26, ink, 0.5, room=part.width - 8)
        if chosen:
            middle, lean = part.at()[0], (part.at()[0] - box.x) / box.width
            page.arrow((middle, above.bottom - 30), (middle, above.bottom - 2), colours.accent, 5)
            words = f"{how}: {bars.names[action]}"
            page.text(words, (middle, above.bottom - 48), 26, colours.accent, lean)
        x += part.width


def _the_noise(page: Page, bells: Bells, box: Box) -> None:
    """The first dimension's sample, as its mean and a roll of the dice."""
    colours, (sample, mean, std) = (
        page.colours,
        replace(bells, mean_after=(), std_after=()).figures(0),
    )
    noise = number((bells.sampled[0] - bells.mean[0]) / bells.std[0])
    words = f"{bells.names[0]} = μ + σ × noise, which is drawn by chance"
    page.paragraph(words, box.take_top(box.height / 2), 28, colours.muted)
    parts = f" = {mean[2:]} + {std[2:]} × "
    page.spans([(sample, colours.accent), (parts, colours.text), (noise, colours.accent)], box, 44)
