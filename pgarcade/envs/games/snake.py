"""Snake: eat fruit and grow. The board's cells are numbered row by row, from the top left."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import BLACK, Game, Outcome, colour, describe, enlarge, indices
from pgarcade.envs.games.rules import Rules, reward

SIDE = 8
CELLS = SIDE * SIDE
FIRST_HEAD = 4 * SIDE + 3  # row 4, column 3
FIRST_LENGTH = 3
HUNGER_LIMIT = 200  # steps without a fruit, so that circling cannot last for ever
WALL = -1  # in place of a cell, past the edge

UP, DOWN, LEFT, RIGHT = range(4)
OPPOSITE = np.array([DOWN, UP, RIGHT, LEFT])

EMPTY, BODY, TAIL, NECK, HEAD, FRUIT = range(6)
PALETTE = np.stack(
    [
        BLACK,
        colour(0, 130, 0),  # BODY
        colour(0, 80, 0),  # TAIL
        colour(0, 190, 0),  # NECK
        colour(0, 170, 255),  # HEAD
        colour(255, 30, 0),  # FRUIT
    ]
)


def _neighbours() -> np.ndarray:
    """[cell, action] → the cell that the action leads to."""
    board = np.arange(CELLS).reshape(SIDE, SIDE)
    walled = np.pad(board, 1, constant_values=WALL)
    above = walled[:-2, 1:-1]
    below = walled[2:, 1:-1]
    to_the_left = walled[1:-1, :-2]
    to_the_right = walled[1:-1, 2:]
    return np.stack([above, below, to_the_left, to_the_right], axis=-1).reshape(CELLS, 4)


NEIGHBOURS = _neighbours()


@dataclass(frozen=True)
class SnakeRules(Rules):
    fruit_reward: float = reward(1.0, "Paid for each fruit that the snake eats.")
    crash_reward: float = reward(-1.0, "Paid when the snake hits a wall or itself.")


class Snake(Game):
    info = describe(
        name="snake",
        description=(
            "Eat fruit on an 8×8 board, +1 each, and grow. Hitting a wall or yourself costs −1."
        ),
        actions=("up", "down", "left", "right"),
        random_return=-0.84,
        goal=14.0,
        budget=1_000_000,
        typical_steps=250_000,
        fps=12,
    )
    rules: SnakeRules
    default_rules = SnakeRules()
    state_ranges: ClassVar = {
        "body": (0, CELLS - 1),
        "head": (0, CELLS - 1),
        "fruit": (0, CELLS - 1),
        "length": (0, CELLS - 1),
        "heading": (UP, RIGHT),
        "hunger": (0, HUNGER_LIMIT - 1),
    }

    def __init__(self, copies: int, rules: SnakeRules | None = None) -> None:
        super().__init__(copies, rules)
        # The steps for which the snake will still cover each cell: `length` at the head.
        self.body = np.zeros((copies, CELLS), dtype=np.int8)
        self.head = self.integers()  # its cell
        self.heading = self.integers()
        self.length = self.integers()
        self.fruit = self.integers()  # its cell
        self.hunger = self.integers()  # steps since the last fruit

    def restart(self, which: np.ndarray) -> None:
        tail = FIRST_HEAD - FIRST_LENGTH + 1
        self.body[which] = 0
        self.body[which, tail : FIRST_HEAD + 1] = np.arange(1, FIRST_LENGTH + 1)
        self.head[which] = FIRST_HEAD
        self.heading[which] = RIGHT
        self.length[which] = FIRST_LENGTH
        self._place_fruit(which)

    def _place_fruit(self, which: np.ndarray) -> None:
        """Each free cell is as likely as any other."""
        is_free = self.body[which] == 0
        free_so_far = is_free.cumsum(axis=1)
        free_in_all = free_so_far[:, -1]
        to_skip = self.choose(which, free_in_all)
        self.fruit[which] = (free_so_far > to_skip[:, None]).argmax(axis=1)
        self.hunger[which] = 0

    def advance(self, actions: np.ndarray) -> Outcome:
        # A snake cannot reverse into its own neck: it carries straight on.
        reverses = actions == OPPOSITE[self.heading]
        self.heading = np.where(reverses, self.heading, actions)
        target = NEIGHBOURS[self.head, self.heading]
        ate = target == self.fruit

        # The tail moves on first, unless the snake grows.
        counts_down = (self.body > 0) & ~ate[:, None]
        self.body -= counts_down
        hit_itself = self.body[self.every, target] > 0
        crashed = (target == WALL) | hit_itself

        self.length += ate
        self.hunger += 1
        self.head = np.where(crashed, self.head, target)
        self.body[self.every, self.head] = self.length

        rewards = np.where(crashed, self.rules.crash_reward, 0.0)
        fed = indices(ate)
        if len(fed):
            rewards[fed] += self.rules.fruit_reward
            self._place_fruit(fed)
        fills_the_board = self.length == CELLS
        return Outcome(
            rewards=rewards,
            terminated=crashed | fills_the_board,
            timed_out=self.hunger >= HUNGER_LIMIT,
        )

    def draw(self, screen: np.ndarray) -> None:
        cells = (self.body > 0).astype(np.int8)  # EMPTY or BODY
        cells[self.body == 1] = TAIL
        cells[self.body == self.length[:, None] - 1] = NECK
        cells[self.every, self.fruit] = FRUIT
        cells[self.every, self.head] = HEAD
        enlarge(cells, PALETTE, screen)
