"""A race's results, as a table, a chart and files."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pgarcade.data.records.curves import Curves
from pgarcade.data.records.intervals import mean_interval, median_interval
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.render.chart import Chart, returns_of
from pgarcade.runs.races.differences import Differences, in_brief, in_words
from pgarcade.runs.races.plan import Race
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.table import write_rows
from pgarcade.text import count, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".csv", ".png", ".svg")
NUMBER_COLUMNS = (1, 2, 3, 4)  # of the table, which are aligned to the right


@dataclass(frozen=True)
class SeedResult:
    """One seed of one variant, finished or not."""

    variant: str
    seed: int
    curves: Curves
    steps: int
    steps_to_goal: int | None

    @property
    def steps_needed(self) -> float:
        """A seed that has not reached the goal ranks after all that have."""
        return self.steps_to_goal or math.inf


@dataclass(frozen=True)
class Standings:
    """How each variant of a race is doing, or how it did."""

    info: EnvInfo
    runners: list[SeedResult]
    steps: int  # that each runner is given
    finished: bool
    differences: Differences
    axis: str = "steps"

    @classmethod
    def at_the_end(cls, plan: Race, info: EnvInfo, runners: list[SeedResult]) -> Self:
        return cls(
            info=info,
            runners=runners,
            steps=plan.steps(info),
            finished=True,
            differences=plan.differences(info),
            axis=plan.axis,
        )

    def by_variant(self) -> dict[str, list[SeedResult]]:
        groups: dict[str, list[SeedResult]] = {}
        for runner in self.runners:
            groups.setdefault(runner.variant, []).append(runner)
        return groups

    def chart(self) -> Chart:
        series = []
        for variant, seeds in self.by_variant().items():
            curves = [runner.curves for runner in seeds]
            series.append(returns_of(curves, variant, self.axis, self.finished))
        least_width = 1
        if self.axis == "steps":
            least_width = max(self.steps, 1)
        return Chart(tuple(series), self.info.levels, least_width=least_width, unit=self.axis)

    def summary(self) -> list[dict[str, Any]]:
        """A row for each variant, as `race --json` prints it."""
        return [self._summary_of(variant, seeds) for variant, seeds in self.by_variant().items()]

    def _summary_of(self, variant: str, seeds: list[SeedResult]) -> dict[str, Any]:
        needed = [runner.steps_needed for runner in seeds]
        low, high, coverage = median_interval(needed)
        reached = [steps for steps in needed if math.isfinite(steps)]

        scores = _latest_scores(seeds)
        mean_return = None
        if scores:
            mean_return = statistics.fmean(scores)
        mean_return_interval = None
        if self.finished:
            mean_return_interval = mean_interval(scores)
        return {
            "variant": variant,
            "seeds": len(seeds),
            "reached": len(reached),
            "median_steps_to_goal": _none_if_never(statistics.median(needed)),
            "interval": [_none_if_never(low), _none_if_never(high)],
            "coverage": coverage,
            "mean_return": mean_return,
            "mean_return_interval": mean_return_interval,
        }

    def table(self) -> list[tuple[str, ...]]:
        """The summary in words, after a row of headings."""
        summary = self.summary()
        interval_heading = "range"
        if summary[0]["seeds"] > 1:
            interval_heading = f"{summary[0]['coverage']:.0%} interval"
        headings = ("", "at goal", "median steps", interval_heading, "average score")
        rows = [self._row_in_words(row) for row in summary]
        return [headings, *rows]

    def _row_in_words(self, row: dict[str, Any]) -> tuple[str, ...]:
        at_goal = f"{row['reached']}/{row['seeds']}"
        median = self._steps_in_words(row["median_steps_to_goal"])
        interval = "·"
        if row["reached"]:
            low, high = row["interval"]
            interval = f"{self._steps_in_words(low)} to {self._steps_in_words(high)}"
        return row["variant"], at_goal, median, interval, number(row["mean_return"])

    def _steps_in_words(self, steps: float | None) -> str:
        """Of a seed that is short of the goal, we know only that it needs more than it has had."""
        if steps is not None:
            return count(steps)
        played = [runner.steps for runner in self.runners if not runner.steps_to_goal]
        least_played = min([self.steps, *played])
        return f">{count(least_played)}"

    def full_table(self) -> list[tuple[str, ...]]:
        """With a last column for all that sets each variant apart."""
        # An interrupted race has no row for a variant that never finished a run.
        cells = [in_words(self.differences[variant]) for variant in self.by_variant()]
        if not any(cells):
            return self.table()
        column = ["differs in", *cells]
        return [(*row, cell) for row, cell in zip(self.table(), column, strict=True)]

    def figure(self) -> "Figure":
        from pgarcade.render.painters.plot import figure_of

        seeds = len(self.runners) // len(self.by_variant())
        if seeds == 1:
            title = f"{self.info.title}: 1 seed"
        else:
            title = f"{self.info.title}: the mean of {seeds} seeds, banded from worst to best"
        return figure_of(self.chart(), title, in_brief(self.differences))

    def write(self, path: Path) -> None:
        check_suffix(path)
        if path.suffix.lower() == ".csv":
            self._write_csv(path)
        else:
            from pgarcade.render.painters.plot import write_figure

            write_figure(path, self.figure())

    def _write_csv(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            for index, runner in enumerate(self.runners):
                write_rows(file, self._columns_of(runner), header=index == 0)

    def _columns_of(self, runner: SeedResult) -> dict[str, np.ndarray]:
        """A row for each point of the runner's curve."""
        curve = runner.curves.mean
        steps, returns = curve.points.T
        rows = len(steps)
        return {
            "variant": np.full(rows, runner.variant),
            "seed": np.full(rows, runner.seed),
            "steps": steps.astype(int),
            "mean_return": returns,
            "steps_to_goal": np.full(rows, runner.steps_to_goal or np.nan),
            self.axis: curve.column(self.axis).astype(int),
        }


def _latest_scores(seeds: list[SeedResult]) -> list[float]:
    """The average score of each seed that has one yet."""
    scores = []
    for runner in seeds:
        _, returns = runner.curves.mean.points.T
        if len(returns):
            scores.append(returns[-1].item())
    return scores


def _none_if_never(steps: float) -> float | None:
    if steps == math.inf:
        return None
    return steps


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"Cannot export {path.name}: end it in one of {' '.join(SUFFIXES)}.")
