"""An episode as a table and as a timeline. Only the rows in sight are ever formatted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pgarcade.playback.reading import Reading
from pgarcade.settings.env_info import EnvInfo
from pgarcade.text import number, score
from pgarcade.tui.draw.lines import Line, fit, padded, span
from pgarcade.view.palette import Palette

LABEL_WIDTH = 7


class Column(NamedTuple):
    heading: str
    width: int
    cell: Callable[[int], str]


def _columns(reading: Reading, info: EnvInfo, roomy: bool) -> dict[str, Column]:
    """In the order that they are shown."""
    steps, digits = reading.episode.steps, 3 if roomy else 2
    partial, width = "" if reading.episode.end else "~", digits + 4

    def numbers(column: np.ndarray, sign: bool = True) -> Callable[[int], str]:
        return lambda row: number(float(column[row]), digits, sign)

    def log_prob(row: int) -> float:
        return float(steps.log_prob[row])

    def after(row: int) -> str:
        later = float(np.exp(steps.log_prob_after[row]))
        way = (
            "↑" if later > np.exp(log_prob(row)) else "↓" if later < np.exp(log_prob(row)) else " "
        )
        return number(later, 3, sign=False) + way

    def to_go(row: int) -> str:
        return partial + number(reading.reward_to_go[row], digits)

    return {
        "step": Column("step", max(4, len(str(steps.step[-1]))), lambda row: str(steps.step[row])),
        "action": Column("action", 9 if roomy else 6, lambda row: info.actions[steps.action[row]]),
        "prob": Column("prob", 5, lambda row: f"{np.exp(log_prob(row)):.3f}"),
        "after": Column("after", 6, after),
        "log_prob": Column("log-prob", 8, lambda row: number(log_prob(row), 3)),
        "reward": Column("reward", 6, lambda row: score(steps.reward[row])),
        "paid": Column("paid", 6, lambda row: score(steps.paid_reward[row])),
        "to_go": Column("reward-to-go" if roomy else "to-go", 12 if roomy else 7, to_go),
        "yours": Column("yours", width, numbers(reading.steps.credit)),
        "credit": Column("credit", width, numbers(reading.steps.credit)),
        "baseline": Column("baseline", 8, numbers(reading.steps.baseline)),
        "weight": Column(
            "weight?" if reading.supposed else "weight", 7, numbers(reading.steps.weight)
        ),
        "ratio": Column("ratio", 5, numbers(steps.ratio, sign=False)),
        "applied": Column("applied", 7, numbers(steps.applied_weight)),
    }


def _wanted(reading: Reading, step: int, just_updated: bool) -> list[str]:
    """Most needed first."""
    spec = reading.spec_at(step)
    learned = not reading.supposed and not np.isnan(reading.episode.steps.ratio[0])
    conditions = {
        **dict.fromkeys(("step", "action", "prob", "reward", "to_go", "weight"), True),
        "yours": spec.advantage,
        **({"after": learned} if just_updated else {}),
        "log_prob": True,
        "baseline": not spec.advantage,
        "credit": not spec.advantage and (spec.credit != "to-go" or spec.reward_offset),
        "paid": spec.reward_offset or spec.clip_rewards,
        "applied": learned and not spec.on_policy,
        "ratio": learned and not spec.on_policy,
        "after": learned,
    }
    return [name for name, is_wanted in conditions.items() if is_wanted]


def table(
    reading: Reading,
    info: EnvInfo,
    cursor: int,
    just_updated: bool,
    size: tuple[int, int],
    colours: Palette,
) -> list[Line]:
    width, height = size
    step = reading.episode.first + cursor
    every, room, kept = _columns(reading, info, roomy=width >= 90), width, set()
    for name in _wanted(reading, step, just_updated):
        if every[name].width < room:
            room -= every[name].width + 1
            kept.add(name)
    columns = {name: column for name, column in every.items() if name in kept}
    gap = " " * min(1 + room // len(columns), 3)

    def line(mark: str, cells: list[tuple[str, str]], on: str | None) -> Line:
        texts = [
            span(gap * bool(i) + fit(text, column.width, name != "action"), ink, on, bool(on))
            for i, ((name, column), (text, ink)) in enumerate(
                zip(columns.items(), cells, strict=True)
            )
        ]
        return padded([span(mark, colours.accent, on), *texts], width)

    def cell(name: str, row: int) -> tuple[str, str]:
        text = columns[name].cell(row)
        if name in ("step", "log_prob", "baseline") or text == "0":
            return text, colours.text if row == cursor else colours.muted
        return text, colours.by_sign(text)

    length, rows = len(reading.episode.steps), max(height - 1, 1)
    top = max(0, min(cursor - rows // 2, length - rows))
    differs = reading.first_difference() if reading.spec_at(step).advantage else None
    lines = [line(" ", [(each.heading, colours.muted) for each in columns.values()], None)]
    for row in range(top, min(top + rows, length)):
        mark = "≠" if row == differs else "▶" if row == cursor else " "
        on = colours.line if row == cursor else None
        lines.append(line(mark, [cell(name, row) for name in columns], on))
    return lines


def timeline(
    rewards: np.ndarray, weights: np.ndarray, cursor: int, size: tuple[int, int], colours: Palette
) -> list[Line]:
    """Rewards above; weights up and down from an axis. A crowded column shows its largest."""
    width, height = size
    columns = max(1, min(width - LABEL_WIDTH, 3 * len(rewards)))
    starts = np.arange(columns) * len(rewards) // columns

    def largest(values: np.ndarray) -> np.ndarray:
        high, low = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
        return np.where(high >= -low, high, low)

    first_of_step = np.diff(starts, prepend=-1) > 0
    paid, weight = largest(rewards) * first_of_step, largest(np.nan_to_num(weights))
    here = int(np.flatnonzero(first_of_step & (starts <= cursor))[-1])
    reach = max(1, (height - 2) // 2)
    tall = weight * reach / (np.abs(weight).max() or 1)

    def row(label: str, glyphs: list[str], inks: list[str]) -> Line:
        cells = enumerate(zip(glyphs, inks, strict=True))
        return [
            span(fit(label, LABEL_WIDTH), colours.muted),
            *(span(glyph, ink, colours.line if x == here else None) for x, (glyph, ink) in cells),
        ]

    def blocks(label: str, fill: np.ndarray, glyphs: str, ink: str) -> Line:
        levels = np.rint(fill.clip(0, 1) * (len(glyphs) - 1)).astype(int)
        return row(label, [glyphs[level] for level in levels], [ink] * columns)

    axis = ["●" if x == here else "─" for x in range(columns)]
    return [
        row("reward", [" ▲▼"[int(np.sign(r))] for r in paid], [colours.signed(r) for r in paid]),
        *(blocks("", tall - y, " ▁▂▃▄▅▆▇█", colours.up) for y in reversed(range(reach))),
        row(
            "weight", axis, [colours.accent if x == here else colours.line for x in range(columns)]
        ),
        *(blocks("", -tall - y, " ▔▔▀▀▀███", colours.down) for y in range(reach)),
    ]
