"""An episode as a table and as a timeline. Only the rows in sight are ever formatted."""

from typing import Any

import numpy as np
from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import TextLine, fit, padded, span
from pgarcade.render.palette import Palette
from pgarcade.render.view import Inspector
from pgarcade.text import number, score

LABEL_WIDTH = 9
QUIET = ("step", "log_prob", "baseline")
# In the order that they are shown. The distribution names the two that are blank.
HEADINGS = {"step": "step", "action_name": "action", "log_prob": "", "reward": "reward"}
HEADINGS |= {"reward_to_go": "reward-to-go", "weight": "weight", "yours": "yours", "prob": ""}
HEADINGS |= {"after": "after", "paid_reward": "paid", "credit": "credit", "baseline": "baseline"}
HEADINGS |= {"ratio": "ratio", "applied_weight": "applied"}
WIDEST_ACTION = 12


def _cell(data: Inspector, name: str, row: int) -> str:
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
            return ("~" if data.partial else "") + number(value, 3)
    return number(value, 3, sign=name != "ratio")


def in_sight(data: Inspector, height: int) -> range:
    """The rows under the headings."""
    steps, rows = data.columns["step"], max(height - 1, 1)
    top = max(0, min(data.step - steps[0] - rows // 2, len(steps) - rows))
    return range(top, min(top + rows, len(steps)))


def table(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    headings = HEADINGS | dict(zip(("prob", "log_prob"), data.measures, strict=True))
    headings["weight"] += "?" if data.supposition else ""
    widths, room = {}, width
    for name in data.columns:
        texts = [headings[name], *(_cell(data, name, row) for row in in_sight(data, height))]
        needed = max(map(cell_len, texts))
        if name == "action_name":
            needed = min(needed, WIDEST_ACTION if width > 60 else 6)
        if needed < room:
            widths[name], room = needed, room - needed - 1
    names = [name for name in headings if name in widths]
    gap = " " * min(1 + room // len(names), 10)

    def line(mark: str, cells: list[tuple[str, str]], on: str | None) -> TextLine:
        texts = [
            span((gap if i else "") + fit(text, widths[n], n != "action_name"), ink, on, bool(on))
            for i, (n, (text, ink)) in enumerate(zip(names, cells, strict=True))
        ]
        return padded([span(mark, colours.accent, on), *texts], width)

    def cell(name: str, row: int, is_cursor: bool) -> tuple[str, str]:
        text = _cell(data, name, row)
        if name in QUIET or text == "0":
            return text, colours.text if is_cursor else colours.muted
        return text, colours.text if name == "action_name" else colours.by_sign(text)

    lines = [line(" ", [(headings[n], colours.muted) for n in names], None)]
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
    has_critic = not np.isnan(data.values).any()
    reach = max(1, ((height - (2 if has_critic else 1)) // len(bands) - 1) // 2)

    def row(label: str, glyphs: list[str], inks: list[str]) -> TextLine:
        cells = enumerate(zip(glyphs, inks, strict=True))
        spans = [span(glyph, ink, colours.line if x == here else None) for x, (glyph, ink) in cells]
        return [span(fit(label, LABEL_WIDTH), colours.muted), *spans]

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
    if has_critic:
        heights = (data.values[starts] - data.values.min()) / (np.ptp(data.values) or 1)
        lines.append(blocks("critic V", heights, "▁▂▃▄▅▆▇█", colours.value))
    return lines
