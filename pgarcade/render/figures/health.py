"""The signs of a run's health: a few charts, and the ratios of any steps that were reused."""

import math
from dataclasses import dataclass

import numpy as np

from pgarcade.render.chart import Chart
from pgarcade.render.draw.axes import Axes, chart
from pgarcade.render.figure import Figure
from pgarcade.render.page import LEAST_TEXT, RIGHT, Page
from pgarcade.render.palette import mix
from pgarcade.render.shapes import Box
from pgarcade.render.view import View

LARGEST_RATIO = 2


@dataclass(frozen=True)
class Ratios:
    label: str
    counts: tuple[int, ...]  # a histogram from 0 to LARGEST_RATIO
    clip: float


@dataclass(frozen=True)
class HealthCharts(Figure):
    charts: tuple[Chart, ...]
    ratios: tuple[Ratios, ...]

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        charts = self.charts
        if len(self.ratios) > 1:
            # Two runs' ratios are being compared. The first and third charts leave room for that.
            charts = charts[:3:2]
        count = len(charts) + len(self.ratios)
        rows = count if page.upright else min(count, 2)
        cells = iter(box.grid(math.ceil(count / rows), rows, gap=10))
        for each in charts:
            chart(page, each, next(cells))
        for index, ratios in enumerate(self.ratios):
            _draw_ratios(page, ratios, page.colours.of_series(index), next(cells))


def _draw_ratios(page: Page, ratios: Ratios, colour: str, box: Box) -> None:
    colours = page.colours
    title = "the ratios of reused steps"
    if ratios.label:
        title = f"ratios, with {ratios.label}"
    axes = Axes.labelled(
        page, box, x=(0, LARGEST_RATIO), y=None, x_name="π/π′", title=f"{title} (√ count)"
    )
    if ratios.clip:
        left, top = axes.at(1 - ratios.clip, 1)
        right, _ = axes.at(1 + ratios.clip, 1)
        unclipped = Box(left, top, right - left, axes.area.height)
        page.rect(unclipped, mix(colours.surface, colours.accent, 0.2))
        corner = axes.at(LARGEST_RATIO, 0.9)
        page.text(f"clip 1 ± {ratios.clip:g}", corner, LEAST_TEXT, colours.accent, align=RIGHT)
    # The square root keeps the tails, which are the lesson, in sight beside the peak.
    heights = np.sqrt(np.array(ratios.counts) / max(ratios.counts))
    edges = np.linspace(0, LARGEST_RATIO, len(ratios.counts) + 1)
    axes.bars(edges, heights, colour)
