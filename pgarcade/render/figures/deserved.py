"""What an action deserved, beside the weight that it was given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pgarcade.render import lines
from pgarcade.render.draw.game import draw_game
from pgarcade.render.draw.tables import draw_table
from pgarcade.render.draw.timeline import draw_weights
from pgarcade.render.figure import Figure
from pgarcade.render.lines import TextLine, span
from pgarcade.render.page import LEAST_TEXT, RIGHT, Page
from pgarcade.render.palette import Palette
from pgarcade.render.shapes import Box
from pgarcade.render.view import Panel, Table, View
from pgarcade.text import number


@dataclass(frozen=True)
class Deserved(Figure):
    """The truth beside the estimate, at one step."""

    rows: tuple[tuple[str, ...], ...]  # for each action, after the headings
    chosen: int
    weight: float
    verdict: str
    fair: bool | None  # None where there is no verdict
    method: str
    advantages: np.ndarray  # of the actions taken, along the whole timeline
    first: int

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        (panel,) = view.panels
        strips = {
            "what each step deserved": self._advantages_along(panel),
            "the weight that it got": panel.weights,
        }
        height = 110 if page.upright else 76
        for name, values in strips.items():
            row = box.take_bottom(height, gap=8)
            page.paragraph(name, row.take_left(150, gap=8), 25, page.colours.text)
            draw_weights(
                page, values, row, rewards=panel.rewards, first=panel.first, cursor=panel.cursor
            )
        if page.upright:
            draw_game(page, panel, box.take_top(box.height * 0.45, gap=10))
        else:
            draw_game(page, panel, box.take(0.36, gap=24))
        self._draw_verdict(page, box)

    def _advantages_along(self, panel: Panel) -> Sequence[float]:
        """One for each of the panel's weights, or 0 where it is not known."""
        start = panel.first - self.first
        known = np.nan_to_num(self.advantages[start : start + len(panel.weights)])
        return np.pad(known, (0, len(panel.weights) - len(known))).tolist()

    def _draw_verdict(self, page: Page, box: Box) -> None:
        colours = page.colours
        inks = {True: colours.text, False: colours.accent, None: colours.muted}
        page.paragraph(self.verdict, box.take_top(box.height * 0.2), 46, inks[self.fair])

        table = Table(self.rows, chosen=self.chosen, signed=True)
        action = table.body[self.chosen][0]
        chose = (f"It chose “{action}”, and got the weight ", colours.text)
        weight = (number(self.weight, 3), colours.signed(self.weight))
        page.spans([chose, weight], box.take_top(40, gap=4), 30)
        corner = box.take_bottom(28).at(RIGHT)
        page.text(self.method, corner, LEAST_TEXT, colours.muted, align=RIGHT, room=box.width)
        draw_table(page, table, box.inset(8, 0))

    def terminal_lines(self, width: int, height: int, colours: Palette) -> list[TextLine]:
        verdict = span(f"{self.verdict} ", colours.accent, bold=True)
        given = span(f"w = {number(self.weight, 3)} · truth: {self.method}", colours.muted)
        # Lines are scarce, so each action gets a column.
        transposed = Table(tuple(zip(*self.rows, strict=True)), signed=True)
        return [[verdict, given], *lines.table(transposed, colours, gap=3)]

    def true_advantages(self) -> np.ndarray:
        return self.advantages
