"""The episode around one step: each weight and reward, and the critic's V if there is one."""

from collections.abc import Sequence

import numpy as np

from pgarcade.render.page import LEAST_TEXT, LEFT, Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Panel
from pgarcade.text import number

NARROW = 700
LEAST_STEPS = 30  # that a narrow strip leaves room for, so that a young episode has thin bars
MARGIN = 6


def draw_timeline(page: Page, panel: Panel, box: Box) -> None:
    colours = page.colours
    words = "rewards ▲▼"
    if any(panel.weights):
        words = "each step's weight, and rewards ▲▼"
    page.text(words, box.take_top(28, gap=2).at(LEFT), LEAST_TEXT, colours.muted, room=box.width)
    if panel.values:
        draw_values(page, panel.values, panel.cursor, box.take_bottom(box.height * 0.3, gap=2))
        words = f"what the critic expects: V {number(panel.values[panel.cursor])}"
        row = box.take_bottom(28, gap=2)
        page.text(words, row.at(LEFT), LEAST_TEXT, colours.value, room=row.width)
    draw_weights(
        page, panel.weights, box, rewards=panel.rewards, first=panel.first, cursor=panel.cursor
    )


def _step_width(box: Box, steps: int) -> float:
    least = LEAST_STEPS if box.width < NARROW else 1
    return (box.width - 2 * MARGIN) / max(steps, least)


def draw_weights(
    page: Page,
    weights: Sequence[float],
    box: Box,
    *,
    first: int,
    cursor: int,
    rewards: Sequence[float] = (),
) -> Box:
    """Each step's weight as a bar, up or down, with a triangle on each reward.

    Returns the stretch that the bars take up, where a click goes to a step.
    """
    page.plate(box)
    width = _step_width(box, len(weights))
    stretch = Box(box.x + MARGIN, box.y, width * len(weights), box.height)
    page.timelines.append((stretch, range(first, first + len(weights))))

    tallest_bar = box.height * 0.45
    if any(rewards):  # their triangles need the edges
        tallest_bar = box.height * 0.32
    largest = max((abs(weight) for weight in weights if weight), default=1)
    for index, weight in enumerate(weights):
        slot = Box(stretch.x + index * width, box.y, width, box.height)
        height = max(1.0, tallest_bar * abs(weight) / largest)
        top = slot.middle_y
        if weight > 0:
            top = slot.middle_y - height
        page.rect(Box(slot.x, top, max(1, width - 1), height), page.colours.signed(weight))
        if rewards and rewards[index]:
            _draw_triangle(page, rewards[index], slot)
    here = stretch.x + (cursor + 0.5) * width
    page.rect(Box(here - 1.5, box.y, 3, box.height), page.colours.accent)
    return stretch


def _draw_triangle(page: Page, reward: float, slot: Box) -> None:
    """At the top for a gain, and at the bottom for a loss."""
    x, middle = slot.at()
    half_width = min(slot.height * 0.11, max(slot.width, 3) * 1.4)
    tip = middle - np.sign(reward) * slot.height * 0.49
    base = middle - np.sign(reward) * slot.height * 0.34
    corners = [(x, tip), (x - half_width, base), (x + half_width, base)]
    page.polygon(corners, page.colours.signed(reward))


def draw_values(page: Page, values: Sequence[float], cursor: int, box: Box) -> None:
    """The critic's V as a line, with a dot on this step."""
    page.plate(box)
    heights = np.array(values) - min(values)
    if heights.max() > 0:
        heights = heights / heights.max()
    across = box.x + MARGIN + (np.arange(len(values)) + 0.5) * _step_width(box, len(values))
    down = box.bottom - 7 - heights * (box.height - 14)
    points = np.column_stack([across, down])
    if len(points) > 1:
        page.line(points, page.colours.value, width=3)
    page.dots(points[cursor], page.colours.accent, radius=6)
