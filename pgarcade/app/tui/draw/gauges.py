"""Probability bars, bell curves, and a run's figures."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import TextLine, beside, fit, span, spread
from pgarcade.data.distributions.choice import Bar, Bell, Choice
from pgarcade.render.palette import Palette
from pgarcade.text import percent_change

FACT_WIDTH = 18


def policy(choice: Choice | None, width: int, most: int, colours: Palette) -> list[TextLine]:
    """π(·|s) in at most so many lines and, when paused, what the update made of it."""
    if not choice:
        return []
    bars, rest = choice.likeliest(most)
    name_width = min(max((cell_len(bar.name) for bar in bars), default=0), max(5, width // 3))
    lines = [_bar(bar, name_width, width, colours) for bar in bars]
    bells = choice.bells if len(choice.bells) <= most else choice.bells[: most - 1]
    for bell in bells:
        lines += _bell(bell, width, max(1, most // len(choice.bells)), colours)
    if len(bells) < len(choice.bells):
        rest = f"{len(choice.bells) - len(bells)} more"
    return [*lines, [span(f" {rest}", colours.muted)]] if rest else lines


def _bell(bell: Bell, width: int, height: int, colours: Palette) -> list[TextLine]:
    sample, *parameters = bell.figures
    figures = [f" {'  '.join(parameters)}"]
    if cell_len(figures[0]) > width:
        figures = [f" {each}" for each in parameters]
    figures = figures[: height - 1]
    *upper, base = _curve(bell, width - 8 - len(sample), min(height - len(figures), 3), colours)
    return [
        *([span(" " * 7), *row] for row in upper),
        [span(f" {fit(bell.name, 6)}", colours.text), *base, span(f" {sample}", colours.accent)],
        *([span(each, colours.muted)] for each in figures),
    ]


def _curve(bell: Bell, width: int, height: int, colours: Palette) -> list[TextLine]:
    edges = np.linspace(*bell.reach, max(width, 1) + 1)
    # Each cell shows its highest point, so that a narrow bell cannot fall between two.
    density = bell.densities(np.clip(bell.curves[0][0], edges[:-1], edges[1:]))[0]
    eighths = np.rint(8 * height * density / density.max()).astype(int)
    sample = np.searchsorted(edges, bell.sampled) - 1
    eighths[sample] = max(eighths[sample], 1)
    inside = (edges[1:] > bell.low) & (edges[:-1] < bell.high)
    inks = [colours.accent if x == sample else colours.muted for x in range(len(inside))]
    papers = [colours.surface if each else None for each in inside]
    levels = ((eighths - 8 * row).clip(0, 8) for row in reversed(range(height)))
    return [list(map(span, [" ▁▂▃▄▅▆▇█"[n] for n in row], inks, papers)) for row in levels]


def _bar(bar: Bar, name_width: int, width: int, colours: Palette) -> TextLine:
    ink = colours.accent if bar.chosen else colours.muted
    name = span(f"{'▶' if bar.chosen else ' '}{fit(bar.name, name_width)} ", ink)
    if not bar.legal:
        return [name, span("✖ illegal", ink)]
    figures = [span(f" {bar.chance:.2f}", colours.text)]
    if bar.after is not None:
        before, later = percent_change(bar.chance, bar.after, least=1)
        change = colours.signed(bar.after - bar.chance)
        figures = [span(f" {before}", colours.text), span(f"→{later}", change)]
    room = max(0, width - name_width - 2 - sum(each.cell_length for each in figures))
    whole, eighths = divmod(round(bar.chance * room * 8), 8)
    filled = fit("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), room)
    return [name, span(filled, ink, colours.surface), *figures]


def facts(pairs: Sequence[tuple[str, str]], width: int, colours: Palette) -> list[TextLine]:
    longest = max((cell_len(f" {name} {value}") for name, value in pairs), default=0)
    columns = max(1, min(width // max(longest + 1, FACT_WIDTH), 4))
    each = min(width // columns, max(longest + 4, 30))
    gap = 4 if each >= max(longest + 4, 24) else 1
    cells = []
    for name, value in pairs:
        left, right = span(f" {name}", colours.muted), span(value, colours.text, bold=True)
        cells.append(spread([left], [right], each - gap))
    return beside([cells[column::columns] for column in range(columns)], each)


def ratios(counts: tuple[int, ...], colours: Palette) -> TextLine:
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    shape = "".join(" ▁▂▃▄▅▆▇█"[int(np.ceil(8 * height))] for height in heights)
    bars = span(shape, colours.accent, colours.surface)
    return [span(" π/π′   0 ", colours.muted), bars, span(" 2+", colours.muted)]
