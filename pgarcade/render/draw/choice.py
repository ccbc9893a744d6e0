"""π(·|s) at one step: a bar for each listed action, and a bell for each continuous one."""

import numpy as np

from pgarcade.data.distributions.choice import Bar, Bell, Choice
from pgarcade.render.page import Page
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box
from pgarcade.text import percent_change

POINTS = 81


def draw_choice(page: Page, choice: Choice | None, box: Box) -> None:
    if not choice:
        return
    rows = max(2, int(box.height / 30))
    (bars, rest), bells = choice.likeliest(rows), choice.bells[: max(1, int(box.height / 70))]
    if len(bells) < len(choice.bells):
        rest = f"{len(choice.bells) - len(bells)} more"
    if rest:
        page.text(rest, box.take_bottom(26).at(1), 23, page.colours.muted, 1)
    spare = max(0, box.height - 64 * len(bars) - 260 * len(bells))
    cells = box.inset(0, spare / 2).grid(1, len(bars or bells))
    for bar, cell in zip(bars, cells, strict=False):
        _bar(page, bar, cell)
    for bell, cell in zip(bells, cells, strict=False):
        _bell(page, bell, cell)


def _bar(page: Page, bar: Bar, row: Box) -> None:
    colours, size, width = page.colours, min(max(row.height * 0.62, 23), row.width / 11), row.width
    ink = colours.accent if bar.chosen else colours.muted
    name = row.take_left(width * 0.3, 6)
    page.text(bar.name, name.at(0), size, ink, bold=bar.chosen, room=name.width)
    if not bar.legal:
        page.text("✖ illegal", row.at(0), size, colours.muted, room=row.width)
        return
    track = row.take_left(max(row.width - size * (2.6 if bar.after is None else 6.4), 1), 6)
    track = track.inset(0, (track.height - size * 0.9) / 2)
    page.rect(track, colours.surface, size / 5)
    track.width *= bar.chance
    page.rect(track, colours.accent if bar.chosen else colours.muted, size / 5)
    figure = f"{bar.chance:.0%}"
    if bar.after is not None:
        figure = "→".join(percent_change(bar.chance, bar.after))
        ink = colours.signed(bar.after - bar.chance)
    page.text(figure, row.at(1), size, ink, 1, room=row.width)


def _bell(page: Page, bell: Bell, box: Box) -> None:
    """The plate is the bounds. A sample that falls off it is clipped."""
    colours, (start, stop), (sampled, *parameters) = page.colours, bell.reach, bell.figures
    size = 26
    page.spans(
        [(f"{bell.name}  ", colours.text), (sampled, colours.accent)],
        box.take_top(size * 1.2),
        size,
    )
    if box.height > 45:
        page.spans(
            [(f" {each} ", colours.muted) for each in parameters], box.take_bottom(size * 1.2), size
        )
    mean, std = bell.curves[0]
    near = mean + std * np.linspace(-4, 4, POINTS)  # it may be narrow
    at = np.unique(np.append(near, np.linspace(start, stop, 9)).clip(start, stop))
    curves = bell.densities(at)
    tallest = 1.08 * max(each.max() for each in curves)

    def across(values: np.ndarray) -> np.ndarray:
        return box.x + box.width * ((values - start) / (stop - start)).clip(0, 1)

    low, high, sample = across(np.array([bell.low, bell.high, bell.sampled]))
    page.rect(Box(low, box.y, high - low, box.height), colours.surface, 4)
    before, *after = (np.c_[across(at), box.bottom - box.height * c / tallest] for c in curves)
    page.polygon([box.at(0, 1), *before, box.at(1, 1)], mix(colours.surface, colours.muted, 0.55))
    for curve in after:
        page.line(curve, colours.text, 2.5)
    top = np.interp(sample, *before.T)
    page.line([(sample, box.bottom), (sample, top)], colours.accent, 3)
    page.dots([(sample, top)], colours.accent, min(7, box.height / 7))
