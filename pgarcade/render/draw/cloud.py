"""Estimates of a gradient, scattered around the true one."""

import numpy as np

from pgarcade.render.chart import Cloud
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, Page
from pgarcade.render.shapes import Box

MOST_DOTS = 600


def draw_cloud(page: Page, cloud: Cloud, box: Box) -> None:
    colours = page.colours
    estimate_ink = colours.of_series(0)
    mean_ink = colours.of_series(1)
    page.plate(box)
    area = box.inset(14, 6)
    page.text(cloud.label, area.take_top(34).at(LEFT), 24, colours.text, bold=True, room=area.width)
    key = [
        ("✚ true gradient   ", colours.accent),
        ("◆ mean   ", mean_ink),
        ("● one estimate", estimate_ink),
    ]
    page.spans(key, area.take_bottom(28), LEAST_TEXT)
    axis = area.take_bottom(24, gap=4)
    page.text("along the true gradient →", axis.at(), LEAST_TEXT, colours.muted, align=CENTRE)

    stride = len(cloud.points) // MOST_DOTS + 1
    across, up = cloud.points[::stride].T
    page.dots(np.column_stack(area.at(across, 1 - up)), estimate_ink, radius=2)
    mean_across, mean_up = cloud.mean
    page.text("◆", area.at(mean_across, 1 - mean_up), 33, mean_ink, align=CENTRE)
    page.text("✚", area.at(), 40, colours.accent, align=CENTRE)
