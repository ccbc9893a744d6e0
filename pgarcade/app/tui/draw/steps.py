"""An episode as a table and as a timeline. Only the rows in sight are ever formatted."""

from typing import Any

import numpy as np

from pgarcade.app.tui.draw.lines import TextLine, fit, padded, span
from pgarcade.render.palette import Palette
from pgarcade.render.view import Inspector
from pgarcade.text import number, score

LABEL_WIDTH = 7
QUIET = ("step", "log_prob", "baseline")
# In the order that they are shown: a heading and a width, and then the same where there is room.
COLUMNS = {
    "step": ("step", 5, "step", 5),
    "action_name": ("action", 6, "action", 9),
    "prob": ("prob", 5, "prob", 5),
    "after": ("after", 6, "after", 6),
    "log_prob": ("log-prob", 8, "log-prob", 8),
    "reward": ("reward", 6, "reward", 6),
    "paid_reward": ("paid", 6, "paid", 6),
    "reward_to_go": ("to-go", 7, "reward-to-go", 12),
    "yours": ("yours", 6, "yours", 7),
    "credit": ("credit", 6, "credit", 7),
    "baseline": ("baseline", 8, "baseline", 8),
    "weight": ("weight", 7, "weight", 7),
    "ratio": ("ratio", 5, "ratio", 5),
    "applied_weight": ("applied", 7, "applied", 7),
}


def _cell(data: Inspector, name: str, row: int, digits: int) -> str:
    value: Any = data.columns[name][row]
    match name:
        case "step" | "action_name":
            return str(value)
        case "prob":
            return number(value, 3, sign=False)
        case "after":
            change = np.nan_to_num(value - data.columns["prob"][row]).round(6)
            return number(value, 3, sign=False) + " ↑↓"[int(np.sign(change))]
        case "reward" | "paid_reward":
            return score(value)
        case "reward_to_go":
            return ("~" if data.partial else "") + number(value, digits)
    return number(value, 3 if name == "log_prob" else digits, sign=name != "ratio")


def in_sight(data: Inspector, height: int) -> range:
    """The rows under the headings."""
    steps, rows = data.columns["step"], max(height - 1, 1)
    top = max(0, min(data.step - steps[0] - rows // 2, len(steps) - rows))
    return range(top, min(top + rows, len(steps)))


def table(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    roomy, room = width >= 90, width
    named = zip(("prob", "log_prob"), data.measures, strict=True)
    headings = COLUMNS | {column: (name, len(name)) * 2 for column, name in named}
    every = {name: each[2:] if roomy else each[:2] for name, each in headings.items()}
    for name in data.columns:  # a very small number needs more room than its heading
        widest = max(len(_cell(data, name, row, 2 + roomy)) for row in in_sight(data, height))
        if name != "action_name" and widest > every[name][1]:
            every[name] = (every[name][0], widest)
    kept = set()
    for name in data.columns:
        if every[name][1] < room:
            room -= every[name][1] + 1
            kept.add(name)
    names = [name for name in every if name in kept]
    gap = " " * min(1 + room // len(names), 3)

    def line(mark: str, cells: list[tuple[str, str]], on: str | None) -> TextLine:
        texts = [
            span((gap if i else "") + fit(text, every[n][1], n != "action_name"), ink, on, bool(on))
            for i, (n, (text, ink)) in enumerate(zip(names, cells, strict=True))
        ]
        return padded([span(mark, colours.accent, on), *texts], width)

    def cell(name: str, row: int, is_cursor: bool) -> tuple[str, str]:
        text = _cell(data, name, row, 2 + roomy)
        if name in QUIET or text == "0":
            return text, colours.text if is_cursor else colours.muted
        return text, colours.text if name == "action_name" else colours.by_sign(text)

    asks = {"weight": "?"} if data.supposition else {}
    lines = [line(" ", [(every[n][0] + asks.get(n, ""), colours.muted) for n in names], None)]
    for row in in_sight(data, height):
        step = data.columns["step"][row]
        mark = "≠" if step == data.differs else "▶" if step == data.step else " "
        cells = [cell(name, row, step == data.step) for name in names]
        lines.append(line(mark, cells, colours.line if step == data.step else None))
    return lines


def column_starts(steps: int, width: int) -> np.ndarray:
    """The first row in each of the timeline's columns."""
    columns = max(1, min(width - LABEL_WIDTH, 3 * steps))
    return np.arange(columns) * steps // columns


def timeline(
    data: Inspector, truth: np.ndarray | None, width: int, height: int, colours: Palette
) -> list[TextLine]:
    """Rewards above; weights up and down from an axis. A crowded column shows its largest."""
    rewards, weights, cursor = data.rewards, data.weights, data.step - data.first
    starts = column_starts(len(rewards), width)
    columns = len(starts)

    def largest(values: np.ndarray) -> np.ndarray:
        high, low = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
        return np.where(high >= -low, high, low)

    first_of_step = np.diff(starts, prepend=-1) > 0
    paid = largest(rewards) * first_of_step
    here = int(np.flatnonzero(first_of_step & (starts <= cursor))[-1])
    bands = {"weight": weights}
    if truth is not None:
        bands["truth"] = np.pad(truth, (0, len(weights) - len(truth)))
    reach = max(1, ((height - 1) // len(bands) - 1) // 2)

    def row(label: str, glyphs: list[str], inks: list[str]) -> TextLine:
        cells = enumerate(zip(glyphs, inks, strict=True))
        return [
            span(fit(label, LABEL_WIDTH), colours.muted),
            *(span(glyph, ink, colours.line if x == here else None) for x, (glyph, ink) in cells),
        ]

    def blocks(label: str, fill: np.ndarray, glyphs: str, ink: str) -> TextLine:
        levels = np.rint(fill.clip(0, 1) * (len(glyphs) - 1)).astype(int)
        return row(label, [glyphs[level] for level in levels], [ink] * columns)

    axis = ["●" if x == here else "─" for x in range(columns)]
    axis_inks = [colours.accent if x == here else colours.line for x in range(columns)]
    lines = [row("reward", [" ▲▼"[int(np.sign(r))] for r in paid], list(map(colours.signed, paid)))]
    for label, values in bands.items():
        peaks = largest(values := np.nan_to_num(values))
        peaks[here] = values[cursor]  # or a neighbour could contradict the numbers below
        tall = peaks * reach / (np.abs(values).max() or 1)
        lines += [blocks("", tall - y, " ▁▂▃▄▅▆▇█", colours.up) for y in reversed(range(reach))]
        lines += [row(label, axis, axis_inks)]
        lines += [blocks("", -tall - y, " ▔▔▀▀▀███", colours.down) for y in range(reach)]
    return lines
