"""The marks of a map: an arrow for π, a colour for V and a glow for d(s).

They lie on a game's dark scenery, so both themes use the same colours for them.
"""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.render.page import Page, Point
from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import Box

ARROW = "#ffffff"
GROUT = "#0c0b1d"  # between the tiles
WALL_GREY = "#3c4150"
ZERO_VALUE = "#201e40"
HIGHEST_VALUE = "#7048d0"  # the palette's hue for V, but dark enough to carry a white arrow
PALEST_VALUE = "#e6d9ff"
LOWEST_VALUE = "#000000"
LEAST_CHANCE = 0.05  # a shorter arrow would be a speck
LEAST_NEGATIVE = -0.02  # of the scale. Nearer to 0 than this, a tile has no minus sign
HALF_GLOW = 0.5  # the d(s) whose glow has half of the full strength
LEAST_GLOW = 0.04
GLOW_RINGS = 4
# An arrow of length 1 that points along x, as rows of x and y.
_ARROW_OUTLINE = np.array(
    [(0, -0.1), (0.52, -0.1), (0.52, -0.33), (1, 0), (0.52, 0.33), (0.52, 0.1), (0, 0.1)]
)


def value_colour(share: float) -> str:
    """`share` is V over the map's scale, from −1 to 1."""
    if share < 0:
        return mix(ZERO_VALUE, LOWEST_VALUE, min(-share, 1) ** 0.5)
    return mix(ZERO_VALUE, HIGHEST_VALUE, min(share, 1))


def wide_value_colour(share: float) -> str:
    """The same hue from dark to pale, for a mark that need not carry a white arrow."""
    if share <= 0.5:
        return value_colour(2 * share)
    return mix(HIGHEST_VALUE, PALEST_VALUE, min(2 * share - 1, 1))


def glow_strength(visits: float) -> float:
    """From 0 to 1. A loop makes d(s) fifty times that of a route, and both must show."""
    return visits / (visits + HALF_GLOW)


def draw_value(page: Page, tile: Box, share: float, rounding: float = 0.07) -> None:
    page.rect(tile, value_colour(share), radius=rounding * tile.width)
    draw_sign(page, tile, share)


def draw_sign(page: Page, tile: Box, share: float) -> None:
    """A negative V has a minus sign in its corner."""
    if share < LEAST_NEGATIVE:
        sign = Box.around(tile.at(0.8, 0.84), width=0.2 * tile.width, height=0.06 * tile.width)
        page.rect(sign, DARK.value)


def draw_glow(page: Page, tile: Box, visits: float, behind: str) -> None:
    """Discs within discs, since a page has no transparency."""
    strength = glow_strength(visits)
    if strength < LEAST_GLOW:
        return
    widest = 0.5 * tile.width * min(0.45 + 0.9 * strength, 1)
    for ring in range(1, GLOW_RINGS + 1):
        inwards = ring / GLOW_RINGS
        colour = mix(behind, DARK.visits, 0.85 * strength**0.5 * inwards)
        page.dots([tile.at()], colour, radius=widest * (1.08 - 0.33 * inwards))


def draw_arrow(page: Page, tail: Point, along: ArrayLike, colour: str = ARROW) -> None:
    """`along` leads from its tail to its tip. Its width is in step with its length."""
    x, y = np.asarray(along).tolist()
    turned = _ARROW_OUTLINE @ np.array([(x, y), (-y, x)])
    page.polygon(turned + tail, colour)


def draw_policy(page: Page, tile: Box, chances: ArrayLike, moves: ArrayLike) -> None:
    """An arrow for each move, which is a row of x and y. Its length is in step with its chance."""
    middle = np.array(tile.at())
    directions = np.asarray(moves)
    probs = np.asarray(chances)
    longest = 0.8 * tile.width
    # The arrows share a tail. It steps back from the likely way, so that a long one fits.
    x, y = middle - 0.5 * longest * (probs @ directions)
    for chance, direction in zip(probs.tolist(), directions, strict=True):
        if chance >= LEAST_CHANCE:
            draw_arrow(page, (x, y), longest * chance * direction)
