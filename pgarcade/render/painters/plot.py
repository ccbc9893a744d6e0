"""A learning curve for slides."""

import textwrap
from pathlib import Path
from typing import TypedDict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pgarcade.render.chart import Chart
from pgarcade.render.palette import LIGHT, MARKERS
from pgarcade.runs.store.files import replacing
from pgarcade.text import count

# Matplotlib's code for each series' symbol.
MARKER_CODES = dict(zip(MARKERS, "os^DvPX*", strict=True))
NOTE_LETTERS = 110  # to a line


class TextStyle(TypedDict):
    color: str
    fontsize: float
    parse_math: bool


SMALL = TextStyle(color=LIGHT.muted, fontsize=9, parse_math=False)


class MatplotlibPen:
    """The Pen that draws a Chart on Matplotlib's axes."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes

    def band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> None:
        self._axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)

    def faint(self, points: np.ndarray, colour: str) -> None:
        x, y = points.T
        self._axes.plot(x, y, color=colour, alpha=0.3, linewidth=0.7, gid="each batch")

    def level(self, y: float, name: str, colour: str) -> None:
        axes = self._axes
        axes.axhline(y, color=colour, linestyle="--", linewidth=0.8)
        axes.text(1.005, y, name, transform=axes.get_yaxis_transform(), va="center", **SMALL)

    def stretch(self, y: float, across: tuple[float, float], name: str, colour: str) -> None:
        axes = self._axes
        axes.plot(across, (y, y), color=colour, linestyle="--", linewidth=0.8)
        axes.text(1.005, y, name, transform=axes.get_yaxis_transform(), va="center", **SMALL)

    def mark(self, x: float, name: str, colour: str) -> None:
        axes = self._axes
        axes.axvline(x, color=colour, linestyle=":", linewidth=1)
        axes.text(x, 0.02, name, transform=axes.get_xaxis_transform(), rotation=90, **SMALL)

    def line(self, points: np.ndarray, colour: str, name: str, marker: str) -> None:
        code = MARKER_CODES.get(marker)
        x, y = points.T
        self._axes.plot(x, y, color=colour, label=name, marker=code, markevery=15)

    def dots(self, points: np.ndarray, colour: str) -> None:
        x, y = points.T
        self._axes.plot(x, y, "o", color=colour, markersize=4, markerfacecolor="white")


def figure_of(chart: Chart, title: str, note: str = "") -> Figure:
    figure = Figure(figsize=(8, 4.5), dpi=160, layout="constrained")
    charts = chart.with_kl()
    (row,) = figure.subplots(1, len(charts), squeeze=False)
    for each, axes in zip(charts, row, strict=True):
        _plot(each, axes)
    returns = row[0]
    returns.set_ylabel("mean return in training")
    returns.set_title(title, loc="left", parse_math=False)
    if chart.key:
        note = f"{chart.key.capitalize()}. {note}".strip()
    if note:
        figure.supxlabel(textwrap.fill(note, NOTE_LETTERS), x=0.01, ha="left", **SMALL)
    if len(chart.series) > 1:
        _add_legend(returns)
    return figure


def _plot(chart: Chart, axes: Axes) -> None:
    chart.draw(MatplotlibPen(axes), LIGHT)
    axes.set_xlabel(chart.unit.replace("steps", "environment steps"))
    axes.set_ylabel(chart.measure)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(lambda value, _: count(value))
    axes.spines[["top", "right"]].set_visible(False)


def _add_legend(axes: Axes) -> None:
    """Under the plot, where no curve or goal can cross it."""
    legend = axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize=8, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def write_figure(path: Path, figure: Figure) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix.removeprefix(".").lower())
