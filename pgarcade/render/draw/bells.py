"""A continuous action: each dimension's bell curve, with the sample on it."""

import numpy as np

from pgarcade.data.distributions.gaussian import Bells
from pgarcade.render.page import Page
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box

MOST_BELLS = 8
POINTS = 81


def draw(page: Page, bells: Bells, box: Box) -> None:
    shown, colours = min(len(bells.names), MOST_BELLS), page.colours
    if rest := len(bells.names) - shown:
        page.text(f"{rest} more", box.take_bottom(22).at(1), 18, colours.muted, 1)
    columns = 1 + (shown > 2)
    cells = box.grid(columns, -(-shown // columns), 8)
    for index, cell in enumerate(cells[:shown]):
        sample, *parameters = bells.figures(index)
        size = min(25, max(cell.height / 5, 13))
        name = [(f"{bells.names[index]}  ", colours.text), (sample, colours.accent)]
        page.spans(name, cell.take_top(size * 1.2), size)
        if cell.height > 60:
            inks = [(f" {each} ", colours.muted) for each in parameters]
            page.spans(inks, cell.take_bottom(size * 1.2), size)
        _bell(page, bells, index, cell)


def _bell(page: Page, bells: Bells, index: int, box: Box) -> None:
    """The plate is the bounds. A sample that falls off it is clipped."""
    colours, (start, stop) = page.colours, bells.reach(index)
    near = bells.mean[index] + bells.std[index] * np.linspace(-4, 4, POINTS)  # it may be narrow
    at = np.unique(np.append(near, np.linspace(start, stop, 9)).clip(start, stop))
    curves = [
        bells.density(index, at, after) for after in (False, True)[: 1 + bool(bells.std_after)]
    ]
    tallest = 1.08 * max(each.max() for each in curves)

    def across(values: np.ndarray) -> np.ndarray:
        return box.x + box.width * ((values - start) / (stop - start)).clip(0, 1)

    low, high, sample = across(np.array([bells.low, bells.high, bells.sampled])[:, index])
    page.rect(Box(low, box.y, high - low, box.height), colours.surface, 4)
    before, *after = (np.c_[across(at), box.bottom - box.height * c / tallest] for c in curves)
    page.polygon([box.at(0, 1), *before, box.at(1, 1)], mix(colours.surface, colours.muted, 0.55))
    for curve in after:
        page.line(curve, colours.text, 2.5)
    top = np.interp(sample, *before.T)
    page.line([(sample, box.bottom), (sample, top)], colours.accent, 3)
    page.dots([(sample, top)], colours.accent, min(7, box.height / 7))
