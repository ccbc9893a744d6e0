"""What an update did: the steps pushed hardest, and the signs of a run's health."""

import math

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
    spans = [(f"{which}, from {figure.steps:,} steps.  ", colours.muted)]
    if figure.exact:
        before, after = figure.exact
        spans.append(
            (f"Exact return {number(before)} → {number(after)}", colours.signed(after - before))
        )
    page.spans(spans, box.take_top(32, 6), 24)
    sides = (
        ("▲ pushed up", figure.up, figure.rise, colours.up),
        ("▼ pushed down", figure.down, figure.fall, colours.down),
    )
    for (name, steps, mean, ink), row in zip(sides, box.grid(1, 2, 10), strict=True):
        page.plate(row)
        row = row.inset(12, 8)
        label = row.take_left(168, 10)
        page.paragraph(name, label.take_top(label.height * 0.45), 27, ink)
        change = f"{math.expm1(mean):+.1%}".replace("-", "−")
        average = f"all such steps: {figure.measure} {change} on average"
        page.paragraph(average if steps else "there were none", label, 21, colours.text)
        for step, cell in zip(steps, row.grid(4, 1, 14), strict=False):
            _push(page, step, cell)


def _push(page: Page, step: Push, box: Box) -> None:
    colours = page.colours
    change, name = box.take_bottom(32), box.take_bottom(28, 2)
    gauges.picture(page, step.picture, box)
    page.spans(
        [
            (f"{step.action}, ", colours.text),
            (f"w {number(step.weight)}", colours.signed(step.weight)),
        ],
        name,
        22,
    )
    ink = colours.signed(step.after - step.before)
    digits = digits_apart(step.before, step.after, 3, 6)
    before, after = (number(each, digits, sign=False) for each in (step.before, step.after))
    page.spans([(f"{before} → ", colours.text), (after, ink)], change, 26)


def health(page: Page, figure: HealthCharts, view: View, box: Box) -> None:
    count = len(figure.charts) + len(figure.ratios)
    rows = 1 + (count > 1)
    cells = box.grid(-(-count // rows), rows, 10)
    for chart, cell in zip(figure.charts, cells, strict=False):
        axes.chart(page, chart, cell)
    for index, each in enumerate(figure.ratios):
        axes.ratios(page, each, page.colours.series[index], cells[len(figure.charts) + index])
