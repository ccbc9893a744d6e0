"""A dial on which the true gradient points up, and each estimator at its typical angle from it."""

import math
from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.questions import EstimatorScore
from pgarcade.render.figure import Figure
from pgarcade.render.page import CENTRE, LEFT, RIGHT, Page, Point
from pgarcade.render.palette import marker
from pgarcade.render.shapes import Box
from pgarcade.render.view import View

PLAIN_NAMES = {
    "reinforce": "whole return",
    "baseline": "less a baseline",
    "to-go": "reward-to-go",
    "advantage": "a perfect critic",
    "exact": "the true advantage",
    "critic": "with a perfect V",
}
WIDEST_ANGLE = 95  # in degrees: an arrow stops just off the dial


@dataclass(frozen=True)
class Dial:
    origin: Point
    radius: float

    def at(self, degrees: float, share: float = 1) -> Point:
        """The point at this angle, clockwise from the top, and this share of the way to the rim."""
        x, y = self.origin
        angle = math.radians(degrees)
        length = share * self.radius
        return x + length * math.sin(angle), y - length * math.cos(angle)


@dataclass(frozen=True)
class Compass(Figure):
    scores: dict[str, EstimatorScore]
    inks: dict[str, int]  # each estimator's colour, the same whichever are shown

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        colours = page.colours
        dial = _draw_dial(page, box.take(0.5, gap=30).fitted(1, 1.1))
        listing = box.no_taller_than(90 * len(self.inks) + 40)
        heading = listing.take_top(40).at(RIGHT)
        page.text("degrees off, in a typical batch", heading, 26, colours.muted, align=RIGHT)
        rows = listing.grid(columns=1, rows=len(self.inks))
        for (name, scored), row in zip(self.scores.items(), rows, strict=True):
            ink = colours.of_series(self.inks[name])
            symbol = marker(self.inks[name])
            angle = min(scored.angle, WIDEST_ANGLE)
            page.arrow(dial.origin, dial.at(angle, share=0.97), ink, width=6)
            page.text(symbol, dial.at(angle, share=1.02), 26, ink, align=CENTRE)

            size = min(44, row.height * 0.6)
            words = f"{symbol} {PLAIN_NAMES.get(name, name)}"
            page.text(words, row.at(LEFT), size, ink, bold=True, room=row.width * 0.8)
            degrees = f"{scored.angle:.0f}°"
            page.text(degrees, row.at(RIGHT), size, colours.text, align=RIGHT, bold=True)


def _draw_dial(page: Page, box: Box) -> Dial:
    colours = page.colours
    page.text("the true gradient", box.take_top(44).at(LEFT), 32, colours.text, bold=True)
    dial = Dial(origin=box.at(0.03, 0.92), radius=box.height * 0.9)
    rim = [dial.at(degrees) for degrees in np.linspace(0, 90, 31)]
    page.polygon([dial.origin, *rim], colours.surface)
    page.text("90°: no use at all", box.at(0.95, 0.98), 25, colours.muted, align=RIGHT)
    page.arrow(dial.origin, dial.at(0), colours.text, width=8)
    return dial
