"""The lab's figures: a small world, the hill J(θ), and estimates around the true gradient."""

import numpy as np

from pgarcade.render.draw import axes as plots
from pgarcade.render.draw import gauges
from pgarcade.render.draw.axes import Axes
from pgarcade.render.figures import Compass, Hill, World
from pgarcade.render.page import Page
from pgarcade.render.palette import MARKERS, mix
from pgarcade.render.shapes import Box
from pgarcade.render.view import Table, View

ESTIMATORS = {"reinforce": "whole return", "baseline": "less a baseline", "to-go": "reward-to-go"}
ESTIMATORS |= {"advantage": "a perfect critic", "exact": "the true advantage"}
ESTIMATORS |= {"critic": "with a perfect V"}
WAYS = {
    **dict.fromkeys(("left", "west"), (-1, 0)),
    **dict.fromkeys(("right", "east"), (1, 0)),
    **dict.fromkeys(("up", "north", "accept"), (0, -1)),
    **dict.fromkeys(("down", "south", "reject"), (0, 1)),
}


def _beside(page: Page, view: View, box: Box, rows: int) -> None:
    """Take room for the View's table and its chart."""
    if view.table:
        table = view.table
        if table.chosen is not None:  # the first, to compare with, and the chosen
            kept = sorted({0, table.chosen})
            table = Table((table.rows[0], *(table.rows[i + 1] for i in kept)), chosen=len(kept) - 1)
        table = Table(table.rows[: rows + 1], table.left, table.chosen, table.series)
        gauges.table(page, table, box.take_bottom(34 * len(table.rows), 8).inset(8, 0))
    if view.chart:
        plots.chart(page, view.chart, box.take(0.5, 10))


def world(page: Page, figure: World, view: View, box: Box) -> None:
    _beside(page, view, box, 6 if len(figure.d) < 5 else 4)
    colours = page.colours
    answers = (action for action in figure.actions if action in ("accept", "reject"))
    named = " ".join(f"{'↑' if WAYS[action][1] < 0 else '↓'} {action}" for action in answers)
    arrows = (f"arrows: π {named}   ", colours.text)
    key = [arrows, ("shading: d, the visits   ", colours.series[3]), ("● a walker", colours.accent)]
    page.spans(key, box.take_bottom(28, 4), 21)
    if any(figure.axes):
        names = "columns: " + " · ".join(figure.axes)
        page.spans([(names, colours.muted)], box.take_bottom(24), 19)
    columns, rows = (figure.places.max(axis=0) + 1).tolist()
    cells = box.fitted(columns * (1.3 if rows == 1 else 1), rows).grid(columns, rows, 4)
    for state, (column, row) in enumerate(figure.places.tolist()):
        cell, share = cells[row * columns + column], max(figure.d[state], 0) / figure.d.max()
        page.rect(cell, mix(colours.surface, colours.series[3], 0.55 * share), cell.height / 12)
        if figure.labels[state] and cell.height > 90:
            name = cell.take_top(cell.height * 0.22)
            page.text(figure.labels[state], name.at(), 25, colours.text, 0.5, room=name.width)
        middle, reach = np.array(cell.at()), min(cell.width, cell.height * (1 + (rows == 1))) * 0.47
        for action, chance in zip(figure.actions, figure.probs[state], strict=True):
            if action in WAYS and figure.d[state] > 0:
                tip = middle + np.multiply(WAYS[action], reach * chance**0.5)
                page.arrow(middle, tip, colours.text, max(1.5, min(reach / 12, 6)))
        if state == figure.walker:
            page.dots(middle, colours.accent, min(cell.height / 7, 20))


def hill(page: Page, figure: Hill, view: View, box: Box) -> None:
    _beside(page, view, box, 4)
    colours, (theta, value), curve = page.colours, figure.here, figure.curve
    low, high = float(curve[:, 1].min()), float(curve[:, 1].max())
    key = [] if figure.paths else [("━ true slope    ", colours.accent)]
    key += [("─ slopes sampled from 16 episodes", colours.muted)] if len(figure.samples) else []
    key += [(f"→ {name}    ", colours.series[i]) for i, (name, _) in enumerate(figure.steps)]
    heights = (low, high + 0.3 * (high - low))
    across = (float(curve[0, 0]), float(curve[-1, 0]))
    title = "J(θ): the expected return"
    axes = Axes.labelled(page, box, across, heights, figure.across, title, key)
    page.line(axes.place(*curve.T), colours.text, 4)
    for index, path in enumerate(figure.paths):
        page.dots(axes.place(*path[:: len(path) // 60 + 1].T), colours.series[index], 5)
        page.text(MARKERS[index], axes.at(*path[-1]), 36, colours.series[index], 0.5)
    if figure.paths:
        return

    def tangent(slope: float, colour: str, width: float) -> None:
        room = min(value - heights[0], heights[1] - value) / max(abs(slope), 1e-12)
        moves = np.array([-1, 1]) * min(1.3, room, theta - across[0], across[1] - theta)
        page.line(axes.place(theta + moves, value + slope * moves), colour, width)

    for slope in figure.samples.tolist():
        tangent(slope, colours.muted, 1.5)
    tangent(figure.slope, colours.accent, 5)
    x, y = axes.at(theta, value)
    for index, (_, move) in enumerate(figure.steps):
        above = y - 34 - 26 * index
        page.arrow((x, above), (axes.at(theta + move, 0)[0], above), colours.series[index], 5)
    page.dots((x, y), colours.accent, 10)


def compass(page: Page, figure: Compass, view: View, box: Box) -> None:
    """The true gradient points up. Each estimator's arrow is at its typical angle from it."""
    colours = page.colours
    dial = box.take(0.5, 30).fitted(1, 1.1)
    page.text("the true gradient", dial.take_top(44).at(0), 32, colours.text, bold=True)
    origin, reach = np.array(dial.at(0.03, 0.92)), dial.height * 0.9

    def tip(degrees: float, share: float = 1) -> np.ndarray:
        turn = np.radians(degrees)
        return origin + share * reach * np.array([np.sin(turn), -np.cos(turn)])

    page.polygon([origin, *map(tip, np.linspace(0, 90, 31))], colours.surface)
    page.text("90°: no use at all", dial.at(0.95, 0.98), 25, colours.muted, 1)
    page.arrow(origin, tip(0), colours.text, 8)
    rows = box.inset(0, max(0, box.height - 90 * len(figure.inks) - 40) / 2)
    page.text("degrees off, in a typical batch", rows.take_top(40).at(1), 26, colours.muted, 1)
    places = rows.grid(1, len(figure.inks))
    for (name, scored), row in zip(figure.scores.items(), places, strict=True):
        ink, size = colours.series[figure.inks[name]], min(44, row.height * 0.6)
        page.arrow(origin, tip(min(scored.angle, 95), 0.97), ink, 6)
        page.text(MARKERS[figure.inks[name]], tuple(tip(min(scored.angle, 95), 1.02)), 26, ink, 0.5)
        words = f"{MARKERS[figure.inks[name]]} {ESTIMATORS.get(name, name)}"
        page.text(words, row.at(0), size, ink, bold=True, room=row.width * 0.8)
        page.text(f"{scored.angle:.0f}°", row.at(1), size, colours.text, 1, bold=True)
