"""What an update did: the steps pushed hardest, and the signs of a run's health."""

import math
from dataclasses import replace

from pgarcade.data.records.questions import Push, Pushes
from pgarcade.render.draw import axes, gauges
from pgarcade.render.figures import HealthCharts
from pgarcade.render.page import Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.text import digits_apart, number


def pushes(page: Page, figure: Pushes, view: View, box: Box) -> None:
    colours = page.colours
    which = "One trial update" if figure.on_a_copy else f"Update {figure.update:,}"
    words = f"{which}, from {figure.steps:,} steps."
    if figure.exact:
        words += f" Exact return {' → '.join(map(number, figure.exact))}"
    if not view.caption:
        page.paragraph(words, box.take_top(32, 6), 26, colours.muted)
    sides = (
        ("▲ pushed up", ">", figure.up, figure.rise, colours.up),
        ("▼ pushed down", "<", figure.down, figure.fall, colours.down),
    )
    for (name, side, steps, mean, ink), row in zip(sides, box.grid(1, 2, 10), strict=True):
        page.plate(row)
        row = row.inset(14, 8)
        label = row.take_top(90) if page.upright else row.take_left(230).inset(0, row.height / 5)
        page.paragraph(name, label.take_top(label.height * 0.5), 34, ink)
        average = f"the average move with w {side} 0: chance ×{math.exp(mean):.4f}"
        page.paragraph(average if steps else "there were none", label, 26, colours.text)
        for step, cell in zip(steps, row.grid(int(row.width / 230), 1, 14), strict=False):
            _push(
                page, step, figure.measure, cell.inset(0, max(0, cell.height - cell.width - 64) / 2)
            )


def _push(page: Page, step: Push, measure: str, box: Box) -> None:
    colours = page.colours
    change, name = box.take_bottom(30), box.take_bottom(30, 2)
    gauges.picture(page, step.picture, box)
    weight = (f"weight {number(step.weight)}", colours.signed(step.weight))
    page.spans([weight, (f"  “{step.action}”", colours.text)], name, 26)
    digits = digits_apart(step.before, step.after, 2, 6)
    before, after = (number(each, digits, sign=False) for each in (step.before, step.after))
    ink = colours.signed(step.after - step.before)
    page.spans([(f"{measure} {before} → ", colours.text), (after, ink)], change, 26)


def health(page: Page, figure: HealthCharts, view: View, box: Box) -> None:
    if len(figure.ratios) > 1:  # a comparison of reuse: leave room to see it
        figure = replace(figure, charts=figure.charts[:3:2])
    count = len(figure.charts) + len(figure.ratios)
    rows = count if page.upright else min(count, 2)
    cells = box.grid(-(-count // rows), rows, 10)
    for chart, cell in zip(figure.charts, cells, strict=False):
        axes.chart(page, chart, cell)
    for index, each in enumerate(figure.ratios):
        axes.ratios(page, each, page.colours.series[index], cells[len(figure.charts) + index])
