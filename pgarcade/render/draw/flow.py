"""Rewards flowing back along a filmstrip to the steps that they pay."""

import numpy as np

from pgarcade.render.draw import gauges
from pgarcade.render.figures import CreditFlow, Term
from pgarcade.render.fonts import font_for, width_of
from pgarcade.render.page import Page
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.text import number, score

MOST_ARCS = 12
LABELLED_ARCS = 3
FAINT = 0.004  # a share below this is not drawn
LAP_SECONDS = 1.6


def draw(page: Page, figure: CreditFlow, view: View, box: Box) -> None:
    colours, count = page.colours, len(figure.rewards)
    _formula(page, figure.terms, box.take_bottom(min(130, box.height * 0.22), 4))
    line = box.take_bottom(30, 6)
    sums = (each for each in figure.sources if 21 * width_of(each, font_for(each)) < line.width)
    page.text(next(sums, ""), line.at(), 21, colours.muted, 0.5)
    film = box.take_top(min(box.height * 0.36, box.width / len(figure.film) + 20), 4)
    names = box.take_left(96)
    box.width -= 14

    def x_of(step: float) -> float:
        return box.x + (step - figure.first + 0.5) * box.width / count

    film.take_left(96)
    for (step, pixels), tile in zip(figure.film, film.grid(len(figure.film), 1, 8), strict=True):
        is_here, name = step == figure.step, tile.take_bottom(24)
        frame = gauges.picture(page, pixels, tile)
        if is_here:
            page.rect(frame.inset(-3), colours.accent, 6, 3)
        ink = colours.accent if is_here else colours.muted
        page.text(f"step {step}", name.at(), 18, ink, 0.5, bold=is_here, room=name.width)
    weights = box.take_bottom(box.height * 0.24, 4)
    floor = box.y + 0.72 * box.height
    page.text("rewards", (names.x, floor), 21, colours.muted)
    page.text("weights", (names.x, weights.at()[1]), 21, colours.muted)
    gauges.strip(page, figure.weights.tolist(), [0] * count, figure.step - figure.first, weights, 0)
    _fades(page, figure, box, floor)
    page.line([(box.x, floor), (box.right, floor)], colours.line)
    here, largest = x_of(figure.step), max(np.abs(figure.rewards).max(), 1e-12)
    in_sight = [s for s in figure.shares if 0 <= s[0] - figure.first < count and s[2] > FAINT]
    tags: list[tuple[Box, str, str]] = []
    for step, reward, factor in sorted(in_sight, key=lambda s: -abs(s[1] * s[2]))[:MOST_ARCS]:
        x, ink = x_of(step), colours.signed(reward)
        rise = min(0.42 + 0.8 * abs(x - here) / box.width, 0.85) * (floor - box.y)
        turn = np.linspace(0, np.pi, 41)
        arc = np.column_stack(
            [here + (x - here) * (1 + np.cos(turn)) / 2, floor - rise * np.sin(turn)]
        )
        thickness = 1.5 + 9 * factor * abs(reward) / largest
        page.line(arc, ink, thickness)
        page.dots(
            arc[int(figure.clock / LAP_SECONDS % 1 * 28) + 12], colours.text, thickness / 2 + 2
        )
        tag = Box(
            min(max(arc[20, 0] - 62, box.x), box.right - 124), max(arc[20, 1] - 36, box.y), 124, 30
        )
        if (
            factor < 1
            and len(tags) < LABELLED_ARCS
            and all(abs(tag.x - other.x) > 126 for other, *_ in tags)
        ):
            tags.append((tag, f"{score(reward)} × {number(factor, 2, sign=False)}", ink))
    for tag, words, ink in tags:
        page.plate(tag)
        page.text(words, tag.at(), 22, ink, 0.5, bold=True, room=tag.width - 6)
    page.rect(Box(here - 1.5, floor, 3, weights.y - floor), colours.accent)
    paid = np.flatnonzero(figure.rewards)
    for row in paid.tolist():
        at, reward = (x_of(figure.first + row), floor), float(figure.rewards[row])
        roomy = len(paid) < 2 or np.diff(paid).min() * box.width / count > 44
        page.dots(at, colours.signed(reward), 20 if roomy else 4)
        page.text(score(reward) * bool(roomy), at, 19, colours.background, 0.5, bold=True, room=38)
    if not figure.rewards[figure.step - figure.first]:
        page.dots((here, floor), colours.accent, 8)


def _fades(page: Page, figure: CreditFlow, box: Box, floor: float) -> None:
    """Under the line, how much of each reward reaches every other step."""
    count, colours = len(figure.rewards), page.colours
    paid = np.flatnonzero(figure.rewards)
    for row in (
        paid[::-1].tolist() if len(paid) <= MOST_ARCS and not figure.pays_later_steps else ()
    ):
        cut = max((c - figure.first for c in figure.cuts if 0 < c - figure.first <= row), default=0)
        reward, back = figure.rewards[row], np.arange(row + 1 - cut)
        depth = (box.bottom - floor) * abs(reward) / np.abs(figure.rewards).max()
        x = box.x + (row - back + 0.5) * box.width / count
        edge = np.column_stack([x, floor + depth * figure.decay**back])
        tint = mix(colours.background, colours.signed(reward), 0.35)
        page.polygon([(x[0], floor), *edge, (x[-1], floor)], tint)


def _formula(page: Page, terms: tuple[Term, ...], box: Box) -> None:
    """Symbols above, this step's numbers under them, and their names in small."""
    page.plate(box)
    widths = np.array([3.0 if each.number else 0.4 + 0.2 * len(each.symbol) for each in terms])
    unit = min((box.width - 20) / widths.sum(), 74)
    row = box.inset((box.width - unit * widths.sum()) / 2, 0)
    for term, width in zip(terms, widths * unit, strict=True):
        cell, ink = row.take_left(width), getattr(page.colours, term.role)
        size, room = min(box.height * 0.27, unit * 0.7), width + 10 * (not term.number)
        page.text(term.symbol, cell.at(0.5, 0.2), size, ink, 0.5, room=room)
        figure = term.number or term.symbol
        page.text(figure, cell.at(0.5, 0.55), size, ink, 0.5, bold=bool(term.number), room=room)
        page.text(term.name, cell.at(0.5, 0.85), 19, page.colours.muted, 0.5, room=width)
