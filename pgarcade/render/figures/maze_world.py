"""The lab's table of a policy on the maze, drawn as the map of a real network is."""

from dataclasses import dataclass, replace

import numpy as np

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.envs.games.level import Cell, Level
from pgarcade.render.art.scenes import CELL
from pgarcade.render.draw import axes
from pgarcade.render.draw.lab import draw_table_and_chart
from pgarcade.render.draw.maze_board import MappedLevel, draw_board
from pgarcade.render.figure import Figure
from pgarcade.render.page import LEAST_TEXT, Page
from pgarcade.render.shapes import Art, Box, Sprite
from pgarcade.render.view import View


@dataclass(frozen=True)
class MazeWorld(Figure):
    solved: PolicyMap
    walker: Cell

    def lay_out(self, page: Page, view: View, box: Box) -> None:
        # The board is square, so it takes the whole height and leaves the rest beside it.
        side = min(box.height, 0.42 * box.width)
        board = box.take_left(side, gap=20).fitted(1, 1)
        colours = page.colours
        key = [
            ("arrows: π   ", colours.text),
            ("glow: d, the visits   ", colours.visits),
            ("colour: V", colours.value),
        ]
        page.spans(key, box.take_bottom(28, gap=4), LEAST_TEXT)
        draw_table_and_chart(page, replace(view, chart=None), box, most_rows=8)
        if view.chart:
            axes.chart(page, view.chart, box)

        scale = max(1.0, float(np.abs(self.solved.value).max()))
        draw_board(page, MappedLevel(Level.parse(self.solved.level), self.solved, scale), board)
        row, column = self.walker
        page.add(Art((Sprite("walker", CELL * (column + 0.5), CELL * (row + 0.5)),), board))
