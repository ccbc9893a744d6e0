"""The hill J(θ) that a policy of one number climbs."""

from dataclasses import dataclass

import numpy as np

from pgarcade.render.draw.axes import Axes
from pgarcade.render.draw.lab import draw_table_and_chart
from pgarcade.render.figure import Figure
from pgarcade.render.page import CENTRE, Page, Span
from pgarcade.render.palette import Palette, marker
from pgarcade.render.shapes import Box
from pgarcade.render.view import View

HEADROOM = 0.3  # of the hill's height, for the arrows above it
LONGEST_TANGENT = 1.3  # in θ, to either side
MOST_PATH_DOTS = 60


@dataclass(frozen=True)
class Hill(Figure):
    """J(θ), where the policy has one degree of freedom."""

    curve: np.ndarray  # rows of θ and J
    across: str  # what θ is called
    here: tuple[float, float]
    slope: float
    samples: np.ndarray  # estimates of the slope
    steps: tuple[tuple[str, float], ...]  # moves in θ, each with its name
    paths: tuple[np.ndarray, ...]  # of the chart's learners

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        draw_table_and_chart(page, view, box, most_rows=4)
        thetas, values = self.curve.T
        low = float(values.min())
        high = float(values.max())
        axes = Axes.labelled(
            page,
            box,
            x=(float(thetas[0]), float(thetas[-1])),
            y=(low, high + HEADROOM * (high - low)),
            x_name=self.across,
            title="J(θ): the expected return",
            key=self._key(page.colours),
        )
        page.line(axes.place(thetas, values), page.colours.text, width=4)
        if self.paths:
            self._draw_paths(page, axes)
        else:
            self._draw_slopes(page, axes)

    def _key(self, colours: Palette) -> list[Span]:
        key = []
        if not self.paths:
            key.append(("━ true slope    ", colours.accent))
        if len(self.samples):
            key.append(("─ slopes sampled from 16 episodes", colours.muted))
        for index, (name, _) in enumerate(self.steps):
            key.append((f"→ {name}    ", colours.of_series(index)))
        return key

    def _draw_paths(self, page: Page, axes: Axes) -> None:
        for index, path in enumerate(self.paths):
            ink = page.colours.of_series(index)
            stride = len(path) // MOST_PATH_DOTS + 1
            thetas, values = path[::stride].T
            page.dots(axes.place(thetas, values), ink, radius=5)
            theta, value = path[-1]
            page.text(marker(index), axes.at(theta, value), 36, ink, align=CENTRE)

    def _draw_slopes(self, page: Page, axes: Axes) -> None:
        colours = page.colours
        for slope in self.samples.tolist():
            page.line(self._tangent(axes, slope), colours.muted, width=1.5)
        page.line(self._tangent(axes, self.slope), colours.accent, width=5)
        theta, value = self.here
        x, y = axes.at(theta, value)
        for index, (_, move) in enumerate(self.steps):
            above = y - 34 - 26 * index
            end, _ = axes.at(theta + move, value)
            page.arrow((x, above), (end, above), colours.of_series(index), width=5)
        page.dots((x, y), colours.accent, radius=10)

    def _tangent(self, axes: Axes, slope: float) -> np.ndarray:
        """The ends of a line through this point, short enough to stay inside the axes."""
        theta, value = self.here
        left, right = axes.x
        low, high = axes.y
        until_top_or_bottom = min(value - low, high - value) / max(abs(slope), 1e-12)
        reach = min(LONGEST_TANGENT, until_top_or_bottom, theta - left, right - theta)
        moves = np.array([-reach, reach])
        return axes.place(theta + moves, value + slope * moves)
