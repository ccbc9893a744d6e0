"""The health view: each run's score, entropy, size of update and critic, against steps."""

from dataclasses import replace

from pgarcade.inspector.views.figure_view import FigureView
from pgarcade.inspector.views.subject import Subject
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, Series, returns_of
from pgarcade.render.figures import HealthCharts, Ratios
from pgarcade.render.view import View

MOST_HISTOGRAMS = 2


class HealthView(FigureView):
    name = "health"
    command = "view-health"
    keys = "5"
    help = "Show the health view in the window"
    side_by_side = True

    def show(self, view: View, subject: Subject, answer: object) -> View:
        runs = [run for run in subject.beside if run.info]
        if not runs:
            runs = [subject.run]
        scores = Chart(
            tuple(returns_of([run.curves], run.label) for run in runs),
            levels=subject.reading.info.levels,
            marks=runs[0].changes,
            legend=len(runs) > 1,
        )
        charts = (scores, *_vital_charts(runs))
        histograms = _ratio_histograms(runs)[:MOST_HISTOGRAMS]
        return replace(view, figure=HealthCharts(charts, tuple(histograms)))


def _vital_charts(runs: list[WatchedRun]) -> list[Chart]:
    """A chart for each measure that any of the runs has a point of."""
    curves_by_measure = {
        "entropy: its indecision": [run.vitals.entropy for run in runs],
        "KL: an update's size": [run.vitals.kl for run in runs],
        "critic's fit: 1 is perfect": [run.vitals.fit for run in runs],
    }
    charts = []
    for measure, curves in curves_by_measure.items():
        if all(len(curve) == 0 for curve in curves):
            continue
        lines = [Series(run.label, curve.points) for run, curve in zip(runs, curves, strict=True)]
        charts.append(Chart(tuple(lines), marks=runs[0].changes, measure=measure))
    return charts


def _ratio_histograms(runs: list[WatchedRun]) -> list[Ratios]:
    """Only a run that reuses its batches has one."""
    return [
        Ratios(run.label, run.stats.reuse.histogram, run.spec.clip)
        for run in runs
        if run.stats and run.stats.reuse and run.spec
    ]
