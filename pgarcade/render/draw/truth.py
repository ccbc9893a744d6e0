"""What an action deserved, beside what it was given; and the futures that this is the mean of."""

import numpy as np

from pgarcade.render.draw import gauges
from pgarcade.render.draw.axes import Axes
from pgarcade.render.figures import Deserved, ManyFutures
from pgarcade.render.page import Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Motion, Table, View
from pgarcade.text import number

BINS = 31


def deserved(page: Page, figure: Deserved, view: View, box: Box) -> None:
    colours, (panel,) = page.colours, view.panels
    start = panel.step - panel.cursor - figure.first
    truths = np.nan_to_num(figure.advantages[start : start + len(panel.weights)]).tolist()
    truths += [0] * (len(panel.weights) - len(truths))
    strips = {"what each step deserved": truths, "the weight that it got": list(panel.weights)}
    for name, values in strips.items():
        row = box.take_bottom(110 if page.upright else 76, 8)
        page.paragraph(name, row.take_left(150, 8), 25, colours.text)
        gauges.strip(page, values, panel.rewards, panel.step - panel.cursor, panel.cursor, row)
    gauges.game(
        page, panel, box.take_top(box.height * 0.45, 10) if page.upright else box.take(0.36, 24)
    )
    ink = {True: colours.text, False: colours.accent, None: colours.muted}[figure.fair]
    page.paragraph(figure.verdict, box.take_top(box.height * 0.2), 46, ink)
    chose = f"It chose “{figure.rows[figure.chosen + 1][0]}”, and got the weight "
    given = [(chose, colours.text), (number(figure.weight, 3), colours.signed(figure.weight))]
    page.spans(given, box.take_top(40, 4), 30)
    page.text(figure.method, box.take_bottom(28).at(1), 23, colours.muted, 1, room=box.width)
    gauges.table(page, Table(figure.rows, chosen=figure.chosen, signed=True), box.inset(8, 0))


def futures(page: Page, figure: ManyFutures, view: View, box: Box) -> None:
    colours, data = page.colours, figure.futures
    count = data.returns.shape[1]
    landed = max(1, round(figure.progress * count))
    frame = round(figure.progress * (len(data.frames) - 1))
    low, high = float(data.returns.min()), float(data.returns.max())
    if figure.happened is not None:
        low, high = min(low, figure.happened), max(high, figure.happened)
    margin = (high - low) / 20 or 0.5
    edges = np.linspace(low - margin, high + margin, BINS + 1)
    tallest = max(np.histogram(each, edges)[0].max() for each in data.returns)
    cut = f", cut at {data.cut_at} steps" if data.cut_at else ""
    words = f"{landed} futures of each action{cut}. Q is their mean reward-to-go."
    if figure.happened is not None:
        words += " ▼ really happened."
    page.paragraph(words, box.take_top(32, 6), 27, colours.text)
    box.take_bottom(34)
    for action, row in enumerate(box.grid(1, len(figure.actions), 8)):
        is_chosen = action == figure.chosen
        ink = colours.accent if is_chosen else colours.text
        name = row.take_left(110, 4)
        page.paragraph(figure.actions[action] + (" (taken)" if is_chosen else ""), name, 26, ink)
        shown = 1 if page.upright else data.frames.shape[2]
        films = row.take_left(shown * min(row.width / (shown + 4), row.height), 16)
        for copy, tile in enumerate(films.grid(shown, 1, 6)):
            film, paid = data.frames[:, action, copy], float(data.first_rewards[action, copy])
            has_stopped = np.all(film[frame:] == film[-1])
            motion = Motion(reward=paid if has_stopped else 0.0, rewarded=film[-1], age=0.2)
            drawn = gauges.picture(page, film[frame], tile, motion=motion)
            if motion.reward:
                gauges.reward_badge(page, motion, drawn)
        is_last = action == len(figure.actions) - 1
        axes = Axes.bare(page, row, (edges[0], edges[-1]), (0, tallest * 1.35))
        axes.bars(edges, np.histogram(data.returns[action, :landed], edges)[0], colours.muted)
        axes.mark(data.q[action], colours.text, 4)
        x = axes.at(data.q[action], 0)[0]
        error = f" ±{data.q_error[action]:.2f}" if data.q_error[action] else ""
        on_right = x < row.at()[0]
        words = f"Q {number(data.q[action])}{error}"
        at = (x + 10 if on_right else x - 10, row.y + 18)
        page.text(words, at, 26, colours.text, 0 if on_right else 1, bold=True)
        if is_chosen and figure.happened is not None:
            x, floor = axes.at(figure.happened, 0)
            page.polygon([(x, floor), (x - 13, floor - 28), (x + 13, floor - 28)], colours.accent)
        if is_last:
            axes.label_across("")
