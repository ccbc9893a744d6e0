"""What an update did: the steps that it pushed hardest, up and down."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pgarcade.data.records.questions import Push, Pushes
from pgarcade.render.draw.game import draw_picture
from pgarcade.render.figure import Figure
from pgarcade.render.page import Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.text import digits_apart, number

PUSH_WIDTH = 230


class PushedSide(NamedTuple):
    """The steps that were pushed one way."""

    name: str
    condition: str
    steps: tuple[Push, ...]
    mean_change: float  # of log π
    ink: str


@dataclass(frozen=True)
class HardestPushes(Pushes, Figure):
    @classmethod
    def of(cls, answer: Pushes) -> "HardestPushes":
        return cls(**vars(answer))

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        if not view.caption:
            page.paragraph(self._summary(), box.take_top(32, gap=6), 26, page.colours.muted)
        up = PushedSide(
            name="▲ pushed up",
            condition="w > 0",
            steps=self.up,
            mean_change=self.rise,
            ink=page.colours.up,
        )
        down = PushedSide(
            name="▼ pushed down",
            condition="w < 0",
            steps=self.down,
            mean_change=self.fall,
            ink=page.colours.down,
        )
        upper, lower = box.grid(columns=1, rows=2, gap=10)
        self._draw_side(page, up, upper)
        self._draw_side(page, down, lower)

    def _summary(self) -> str:
        which = f"Update {self.update:,}"
        if self.on_a_copy:
            which = "One trial update"
        words = f"{which}, from {self.steps:,} steps."
        if self.exact:
            before, after = self.exact
            words += f" Exact return {number(before)} → {number(after)}"
        return words

    def _draw_side(self, page: Page, side: PushedSide, box: Box) -> None:
        page.plate(box)
        row = box.inset(14, 8)
        if page.upright:
            label = row.take_top(90)
        else:
            label = row.take_left(230)
            label = label.inset(0, label.height / 5)
        page.paragraph(side.name, label.take_top(label.height * 0.5), 34, side.ink)
        average = "there were none"
        if side.steps:
            factor = math.exp(side.mean_change)
            average = f"the average move with {side.condition}: chance ×{factor:.4f}"
        page.paragraph(average, label, 26, page.colours.text)

        cells = row.grid(int(row.width / PUSH_WIDTH), gap=14)
        for step, cell in zip(side.steps, cells, strict=False):
            self._draw_push(page, step, cell.no_taller_than(cell.width + 64))

    def _draw_push(self, page: Page, step: Push, box: Box) -> None:
        colours = page.colours
        change_row = box.take_bottom(30)
        weight_row = box.take_bottom(30, gap=2)
        draw_picture(page, step.picture, box)

        weight = (f"weight {number(step.weight)}", colours.signed(step.weight))
        action = (f"  “{step.action}”", colours.text)
        page.spans([weight, action], weight_row, 26)

        digits = digits_apart(step.before, step.after, 2, 6)
        before = (f"{self.measure} {number(step.before, digits, sign=False)} → ", colours.text)
        after = (number(step.after, digits, sign=False), colours.signed(step.after - step.before))
        page.spans([before, after], change_row, 26)
