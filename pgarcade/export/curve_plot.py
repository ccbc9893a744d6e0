"""A run's learning curve as a PNG or an SVG."""

from dataclasses import replace
from pathlib import Path

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.export.change_marks import change_marks
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.painters.plot import figure_of, write_figure


def write_curve_plot(path: Path, run: Snapshot, axis: str) -> None:
    series = returns_of([run.curves], axis=axis)
    series = replace(series, points=run.curve_against(axis))
    chart = Chart((series,), levels=run.info.levels, marks=change_marks(run, axis), unit=axis)
    write_figure(path, figure_of(chart, run.title))
