"""One cell's term of the policy gradient theorem: d(s) Σ ∇π(a|s) Q(s, a)."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.envs.games.level import Cell
from pgarcade.render.draw.map_marks import draw_arrow
from pgarcade.render.draw.maze_board import DIRECTIONS
from pgarcade.render.maths import typeset
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, Page
from pgarcade.render.shapes import Box
from pgarcade.text import number

VISITS = "d(s)"
SUM = r"\,\Sigma_a\,\nabla\pi(a|s)\,Q(s,a)"
NEGLIGIBLE = 1e-9
NAME_WIDTH = 0.17  # of a row
TALLEST_ROW = 52
LEAST_ROW = 26


class Visited(NamedTuple):
    whose: str  # where the episodes begin
    visits: float  # d(s)


@dataclass(frozen=True)
class CellTerm:
    """Arrays are by action."""

    cell: Cell
    probs: np.ndarray
    q: np.ndarray
    value: float
    critic: float | None
    visited: tuple[Visited, ...]  # from the starts and, where scatter is on, in training

    @classmethod
    def of(cls, solved: PolicyMap, cell: Cell) -> Self:
        visited = []
        has_start = solved.score is not None
        if has_start:
            visited.append(Visited("from S", float(solved.visits[cell])))
        if solved.scatter or not has_start:
            visited.append(Visited("with scatter", float(solved.training_visits[cell])))
        critic = None
        if solved.critic is not None:
            critic = float(solved.critic[cell])
        return cls(
            cell=cell,
            probs=solved.probs[cell],
            q=solved.q[cell],
            value=float(solved.value[cell]),
            critic=critic,
            visited=tuple(visited),
        )

    @property
    def advantages(self) -> np.ndarray:
        return self.q - self.value

    def pushes(self, visits: float) -> np.ndarray:
        """The term's gradient with respect to each action's logit: d(s) π(a|s) (Q − V)."""
        return visits * self.probs * self.advantages


def short(value: float, sign: bool = True) -> str:
    """In six letters or so, since four stand in a narrow row."""
    if 0 < abs(value) < NEGLIGIBLE:
        return "≈ 0"
    if 0 < abs(value) < 0.0005:
        plus = "+" if sign else ""
        return f"{value:{plus}.0e}".replace("e-0", "e-").replace("-", "−")
    digits = 3 if abs(value) < 10 else 1
    return number(value, digits, sign)


def draw_term(page: Page, term: CellTerm, box: Box) -> None:
    colours = page.colours
    page.plate(box)
    inside = box.inset(10, 6)
    row_count = 7 + 2 * len(term.visited)
    has_room_for_formula = inside.height >= LEAST_ROW * (row_count + 1.5)
    if has_room_for_formula:
        row_count_with_formula = row_count + 1.5
        height = min(inside.height / row_count_with_formula, TALLEST_ROW)
        _draw_formula(page, inside.take_top(1.5 * height), 0.9 * height)
    else:
        height = inside.height / row_count
    size = min(0.68 * height, inside.width / 15)

    values = [(f"V {short(term.value)}", colours.value)]
    if term.critic is not None:
        values.append((f"    the critic's {short(term.critic)}", colours.muted))
    page.spans(values, inside.take_top(height), size)

    for direction, place in zip(DIRECTIONS, _columns(inside.take_top(height)), strict=True):
        along = 0.8 * height * direction
        x, y = np.array(place.at()) - along / 2
        draw_arrow(page, (x, y), along, colours.text)
    chances = [f"{chance:.1%}" for chance in term.probs]
    _draw_row(page, inside.take_top(height), size, "π", chances)
    _draw_row(page, inside.take_top(height), size, "Q", [short(q) for q in term.q])
    advantages = [short(each) for each in term.advantages]
    _draw_row(page, inside.take_top(height), size, "Q−V", advantages, signed=True)

    page.spans([("push on a logit = d π (Q−V)", colours.muted)], inside.take_top(2 * height), size)
    for whose, visits in term.visited:
        heading = f"d = {short(visits, sign=False)} {whose}"
        page.text(heading, inside.take_top(height).at(LEFT), size, colours.visits, bold=True)
        pushes = [short(push) for push in term.pushes(visits)]
        _draw_row(page, inside.take_top(height), size, "push", pushes, signed=True)


def _draw_formula(page: Page, box: Box, size: float) -> None:
    """d(s) has the colour of its glow."""
    visits = typeset(VISITS)
    rest = typeset(SUM)
    width = visits.width + rest.width
    size = min(size, box.width / width)
    x = box.middle_x - size * width / 2
    y = box.middle_y + 0.25 * size
    page.formula(visits, (x, y), size, page.colours.visits)
    page.formula(rest, (x + size * visits.width, y), size, page.colours.text)


def _columns(row: Box) -> list[Box]:
    """One for each action, after the room for the row's name."""
    row.take_left(NAME_WIDTH * row.width)
    return row.grid(columns=len(DIRECTIONS))


def _draw_row(
    page: Page, row: Box, size: float, name: str, numbers: list[str], signed: bool = False
) -> None:
    colours = page.colours
    page.text(name, row.at(LEFT), max(size, LEAST_TEXT), colours.muted)
    for text, place in zip(numbers, _columns(row), strict=True):
        ink = colours.by_sign(text) if signed else colours.text
        page.text(text, place.at(), size, ink, align=CENTRE)
