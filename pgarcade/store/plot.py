"""A learning curve for slides."""

import textwrap
from pathlib import Path

from matplotlib.figure import Figure

from pgarcade.store.files import replacing
from pgarcade.text import count
from pgarcade.view.chart import Chart
from pgarcade.view.palette import LIGHT

MARKER_CODES = "os^DvPX*"  # the same shapes as on screen


def figure_of(chart: Chart, title: str, note: str = "") -> Figure:
    figure = Figure(figsize=(8, 4.5), dpi=160, layout="constrained")
    axes = figure.subplots()
    for index, series in enumerate(chart.series):
        colour, steps = LIGHT.series[index % 8], series.points[:, 0]
        marker = MARKER_CODES[index % 8] if len(chart.series) > 1 else None
        axes.plot(*series.points.T, color=colour, label=series.label, marker=marker, markevery=15)
        if series.band is not None:
            axes.fill_between(steps, *series.band.T, color=colour, alpha=0.15, linewidth=0)
    small = {"color": LIGHT.muted, "fontsize": 9, "parse_math": False}
    for level, name in chart.levels:
        axes.axhline(level, color=LIGHT.muted, linestyle="--", linewidth=0.8)
        axes.text(1.005, level, name, transform=axes.get_yaxis_transform(), va="center", **small)  # type: ignore[arg-type]
    for place, name in chart.marks:
        axes.axvline(place, color=LIGHT.accent, linestyle=":", linewidth=1)
        axes.text(place, 0.02, name, transform=axes.get_xaxis_transform(), rotation=90, **small)  # type: ignore[arg-type]
    axes.set_title(title, loc="left", parse_math=False)
    axes.set(
        xlabel=chart.unit.replace("steps", "environment steps"), ylabel="mean return in training"
    )
    if note:
        figure.supxlabel(textwrap.fill(note, 110), x=0.01, ha="left", **small)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(lambda value, _: count(value))
    axes.spines[["top", "right"]].set_visible(False)
    if len(chart.series) > 1:
        legend = axes.legend(  # under the plot, where no curve or goal can cross it
            loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize=8, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def write_figure(path: Path, figure: Figure) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower())
