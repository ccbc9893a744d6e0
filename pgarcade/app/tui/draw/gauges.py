"""Probability bars, bell curves, and a run's figures."""

import math
from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import beside, spread
from pgarcade.data.distributions.choice import Bar, Bell, Choice
from pgarcade.render.lines import RISING_BLOCKS, TextLine, fit, span
from pgarcade.render.palette import Palette
from pgarcade.text import percent_change

PARTS_OF_A_CELL = ("", "▏", "▎", "▍", "▌", "▋", "▊", "▉")  # by eighths
BELL_NAME_WIDTH = 6
TALLEST_BELL = 3
LEAST_FACT_WIDTH = 18
MOST_FACT_COLUMNS = 4


def policy(choice: Choice | None, width: int, most: int, colours: Palette) -> list[TextLine]:
    """π(·|s) in at most so many lines and, when paused, what the update made of it."""
    if not choice:
        return []
    bars, left_out = choice.likeliest(most, style=".2f")
    longest_name = max((cell_len(bar.name) for bar in bars), default=0)
    name_width = min(longest_name, max(5, width // 3))
    lines = [_bar(bar, name_width, width, colours) for bar in bars]

    bells = choice.bells
    if len(bells) > most:
        bells = bells[: most - 1]
        left_out = f"{len(choice.bells) - len(bells)} more"
    for bell in bells:
        height = max(1, most // len(choice.bells))
        lines += _bell(bell, width, height, colours)
    if left_out:
        lines.append([span(f" {left_out}", colours.muted)])
    return lines


def _bell(bell: Bell, width: int, height: int, colours: Palette) -> list[TextLine]:
    """Its curve stands between its name and the sample, with its parameters underneath."""
    sample, *parameters = bell.figures
    captions = [" " + "  ".join(parameters)]
    if cell_len(captions[0]) > width:
        captions = [f" {each}" for each in parameters]
    captions = captions[: height - 1]

    name = " " + fit(bell.name, BELL_NAME_WIDTH)
    indent = 1 + BELL_NAME_WIDTH
    curve_width = width - indent - 1 - len(sample)
    curve_height = min(height - len(captions), TALLEST_BELL)
    *upper, base = _curve(bell, curve_width, curve_height, colours)
    lines = [[span(" " * indent), *row] for row in upper]
    lines.append([span(name, colours.text), *base, span(f" {sample}", colours.accent)])
    lines += [[span(caption, colours.muted)] for caption in captions]
    return lines


def _curve(bell: Bell, width: int, height: int, colours: Palette) -> list[TextLine]:
    """From its top row down. The cells within the action's bounds are shaded."""
    start, stop = bell.reach
    edges = np.linspace(start, stop, max(width, 1) + 1)
    lefts = edges[:-1]
    rights = edges[1:]
    # Each cell shows its highest point, so that a narrow bell cannot fall between two.
    mean, _ = bell.curves[0]
    density = bell.densities(np.clip(mean, lefts, rights))[0]
    eighths = np.rint(8 * height * density / density.max()).astype(int)
    sampled = np.searchsorted(edges, bell.sampled) - 1
    eighths[sampled] = max(eighths[sampled], 1)
    is_in_bounds = (rights > bell.low) & (lefts < bell.high)

    lines = []
    for row in reversed(range(height)):
        line = []
        for x, level in enumerate((eighths - 8 * row).clip(0, 8)):
            ink = colours.accent if x == sampled else colours.muted
            shade = colours.surface if is_in_bounds[x] else None
            line.append(span(RISING_BLOCKS[level], ink, on=shade))
        lines.append(line)
    return lines


def _bar(bar: Bar, name_width: int, width: int, colours: Palette) -> TextLine:
    pointer = " "
    ink = colours.muted
    if bar.chosen:
        pointer = "▶"
        ink = colours.accent
    name = span(f"{pointer}{fit(bar.name, name_width)} ", ink)
    if not bar.legal:
        return [name, span("✖ illegal", ink)]

    if bar.after is None:
        figures = [span(f" {bar.chance:.2f}", colours.text)]
    else:
        before, after = percent_change(bar.chance, bar.after, least=1)
        change = colours.signed(bar.after - bar.chance)
        figures = [span(f" {before}", colours.text), span(f"→{after}", change)]
    room = max(0, width - name_width - 2 - sum(each.cell_length for each in figures))
    whole_cells, eighths = divmod(round(bar.chance * room * 8), 8)
    filled = fit("█" * whole_cells + PARTS_OF_A_CELL[eighths], room)
    return [name, span(filled, ink, on=colours.surface), *figures]


def facts(pairs: Sequence[tuple[str, str]], width: int, colours: Palette) -> list[TextLine]:
    """Names and their values, in as many columns as fit."""
    longest = max((cell_len(f" {name} {value}") for name, value in pairs), default=0)
    fitting = width // max(longest + 1, LEAST_FACT_WIDTH)
    columns = max(1, min(fitting, MOST_FACT_COLUMNS))
    wide_gap = 4
    column_width = min(width // columns, max(longest + wide_gap, 30))
    gap = 1
    if column_width >= max(longest + wide_gap, 24):
        gap = wide_gap
    cells = []
    for name, value in pairs:
        left = span(f" {name}", colours.muted)
        right = span(value, colours.text, bold=True)
        cells.append(spread([left], [right], column_width - gap))
    return beside([cells[column::columns] for column in range(columns)], column_width)


def ratios(counts: tuple[int, ...], colours: Palette) -> TextLine:
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    blocks = "".join(RISING_BLOCKS[math.ceil(8 * height)] for height in heights)
    histogram = span(blocks, colours.accent, on=colours.surface)
    return [span(" π/π′   0 ", colours.muted), histogram, span(" 2+", colours.muted)]
