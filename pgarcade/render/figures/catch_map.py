"""A whole policy on Catch: an arrow for each place of the fruit, with the basket where it is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgarcade.data.distributions.choice import Bar, Choice
from pgarcade.data.records.policy_map import CatchMap
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games.base import SIZE
from pgarcade.envs.games.catch import FLOOR, Catch, CatchRules
from pgarcade.render.art.scenes import scene
from pgarcade.render.draw import map_marks, map_parts
from pgarcade.render.draw.choice import draw_choice
from pgarcade.render.draw.game import draw_reward
from pgarcade.render.draw.map_parts import LEGEND_HEIGHT, legend_row
from pgarcade.render.figure import Figure
from pgarcade.render.page import LEFT, Page
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Art, Box, Sprite
from pgarcade.render.view import View

CHOICE_HEIGHT = 120
LEAST_SPREAD = 1e-9  # of V


class CatchState(NamedTuple):
    fruit: BoardCell
    basket: int  # its middle column


@dataclass(frozen=True)
class CatchMapFigure(Figure):
    rules: CatchRules  # now in force
    solved: CatchMap | None  # None until the first has come

    def state(self, view: View) -> CatchState | None:
        """That of the step on screen, with whatever a person has dragged. None with no picture."""
        (panel,) = view.panels
        if panel.picture is None:
            return None
        _, basket, apple = scene("catch", panel.picture)
        fruit = BoardCell(int(apple.y), int(apple.x))
        column = int(basket.x)
        if view.world and view.world.fruit:
            fruit = view.world.fruit
        if view.world and view.world.basket is not None:
            column = view.world.basket
        fruit = BoardCell(min(fruit.row, FLOOR - 1), fruit.column)
        return CatchState(fruit, basket=min(max(column, 1), SIZE - 2))

    def chances(self, state: CatchState) -> np.ndarray:
        """π, as [the fruit's row, its column, action], with the basket where it is."""
        assert self.solved
        return self.solved.probs[:, state.basket - 1]

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        board, first, second, _ = map_parts.divide(box)
        boxes = map_parts.cell_boxes(board, SIZE)
        page.targets += [(place, cell) for cell, place in boxes.items()]
        page.rect(board.inset(-4), page.colours.line, radius=6)
        page.add(Art((Sprite("catch"),), board))
        state = self.state(view)
        if view.world:
            map_parts.draw_remark(page, view.world.remark, first)
        if not state:
            page.paragraph("no longer kept", board, 28, DARK.muted)
            return
        if self.solved:
            self._draw_field(page, state, boxes)
            self._draw_answer(page, state, first)
            if first.height >= LEGEND_HEIGHT:
                self._draw_legend(page, first)
        _draw_players(page, view, state, board)
        map_parts.draw_curve(page, view, second)

    def _value_range(self) -> tuple[float, float]:
        assert self.solved
        return float(self.solved.value.min()), float(self.solved.value.max())

    def _draw_field(self, page: Page, state: CatchState, boxes: dict[BoardCell, Box]) -> None:
        assert self.solved
        low, high = self._value_range()
        shares = (self.solved.value[:, state.basket - 1] - low) / max(high - low, LEAST_SPREAD)
        chances = self.chances(state)
        for cell, box in boxes.items():
            if cell.row < FLOOR:
                map_marks.draw_value(page, box, shares[cell.row, cell.column], rounding=0)
                ink = map_marks.ARROW if cell.column in self.rules.columns else DARK.line
                _draw_lean(page, box, chances[cell.row, cell.column], ink)

    def _draw_answer(self, page: Page, state: CatchState, column: Box) -> None:
        row = column.take_top(34)
        words = "π for this fruit and basket"
        page.text(words, row.at(LEFT), 30, page.colours.text, bold=True, room=row.width)
        chances = self.chances(state)[state.fruit.row, state.fruit.column]
        bars = [
            Bar(name=name, chance=float(chance), chosen=False)
            for name, chance in zip(Catch.info.actions, chances, strict=True)
        ]
        draw_choice(
            page, Choice(drawn="", bars=tuple(bars)), column.take_top(CHOICE_HEIGHT, gap=10)
        )

    def _draw_legend(self, page: Page, column: Box) -> None:
        colours = page.colours
        words = "which way it leans"
        if self.rules.mirror:
            words = "the key, which is swapped"
        sample = legend_row(page, column, "π", words, colours.text)
        map_marks.draw_value(page, sample, share=0)
        _draw_lean(page, sample, np.array([0, 0, 1]), map_marks.ARROW)

        sample = legend_row(page, column, "π", "it stays", colours.text)
        map_marks.draw_value(page, sample, share=0)
        _draw_lean(page, sample, np.array([0, 1, 0]), map_marks.ARROW)

        ends = self._value_range()
        map_parts.draw_value_legend(page, column, "as the first fruit falls", ends, least_share=0)


def _draw_lean(page: Page, box: Box, chances: np.ndarray, ink: str) -> None:
    """An arrow for π(right) − π(left), and a dot for π(stay). The two fix all three chances."""
    left, stay, right = chances.tolist()
    if stay >= map_marks.LEAST_CHANCE:
        page.dots([box.at()], ink, radius=0.2 * box.width * stay)
    if abs(right - left) >= map_marks.LEAST_CHANCE:
        along = 0.85 * box.width * (right - left)
        map_marks.draw_arrow(page, (box.middle_x - along / 2, box.middle_y), (along, 0), ink)


def _draw_players(page: Page, view: View, state: CatchState, board: Box) -> None:
    (panel,) = view.panels
    if view.paused or panel.picture is None:
        basket = Sprite("basket", state.basket + 0.5, FLOOR + 0.5)
        apple = Sprite("apple", state.fruit.column + 0.5, state.fruit.row + 0.5)
        page.add(Art((basket, apple), board))
        return
    _, *sprites = scene("catch", panel.picture, panel.motion)
    page.add(Art(tuple(sprites), board))
    if panel.motion.reward:
        draw_reward(page, panel.motion, board)
