"""A run's learning curve as a PNG or an SVG."""

from dataclasses import replace
from pathlib import Path

from pgarcade.data.records.curves import UNKNOWN
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.painters.plot import figure_of, write_figure
from pgarcade.runs.store.sharing import without_folders


def write_curve_plot(path: Path, run: Snapshot, axis: str) -> None:
    series = returns_of([run.curves], axis=axis)
    series = replace(series, points=run.curve_against(axis))
    chart = Chart((series,), levels=run.info.levels, marks=_change_marks(run, axis), unit=axis)
    write_figure(path, figure_of(chart, run.title))


def _change_marks(run: Snapshot, axis: str) -> tuple[tuple[float, str], ...]:
    """Where along this axis a setting was changed, and what the change was."""
    shared_spec = replace(run.spec, **without_folders(vars(run.spec), stand_in=""))
    marks_by_steps = shared_spec.change_marks()
    if axis == "steps":
        return marks_by_steps
    steps = run.curves.mean.column("steps")
    places = run.curves.mean.column(axis)
    marks = []
    for step, change in marks_by_steps:
        place = places[steps <= step].max(initial=UNKNOWN)
        if place != UNKNOWN:
            marks.append((place, change))
    return tuple(marks)
