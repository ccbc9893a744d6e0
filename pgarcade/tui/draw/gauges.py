"""Probability bars, and a run's figures."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from pgarcade.distributions.categorical import Bars
from pgarcade.tui.draw.lines import Line, beside, fit, span, spread
from pgarcade.view.palette import Palette

FACT_WIDTH = 20


def bars(
    choice: Bars | None,
    width: int,
    most: int,
    colours: Palette,
) -> list[Line]:
    """Each action's probability and, when paused, what the update made of it."""
    if not choice:
        return []
    shown, rest = choice.likeliest(most)
    name_width = min(max((cell_len(choice.names[a]) for a in shown), default=0), max(5, width // 4))
    lines = []
    for action in shown:
        chosen, chance = action == choice.chosen, choice.probs[action]
        ink = colours.accent if chosen else colours.muted
        figures = [span(f" {chance:.2f}", colours.text)]
        if after := choice.after:
            before, later = (f"{p:.3f}".removeprefix("0")[:4] for p in (chance, after[action]))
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


def facts(pairs: Sequence[tuple[str, str]], width: int, colours: Palette) -> list[Line]:
    columns = max(1, min(width // FACT_WIDTH, 4))
    each = min(width // columns, 30)
    gap = 1 if each < 24 else 4
    cells = [
        spread(
            [span(f" {name}", colours.muted)], [span(value, colours.text, bold=True)], each - gap
        )
        for name, value in pairs
    ]
    return beside([cells[column::columns] for column in range(columns)], each)


def ratios(counts: tuple[int, ...], colours: Palette) -> Line:
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(counts) / max(counts))
    shape = "".join(" ▁▂▃▄▅▆▇█"[int(np.ceil(8 * height))] for height in heights)
    return [
        span(" π/π′   0 ", colours.muted),
        span(shape, colours.accent, colours.surface),
        span(" 2+", colours.muted),
    ]
