"""Rewards flowing back along a filmstrip to the steps that they pay."""

from dataclasses import replace

import numpy as np

from pgarcade.render.draw import gauges
from pgarcade.render.figures import CreditFlow, Term
from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.maths import as_tex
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
    _formula(page, figure.terms, box.take_bottom(124, 4))
    if not view.caption:
        line = box.take_bottom(30, 6)
        sums = (each for each in figure.sources if 23 * width_of(each) < line.width)
        page.text(next(sums, ""), line.at(), 23, colours.muted, 0.5)
    _film(page, figure, box.take_top(min(box.height * 0.38, 240), 4))
    names, row = box.take_left(96), figure.step - figure.first
    box.width -= 14  # for a reward on the last step
    if not np.isnan(figure.values).any():
        lane = box.take_bottom(box.height * 0.2, 4)
        gauges.critic(page, figure.values.tolist(), row, lane)
        page.text("critic's V", (names.x, lane.at()[1]), 24, colours.value)
    weights = box.take_bottom(box.height * 0.26, 4)
    gauges.strip(page, figure.weights.tolist(), [0] * count, figure.first, row, weights)
    box = replace(page.timelines[-1][0], y=box.y, height=box.height)
    floor = box.y + 0.76 * box.height
    page.text("rewards", (names.x, floor), 24, colours.muted)
    page.text("weights", (names.x, weights.at()[1]), 24, colours.muted)

    def x_of(step: float) -> float:
        return box.x + (step - figure.first + 0.5) * box.width / count

    _fades(page, figure, box, floor)
    page.line([(box.x, floor), (box.right, floor)], colours.line)
    here, largest = x_of(figure.step), max(np.abs(figure.rewards).max(), 1e-12)
    in_sight = [s for s in figure.shares if 0 <= s[0] - figure.first < count and s[2] > FAINT]
    tags: list[tuple[Box, str, str]] = []
    for step, reward, factor in sorted(in_sight, key=lambda s: -abs(s[1] * s[2]))[:MOST_ARCS]:
        x, ink = x_of(step), colours.signed(reward)
        rise = min(0.42 + 0.8 * abs(x - here) / box.width, 0.85) * (floor - box.y)
        turn = np.linspace(0, np.pi, 41)
        across = here + (x - here) * (1 + np.cos(turn)) / 2
        arc = np.column_stack([across, floor - rise * np.sin(turn)])
        thickness = 1.5 + 9 * factor * abs(reward) / largest
        page.line(arc, ink, thickness)
        coin = arc[int(figure.clock / LAP_SECONDS % 1 * 28) + 12]
        page.dots(coin, colours.text, thickness / 2 + 2)
        left, top = min(max(arc[20, 0] - 62, box.x), box.right - 124), max(arc[20, 1] - 36, box.y)
        is_clear = all(abs(left - other.x) > 126 for other, *_ in tags)
        if factor < 1 and len(tags) < LABELLED_ARCS and is_clear:
            tag = Box(left, top, 124, 30)
            tags.append((tag, f"{score(reward)} × {number(factor, 2, sign=False)}", ink))
    for tag, words, ink in tags:
        page.plate(tag)
        page.text(words, tag.at(), 22, ink, 0.5, bold=True)
    page.rect(Box(here - 1.5, floor, 3, weights.y - floor), colours.accent)
    paid = np.flatnonzero(figure.rewards)
    for row in paid.tolist():
        at, reward = (x_of(figure.first + row), floor), float(figure.rewards[row])
        roomy = len(paid) < 2 or np.diff(paid).min() * box.width / count > 62
        half = 8 + 12 * width_of(score(reward), BOLD) if roomy else 4
        page.rect(Box(*at, 0, 0).inset(-half, -min(half, 17)), colours.signed(reward), 17)
        if roomy:
            page.text(score(reward), at, 24, colours.background, 0.5, bold=True)
    if not figure.rewards[figure.step - figure.first]:
        page.dots((here, floor), colours.accent, 8)


def _film(page: Page, figure: CreditFlow, box: Box) -> None:
    """On a narrow page, every other picture."""
    here = [step for step, _ in figure.film].index(figure.step)
    film = figure.film if box.width > 900 else figure.film[here % 2 :: 2]
    for (step, pixels), tile in zip(film, box.grid(len(film), 1, 8), strict=True):
        is_here, name = step == figure.step, tile.take_bottom(28)
        frame = gauges.picture(page, pixels, tile)
        ink = page.colours.accent if is_here else page.colours.muted
        if is_here:
            page.rect(frame.inset(-4), ink, 6, 4)
        page.text(f"step {step}", (name.at()[0], frame.bottom + 18), 23, ink, 0.5, bold=is_here)


def _fades(page: Page, figure: CreditFlow, box: Box, floor: float) -> None:
    """Under the line, how much of each reward reaches every other step."""
    count, colours = len(figure.rewards), page.colours
    paid = np.flatnonzero(figure.rewards)
    has_fades = len(paid) <= MOST_ARCS and not figure.pays_later_steps
    for row in paid[::-1].tolist() if has_fades else ():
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
    widths = np.array([3.0 if each.number else 0.2 + 0.25 * len(each.symbol) for each in terms])
    unit = min((box.width - 12) / widths.sum(), 74)
    row = box.inset((box.width - unit * widths.sum()) / 2, 0)
    for term, width in zip(terms, widths * unit, strict=True):
        cell, colours = row.take_left(width), page.colours
        symbol, size = Box(cell.x, cell.y + 6, width, 42), min(36, unit * 0.75)
        if term.symbol.endswith("(episode)"):
            page.text(term.symbol, symbol.at(), size, colours.text, 0.5, room=width)
        else:
            page.maths(as_tex(term.symbol), symbol, size, colours.text)
        ink = colours.by_sign(term.number) if term.symbol == "w" else colours.text
        shown = term.number or term.symbol
        page.text(shown, cell.at(0.5, 0.56), size, ink, 0.5, bold=bool(term.number))
        page.text(term.name, cell.at(0.5, 0.85), 23, colours.muted, 0.5, room=width + 16)
