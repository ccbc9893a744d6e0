"""π(·|s) at one step: a bar for each listed action, and a bell for each continuous one."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.data.distributions.choice import Bar, Bell, Choice
from pgarcade.render.page import LEAST_TEXT, LEFT, RIGHT, Page
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box
from pgarcade.text import percent_change

SHORTEST_BAR = 30
TALLEST_BAR = 64
SHORTEST_BELL = 70
TALLEST_BELL = 260
BELL_POINTS = 81


def draw_choice(page: Page, choice: Choice | None, box: Box) -> None:
    if not choice:
        return
    bars, left_out = choice.likeliest(max(2, int(box.height / SHORTEST_BAR)), style=".0%")
    bells = choice.bells[: max(1, int(box.height / SHORTEST_BELL))]
    if len(bells) < len(choice.bells):
        left_out = f"{len(choice.bells) - len(bells)} more"
    if left_out:
        corner = box.take_bottom(26).at(RIGHT)
        page.text(left_out, corner, LEAST_TEXT, page.colours.muted, align=RIGHT)

    # A choice has bars or bells, and never both.
    area = box.no_taller_than(TALLEST_BAR * len(bars) + TALLEST_BELL * len(bells))
    rows = area.grid(columns=1, rows=len(bars) + len(bells))
    for bar, row in zip(bars, rows, strict=False):
        _draw_bar(page, bar, row)
    for bell, row in zip(bells, rows, strict=False):
        _draw_bell(page, bell, row)


def _draw_bar(page: Page, bar: Bar, row: Box) -> None:
    colours = page.colours
    size = min(max(row.height * 0.62, LEAST_TEXT), row.width / 11)
    ink = colours.accent if bar.chosen else colours.muted
    name = row.take_left(row.width * 0.3, gap=6)
    page.text(bar.name, name.at(LEFT), size, ink, bold=bar.chosen, room=name.width)
    if not bar.legal:
        page.text("✖ illegal", row.at(LEFT), size, colours.muted, room=row.width)
        return

    if bar.after is None:
        figure = f"{bar.chance:.0%}"
        figure_ink = ink
        figure_width = 2.6 * size
    else:
        figure = "→".join(percent_change(bar.chance, bar.after))
        figure_ink = colours.signed(bar.after - bar.chance)
        figure_width = 6.4 * size
    track = row.take_left(max(row.width - figure_width, 1), gap=6)
    track = track.inset(0, (track.height - size * 0.9) / 2)
    page.rect(track, colours.surface, radius=size / 5)
    page.rect(replace(track, width=track.width * bar.chance), ink, radius=size / 5)
    page.text(figure, row.at(RIGHT), size, figure_ink, align=RIGHT, room=row.width)


def _draw_bell(page: Page, bell: Bell, box: Box) -> None:
    """The plate is the bounds. A sample that falls off it is clipped."""
    colours = page.colours
    _label_bell(page, bell, box)
    low, high, sample = _across(bell, [bell.low, bell.high, bell.sampled], box)
    page.rect(Box(low, box.y, high - low, box.height), colours.surface, radius=4)

    acting, *updated = _bell_curves(bell, box)
    outline = [(box.x, box.bottom), *acting, (box.right, box.bottom)]
    page.polygon(outline, mix(colours.surface, colours.muted, 0.55))
    for curve in updated:
        page.line(curve, colours.text, width=2.5)
    top = np.interp(sample, acting[:, 0], acting[:, 1])
    page.line([(sample, box.bottom), (sample, top)], colours.accent, width=3)
    page.dots([(sample, top)], colours.accent, radius=min(7, box.height / 7))


def _label_bell(page: Page, bell: Bell, box: Box) -> None:
    """The sample goes above it and, if there is room, its mean and spread below."""
    colours = page.colours
    size = 26
    sampled, *parameters = bell.figures
    title = [(f"{bell.name}  ", colours.text), (sampled, colours.accent)]
    page.spans(title, box.take_top(size * 1.2), size)
    if box.height > 45:
        spans = [(f" {each} ", colours.muted) for each in parameters]
        page.spans(spans, box.take_bottom(size * 1.2), size)


def _across(bell: Bell, actions: ArrayLike, box: Box) -> np.ndarray:
    start, stop = bell.reach
    shares = (np.asarray(actions) - start) / (stop - start)
    return box.x + box.width * shares.clip(0, 1)


def _bell_curves(bell: Bell, box: Box) -> list[np.ndarray]:
    """The points of its density when it acted and, if that is known, after the update."""
    start, stop = bell.reach
    mean, std = bell.curves[0]
    # A bell may be narrow, so most of the points lie near its mean.
    near = mean + std * np.linspace(-4, 4, BELL_POINTS)
    everywhere = np.linspace(start, stop, 9)
    actions = np.unique(np.append(near, everywhere).clip(start, stop))
    densities = bell.densities(actions)
    tallest = 1.08 * max(density.max() for density in densities)
    across = _across(bell, actions, box)
    return [
        np.column_stack([across, box.bottom - box.height * density / tallest])
        for density in densities
    ]
