"""A race's results, as a table, a chart and files."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pgarcade.data.records.curves import Curves
from pgarcade.data.records.intervals import mean_interval, median_interval
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.render.chart import Chart, returns_of
from pgarcade.runs.races.differences import Differences, in_brief, in_words
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.table import write_rows
from pgarcade.text import count, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".csv", ".png", ".svg")


@dataclass(frozen=True)
class SeedResult:
    """One seed of one variant, finished or not."""

    variant: str
    seed: int
    curves: Curves
    steps: int
    steps_to_goal: int | None


@dataclass(frozen=True)
class Standings:
    info: EnvInfo
    runners: list[SeedResult]
    steps: int
    finished: bool
    differences: Differences
    axis: str = "steps"

    def by_variant(self) -> dict[str, list[SeedResult]]:
        groups: dict[str, list[SeedResult]] = {}
        for runner in self.runners:
            groups.setdefault(runner.variant, []).append(runner)
        return groups

    def chart(self) -> Chart:
        series = (
            returns_of([each.curves for each in group], variant, self.axis, self.finished)
            for variant, group in self.by_variant().items()
        )
        width = max(self.steps, 1) if self.axis == "steps" else 1
        return Chart(tuple(series), self.info.levels, least_width=width, unit=self.axis)

    def summary(self) -> list[dict[str, Any]]:
        """For each variant. A seed that has not reached the goal ranks after all that have."""
        rows = []
        for variant, group in self.by_variant().items():
            needed = [runner.steps_to_goal or math.inf for runner in group]
            *interval, coverage = median_interval(needed)
            returns = [x for each in group for x in each.curves.mean.points[-1:, 1].tolist()]
            median, low, high = (
                None if steps == math.inf else steps
                for steps in (statistics.median(needed), *interval)
            )
            rows.append(
                {
                    "variant": variant,
                    "seeds": len(group),
                    "reached": sum(map(math.isfinite, needed)),
                    "median_steps_to_goal": median,
                    "interval": [low, high],
                    "coverage": coverage,
                    "mean_return": statistics.fmean(returns) if returns else None,
                    "mean_return_interval": mean_interval(returns) if self.finished else None,
                }
            )
        return rows

    def table(self) -> list[tuple[str, ...]]:
        """The summary in words, after a row of headings."""
        summary = self.summary()
        short = [runner.steps for runner in self.runners if not runner.steps_to_goal]
        beyond = f">{count(min([self.steps, *short]))}"

        def steps(value: float | None) -> str:
            return beyond if value is None else count(value)

        confidence = (
            f"{summary[0]['coverage']:.0%} interval" if summary[0]["seeds"] > 1 else "range"
        )
        return [
            ("", "at goal", "median steps", confidence, "average score"),
            *(
                (
                    row["variant"],
                    f"{row['reached']}/{row['seeds']}",
                    steps(row["median_steps_to_goal"]),
                    " to ".join(map(steps, row["interval"])) if row["reached"] else "·",
                    number(row["mean_return"]),
                )
                for row in summary
            ),
        ]

    def full_table(self) -> list[tuple[str, ...]]:
        """With a last column for all that sets each variant apart."""
        cells = ["differs in", *map(in_words, self.differences.values())]
        if not any(cells[1:]):
            return self.table()
        return [(*row, cell) for row, cell in zip(self.table(), cells, strict=True)]

    def figure(self) -> "Figure":
        from pgarcade.render.painters.plot import figure_of

        seeds = len(self.runners) // len(self.by_variant())
        title = f"{self.info.title}: " + (
            "1 seed" if seeds == 1 else f"the mean of {seeds} seeds, banded from worst to best"
        )
        return figure_of(self.chart(), title, in_brief(self.differences))

    def write(self, path: Path) -> None:
        check_suffix(path)
        if path.suffix.lower() != ".csv":
            from pgarcade.render.painters.plot import write_figure

            write_figure(path, self.figure())
            return
        with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            for runner in self.runners:
                steps, returns = runner.curves.mean.points.T
                table = {
                    "variant": np.full(len(steps), runner.variant),
                    "seed": np.full(len(steps), runner.seed),
                    "steps": steps.astype(int),
                    "mean_return": returns,
                    "steps_to_goal": np.full(len(steps), runner.steps_to_goal or np.nan),
                    self.axis: runner.curves.mean.column(self.axis).astype(int),
                }
                write_rows(file, table, header=runner is self.runners[0])


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"Cannot export {path.name}: end it in one of {' '.join(SUFFIXES)}.")
