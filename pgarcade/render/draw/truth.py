"""What an action deserved, beside what it was given; and the futures that this is the mean of."""

import numpy as np

from pgarcade.render.draw import gauges
from pgarcade.render.draw.axes import Axes
from pgarcade.render.figures import Deserved, ManyFutures
from pgarcade.render.page import Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Table, View
from pgarcade.text import number

BINS = 31


def deserved(page: Page, figure: Deserved, view: View, box: Box) -> None:
    colours, (panel,) = page.colours, view.panels
    start = panel.step - panel.cursor - figure.first
    truths = np.nan_to_num(figure.advantages[start : start + len(panel.weights)]).tolist()
    truths += [0] * (len(panel.weights) - len(truths))
    tall = box.height * 0.15
    strips = {"what each step deserved": truths, "what it was given": list(panel.weights)}
    for name, values in strips.items():
        row = box.take_bottom(tall, 8)
        page.paragraph(name, row.take_left(150, 8), 22, colours.text)
        gauges.strip(page, values, panel.rewards, panel.cursor, row)
    left = box.take_left(min(box.height, box.width * 0.36), 24)
    gauges.game(page, panel, left)
    ink = {True: colours.text, False: colours.accent, None: colours.muted}[figure.fair]
    page.paragraph(figure.verdict, box.take_top(box.height * 0.24), 40, ink)
    chose = (
        f"At step {panel.step} it chose {figure.rows[figure.chosen + 1][0]}, and got the weight "
    )
    given = [(chose, colours.text), (number(figure.weight, 3), colours.signed(figure.weight))]
    page.spans(given, box.take_top(36, 4), 25)
    page.text(figure.method, box.take_bottom(26).at(1), 19, colours.muted, 1, room=box.width)
    gauges.table(page, Table(figure.rows, chosen=figure.chosen), box.inset(8, 0))


def futures(page: Page, figure: ManyFutures, view: View, box: Box) -> None:
    colours, data = page.colours, figure.futures
    count = data.returns.shape[1]
    landed, frame = (
        max(1, round(figure.progress * count)),
        round(figure.progress * (len(data.frames) - 1)),
    )
    low, high = float(data.returns.min()), float(data.returns.max())
    if figure.happened is not None:
        low, high = min(low, figure.happened), max(high, figure.happened)
    margin = (high - low) / 20 or 0.5
    edges = np.linspace(low - margin, high + margin, BINS + 1)
    tallest = max(np.histogram(each, edges)[0].max() for each in data.returns)
    cut = f", cut at {data.cut_at} steps" * bool(data.cut_at)
    key = [(f"▮ {landed} futures of each action{cut}    ", colours.muted)]
    key += [("┃ their expectation: the true Q    ", colours.text)]
    key += [("▼ this episode", colours.accent)] * (figure.happened is not None)
    page.spans(key, box.take_top(30, 6), 23)
    scale, width = box.take_bottom(46), box.width
    for action, row in enumerate(box.grid(1, len(figure.actions), 8)):
        is_chosen = action == figure.chosen
        ink = colours.accent if is_chosen else colours.text
        name = row.take_left(110, 4)
        page.paragraph(figure.actions[action] + " (taken)" * is_chosen, name, 26, ink)
        films = row.take_left(min(width * 0.46, 4 * (row.height - 20)), 16)
        for copy, tile in enumerate(films.grid(data.frames.shape[2], 1, 6)):
            tile = tile.fitted(1, 1.22)
            total = float(data.so_far[frame, action, copy])
            below = tile.take_bottom(tile.width * 0.22)
            page.text(number(total), below.at(), min(21, below.height), colours.signed(total), 0.5)
            gauges.picture(page, data.frames[frame, action, copy], tile)
        is_last = action == len(figure.actions) - 1
        axes = Axes.bare(page, row, (edges[0], edges[-1]), (0, tallest * 1.35))
        axes.bars(edges, np.histogram(data.returns[action, :landed], edges)[0], colours.muted)
        axes.mark(data.q[action], colours.text, 4)
        x, error = axes.at(data.q[action], 0)[0], f" ±{data.q_error[action]:.2f}"
        on_right = x < row.at()[0]
        words = f"Q {number(data.q[action])}{error * bool(data.q_error[action])}"
        page.text(
            words,
            (x + (10 if on_right else -10), row.y + 18),
            23,
            colours.text,
            not on_right,
            bold=True,
        )
        if is_chosen and figure.happened is not None:
            x, floor = axes.at(figure.happened, 0)
            page.polygon([(x, floor), (x - 13, floor - 28), (x + 13, floor - 28)], colours.accent)
        if is_last:
            axes.label_across("reward-to-go", scale.at(0, 0.78)[1])
