"""Probability bars, bell curves, and a run's figures."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import TextLine, beside, fit, span, spread
from pgarcade.data.distributions.categorical import Bars
from pgarcade.data.distributions.gaussian import Bells
from pgarcade.render.palette import Palette
from pgarcade.text import percent_change

FACT_WIDTH = 20


def policy(choice: Bars | Bells | None, width: int, most: int, colours: Palette) -> list[TextLine]:
    """π(·|s) in at most so many lines and, when paused, what the update made of it."""
    if isinstance(choice, Bells):
        return _bells(choice, width, most, colours)
    return _bars(choice, width, most, colours) if choice else []


def _bells(bells: Bells, width: int, most: int, colours: Palette) -> list[TextLine]:
    count = len(bells.names)
    shown, room = (count, most // count) if count <= most else (most - 1, 1)
    lines = []
    for index in range(shown):
        sample, *parameters = bells.figures(index)
        name = [span(f" {fit(bells.names[index], 6)}", colours.text)]
        value = [span(f" {sample}", colours.accent)]
        figures = [f" {'  '.join(parameters)}"]
        if cell_len(figures[0]) > width:
            figures = [f" {each}" for each in parameters]
        figures = figures[: room - 1]
        rows = _bell(bells, index, width - 8 - len(sample), min(room - len(figures), 3), colours)
        lines += [[span(" " * 7), *row] for row in rows[:-1]] + [[*name, *rows[-1], *value]]
        lines += [[span(each, colours.muted)] for each in figures]
    return lines + [[span(f" {count - shown} more", colours.muted)]] * (count > shown)


def _bell(bells: Bells, index: int, width: int, height: int, colours: Palette) -> list[TextLine]:
    edges = np.linspace(*bells.reach(index), max(width, 1) + 1)
    # Each cell shows its highest point, so that a narrow bell cannot fall between two.
    density = bells.density(index, np.clip(bells.mean[index], edges[:-1], edges[1:]))
    eighths = np.rint(8 * height * density / density.max()).astype(int)
    sample = np.searchsorted(edges, bells.sampled[index]) - 1
    eighths[sample] = max(eighths[sample], 1)
    inside = (edges[1:] > bells.low[index]) & (edges[:-1] < bells.high[index])
    return [
        [
            span(
                " ▁▂▃▄▅▆▇█"[level],
                colours.accent if x == sample else colours.muted,
                colours.surface if inside[x] else None,
            )
            for x, level in enumerate((eighths - 8 * row).clip(0, 8))
        ]
        for row in reversed(range(height))
    ]


def _bars(choice: Bars, width: int, most: int, colours: Palette) -> list[TextLine]:
    shown, rest = choice.likeliest(most)
    name_width = min(max((cell_len(choice.names[a]) for a in shown), default=0), max(5, width // 4))
    lines = []
    for action in shown:
        chosen, chance = action == choice.chosen, choice.probs[action]
        ink = colours.accent if chosen else colours.muted
        figures = [span(f" {chance:.2f}", colours.text)]
        if after := choice.after:
            before, later = percent_change(chance, after[action], least=1)
            change = colours.signed(after[action] - chance)
            figures = [span(f" {before}", colours.text), span(f"→{later}", change)]
        room = max(0, width - name_width - 2 - sum(each.cell_length for each in figures))
        whole, eighths = divmod(round(chance * room * 8), 8)
        bar = fit("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), room)
        name = span(f"{'▶' if chosen else ' '}{fit(choice.names[action], name_width)} ", ink)
        is_legal = action not in choice.illegal
        lines.append(
            [name, span(bar, ink, colours.surface), *figures]
            if is_legal
            else [name, span("✖ illegal", ink)]
        )
    return lines + [[span(f" {rest}", colours.muted)]] * bool(rest)


def facts(pairs: Sequence[tuple[str, str]], width: int, colours: Palette) -> list[TextLine]:
    longest = max((cell_len(f" {name} {value}") for name, value in pairs), default=0)
    columns = max(1, min(width // max(longest + 1, FACT_WIDTH), 4))
    each = min(width // columns, max(longest + 4, 30))
    gap = 4 if each >= max(longest + 4, 24) else 1
    cells = [
        spread(
            [span(f" {name}", colours.muted)], [span(value, colours.text, bold=True)], each - gap
        )
        for name, value in pairs
    ]
    return beside([cells[column::columns] for column in range(columns)], each)


def ratios(counts: tuple[int, ...], colours: Palette) -> TextLine:
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    shape = "".join(" ▁▂▃▄▅▆▇█"[int(np.ceil(8 * height))] for height in heights)
    return [
        span(" π/π′   0 ", colours.muted),
        span(shape, colours.accent, colours.surface),
        span(" 2+", colours.muted),
    ]
