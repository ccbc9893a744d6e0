"""An episode as a table and as a timeline. Only the rows in sight are ever formatted."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import padded
from pgarcade.render.lines import RISING_BLOCKS, TextLine, fit, span
from pgarcade.render.palette import Palette
from pgarcade.render.view import Inspector
from pgarcade.text import number, score

LABEL_WIDTH = 9
WIDEST_STEP = 3  # columns of the timeline
FALLING_BLOCKS = " ▔▔▀▀▀███"  # by eighths, as nearly as Unicode has them
# By the sign of a number.
ARROWS = {1: "↑", 0: " ", -1: "↓"}
TRIANGLES = {1: "▲", 0: " ", -1: "▼"}
QUIET_COLUMNS = ("step", "log_prob", "baseline")
WIDE_TABLE = 60
WIDEST_GAP = 10


def _headings(data: Inspector) -> dict[str, str]:
    """In the order that the columns are shown."""
    prob, log_prob = data.measures
    return {
        "step": "step",
        "action_name": "action",
        "log_prob": log_prob,
        "reward": "reward",
        "reward_to_go": "reward-to-go",
        "weight": "weight?" if data.supposition else "weight",
        "yours": "yours",
        "prob": prob,
        "after": "after",
        "paid_reward": "paid",
        "credit": "credit",
        "baseline": "baseline",
        "ratio": "ratio",
        "applied_weight": "applied",
    }


def _cell(data: Inspector, name: str, row: int) -> str:
    value = data.columns[name][row]
    match name:
        case "step" | "action_name":
            return str(value)
        case "prob" | "ratio":
            return number(value, 3, sign=False)
        case "after":
            change = np.nan_to_num(value - data.columns["prob"][row]).round(6)
            return number(value, 3, sign=False) + ARROWS[np.sign(change)]
        case "reward" | "paid_reward":
            return score(value)
        case "reward_to_go" if data.partial:
            return "~" + number(value, 3)
    return number(value, 3)


def in_sight(data: Inspector, height: int) -> range:
    """The rows under the headings, with this step as near their middle as it can be."""
    steps = data.columns["step"]
    count = max(height - 1, 1)
    centred = data.step - steps[0] - count // 2
    top = max(0, min(centred, len(steps) - count))
    return range(top, min(top + count, len(steps)))


@dataclass(frozen=True)
class StepColumns:
    """The columns that fit a table, with their widths, in the order that they are shown."""

    widths: dict[str, int]
    gap: int

    def fitted(self, name: str, text: str) -> str:
        text = fit(text, self.widths[name], right=name != "action_name")
        is_first = name == next(iter(self.widths))
        if is_first:
            return text
        return " " * self.gap + text


def _columns_that_fit(data: Inspector, rows: range, width: int) -> StepColumns:
    """The data has its columns in the order of their importance."""
    headings = _headings(data)
    widths = {}
    room = width
    for name in data.columns:
        texts = [headings[name], *(_cell(data, name, row) for row in rows)]
        needed = max(cell_len(text) for text in texts)
        if name == "action_name":
            widest_action = 12 if width > WIDE_TABLE else 6
            needed = min(needed, widest_action)
        if needed < room:
            widths[name] = needed
            room -= needed + 1
    in_order = {name: widths[name] for name in headings if name in widths}
    return StepColumns(in_order, gap=min(1 + room // len(widths), WIDEST_GAP))


def table(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    rows = in_sight(data, height)
    columns = _columns_that_fit(data, rows, width)
    headings = _headings(data)
    top = [span(columns.fitted(name, headings[name]), colours.muted) for name in columns.widths]
    lines = [[span(" ", colours.accent), *top]]
    lines += [_table_row(data, row, columns, colours) for row in rows]
    return [padded(line, width) for line in lines]


def _table_row(data: Inspector, row: int, columns: StepColumns, colours: Palette) -> TextLine:
    step = data.columns["step"][row]
    is_here = bool(step == data.step)
    mark = " "
    behind = None
    quiet_ink = colours.muted
    if is_here:
        mark = "▶"
        behind = colours.line
        quiet_ink = colours.text
    if step == data.differs:
        mark = "≠"

    line = [span(mark, colours.accent, on=behind)]
    for name in columns.widths:
        text = _cell(data, name, row)
        if name in QUIET_COLUMNS or text == "0":
            ink = quiet_ink
        elif name == "action_name":
            ink = colours.text
        else:
            ink = colours.by_sign(text)
        line.append(span(columns.fitted(name, text), ink, on=behind, bold=is_here))
    return line


def column_starts(steps: int, width: int) -> np.ndarray:
    """The first row in each of the timeline's columns."""
    columns = max(1, min(width - LABEL_WIDTH, WIDEST_STEP * steps))
    return np.arange(columns) * steps // columns


class TimelineRows:
    """Draws the rows of a timeline. A step may have several columns, or a column several steps."""

    def __init__(self, data: Inspector, width: int, colours: Palette) -> None:
        self._colours = colours
        self._cursor = data.step - data.first
        self._starts = column_starts(len(data.rewards), width)
        self._begins_a_step = np.diff(self._starts, prepend=-1) > 0
        up_to_cursor = np.flatnonzero(self._begins_a_step & (self._starts <= self._cursor))
        self._cursor_column = int(up_to_cursor[-1])

    def rewards(self, rewards: np.ndarray) -> TextLine:
        paid = np.where(self._begins_a_step, self._largest(rewards), 0)
        cells = [(TRIANGLES[np.sign(each)], self._colours.signed(each)) for each in paid]
        return self._row("reward", cells)

    def bars(self, label: str, values: np.ndarray, reach: int) -> list[TextLine]:
        """Up and down from an axis, by at most `reach` rows."""
        colours = self._colours
        values = np.nan_to_num(values)
        heights = self._largest(values)
        # The cursor's column shows its own step, or it could contradict the numbers below.
        heights[self._cursor_column] = values[self._cursor]
        if values.any():
            heights = heights * reach / np.abs(values).max()

        axis = [("─", colours.line)] * len(heights)
        axis[self._cursor_column] = ("●", colours.accent)
        above = [self._blocks("", heights - y, RISING_BLOCKS, colours.up) for y in range(reach)]
        below = [self._blocks("", -heights - y, FALLING_BLOCKS, colours.down) for y in range(reach)]
        return [*reversed(above), self._row(label, axis), *below]

    def critic(self, values: np.ndarray) -> TextLine:
        heights = values[self._starts] - values.min()
        if np.ptp(values) > 0:
            heights = heights / np.ptp(values)
        return self._blocks("critic V", heights, RISING_BLOCKS.strip(), self._colours.value)

    def _largest(self, values: np.ndarray) -> np.ndarray:
        """Each column's value that is furthest from zero."""
        high = np.maximum.reduceat(values, self._starts)
        low = np.minimum.reduceat(values, self._starts)
        return np.where(high >= -low, high, low)

    def _blocks(self, label: str, fill: np.ndarray, glyphs: str, ink: str) -> TextLine:
        levels = np.rint(fill.clip(0, 1) * (len(glyphs) - 1)).astype(int)
        return self._row(label, [(glyphs[level], ink) for level in levels])

    def _row(self, label: str, cells: list[tuple[str, str]]) -> TextLine:
        line = [span(fit(label, LABEL_WIDTH), self._colours.muted)]
        for column, (glyph, ink) in enumerate(cells):
            behind = self._colours.line if column == self._cursor_column else None
            line.append(span(glyph, ink, on=behind))
        return line


def timeline(
    data: Inspector, truth: np.ndarray | None, width: int, height: int, colours: Palette
) -> list[TextLine]:
    """Rewards above, then the weights, any true advantages, and the critic's V."""
    bands = {"weight": data.weights}
    if truth is not None:
        bands["truth"] = np.pad(truth, (0, len(data.weights) - len(truth)))
    has_critic = not np.isnan(data.values).any()
    other_rows = 2 if has_critic else 1
    band_height = (height - other_rows) // len(bands)
    reach = max(1, (band_height - 1) // 2)

    rows = TimelineRows(data, width, colours)
    lines = [rows.rewards(data.rewards)]
    for label, values in bands.items():
        lines += rows.bars(label, values, reach)
    if has_critic:
        lines.append(rows.critic(data.values))
    return lines
