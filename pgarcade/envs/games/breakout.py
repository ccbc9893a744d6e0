"""Breakout: knock down a wall of bricks with one ball."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import (
    BALL,
    PADDLE,
    PADDLE_REACH,
    PLAYER,
    SIZE,
    TRAIL,
    Game,
    Outcome,
    clamp,
    colour,
    describe,
    indices,
    slide,
)
from pgarcade.envs.games.rules import Rules, reward

ROWS = 3  # of bricks
COLUMNS = 8
BRICK_WIDTH = SIZE // COLUMNS
FIRST_ROW = 2
WALL_ROWS = slice(FIRST_ROW, FIRST_ROW + ROWS)
FLOOR = SIZE - 1
UP = -1
DOWN = 1
IDLE_LIMIT = 400  # steps without a brick, so that no loop is endless


def _wall() -> np.ndarray:
    """The full wall's pixels, by brick. Neighbours differ in shade, so that each can be seen."""
    row_colours = np.stack([colour(120, 20, 20), colour(120, 70, 0), colour(20, 100, 20)])
    column_shades = np.tile([1.0, 1.0, 0.7, 0.7], COLUMNS // 2)
    pixels = row_colours[:, None, :] * column_shades[None, :, None]
    return pixels.astype(np.uint8).reshape(ROWS, COLUMNS, BRICK_WIDTH * 3)


WALL = _wall()


@dataclass(frozen=True)
class BreakoutRules(Rules):
    brick_reward: float = reward(1.0, "Paid for each brick that the ball breaks.")


class Breakout(Game):
    info = describe(
        name="breakout",
        description="Clear 24 bricks with one ball, +1 each. The paddle's ends steer the ball.",
        actions=("left", "stay", "right"),
        random_return=0.23,
        goal=20.4,
        budget=2_000_000,
        typical_steps=1_000_000,
        fps=24,
    )
    rules: BreakoutRules
    default_rules = BreakoutRules()
    state_ranges: ClassVar = {
        "dx": (-1, 1),
        "dy": (-1, 1),
        "bricks": (False, True),
        "paddle": (1, SIZE - 2),
        "x": (0, SIZE - 1),
        "y": (0, FLOOR - 1),
        "left": (1, ROWS * COLUMNS),
        "idle": (0, IDLE_LIMIT - 1),
    }

    def __init__(self, copies: int, rules: BreakoutRules | None = None) -> None:
        super().__init__(copies, rules)
        self.bricks = np.zeros((copies, SIZE, COLUMNS), dtype=bool)  # by the screen's rows
        self.paddle = self.integers()  # its middle column
        self.x = self.integers()  # the ball's column
        self.y = self.integers()  # the ball's row
        self.dx = self.integers()
        self.dy = self.integers()
        self.left = self.integers()  # bricks that still stand
        self.idle = self.integers()  # steps since a brick last turned the ball back

    def restart(self, which: np.ndarray) -> None:
        self.bricks[which, WALL_ROWS] = True
        self.left[which] = ROWS * COLUMNS
        self.idle[which] = 0
        self.paddle[which] = SIZE // 2
        self.x[which] = 1 + self.choose(which, SIZE - 2)
        self.dx[which] = self._left_or_right(which)
        self.y[which] = FIRST_ROW + ROWS + 1
        self.dy[which] = DOWN

    def _left_or_right(self, which: np.ndarray) -> np.ndarray:
        """−1 or +1, at random."""
        return 2 * self.choose(which, 2) - 1

    def advance(self, actions: np.ndarray) -> Outcome:
        self.paddle = slide(self.paddle, actions, lowest=1, highest=SIZE - 2)
        self._bounce_off_sides()
        self.x += self.dx

        # A brick turns the ball back. The ball stays in its row for that step.
        next_y = self.y + self.dy
        bounced = self._break_brick(next_y)
        self.dy[bounced] *= -1
        self.y = np.where(bounced, self.y, next_y)
        self.idle = np.where(bounced, 0, self.idle + 1)

        # Sliding sideways can bring the ball onto a brick of its own row, which breaks too.
        grazed = self._break_brick(self.y)
        broken = np.add(bounced, grazed, dtype=np.int64)
        self.left -= broken

        at_floor = indices(self.y == FLOOR)
        if len(at_floor):
            self._bounce_off_paddle(at_floor)
        missed = self.y == FLOOR
        cleared = self.left == 0
        return Outcome(
            rewards=broken * self.rules.brick_reward,
            terminated=missed | cleared,
            timed_out=self.idle >= IDLE_LIMIT,
        )

    def _bounce_off_sides(self) -> None:
        next_x = self.x + self.dx
        at_a_side = (next_x < 0) | (next_x >= SIZE)
        self.dx[at_a_side] *= -1
        self.dy[self.y == 0] = DOWN

    def _break_brick(self, row: np.ndarray) -> np.ndarray:
        """Clear the brick in this row and the ball's column. Returns whether there was one."""
        column = self.x // BRICK_WIDTH
        was_there = self.bricks[self.every, row, column]
        self.bricks[self.every, row, column] = False
        return was_there

    def _bounce_off_paddle(self, at_floor: np.ndarray) -> None:
        distance = np.abs(self.x[at_floor] - self.paddle[at_floor])
        hit = at_floor[distance <= PADDLE_REACH]
        offset = self.x[hit] - self.paddle[hit]
        # The middle sends the ball either way, which also breaks up repeating paths.
        self.dx[hit] = np.where(offset == 0, self._left_or_right(hit), offset)
        self.y[hit] = FLOOR - 1
        self.dy[hit] = UP

    def draw(self, screen: np.ndarray) -> None:
        standing = self.bricks[:, WALL_ROWS, :, None]
        screen[:, WALL_ROWS] = (standing * WALL).reshape(-1, ROWS, SIZE, 3)
        screen[self.every, FLOOR, self.paddle + PADDLE] = PLAYER

        # The trail shows which way the ball is going.
        trail_y = clamp(self.y - self.dy, 0, SIZE - 1)
        trail_x = clamp(self.x - self.dx, 0, SIZE - 1)
        screen[self.every, trail_y, trail_x] |= TRAIL
        screen[self.every, self.y, self.x] = BALL
