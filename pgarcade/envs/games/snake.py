import numpy as np

from pgarcade.envs.games.base import Game, colour, describe, enlarge

SIDE = 8
CELLS = SIDE * SIDE
HUNGER_LIMIT = 200  # steps without a fruit, so that circling cannot last for ever
OPPOSITE = np.array([1, 0, 3, 2])
WALL = -1

EMPTY, BODY, TAIL, NECK, HEAD, FRUIT = range(6)
PALETTE = np.stack([
    colour(0, 0, 0), colour(0, 130, 0), colour(0, 80, 0), colour(0, 190, 0), colour(0, 170, 255),
    colour(255, 30, 0),
])  # fmt: skip


def _neighbours() -> np.ndarray:
    """[cell, action] → the cell that the action leads to."""
    cells = np.pad(np.arange(CELLS).reshape(SIDE, SIDE), 1, constant_values=WALL)
    moves = [cells[:-2, 1:-1], cells[2:, 1:-1], cells[1:-1, :-2], cells[1:-1, 2:]]
    return np.stack(moves, axis=-1).reshape(CELLS, 4)


NEIGHBOURS = _neighbours()


class Snake(Game):
    info = describe(
        "snake",
        "Eat fruit on an 8×8 board, +1 each, and grow. Hitting a wall or yourself costs −1.",
        ("up", "down", "left", "right"),
        random_return=-0.84,
        goal=14.0,
        budget=1_000_000,
        typical_steps=250_000,
        fps=12,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        # The steps for which the snake will still cover each cell: `length` at the head.
        self.body = np.zeros((copies, CELLS), dtype=np.int8)
        self.head, self.heading = self.integers(), self.integers()
        self.length, self.fruit, self.hunger = self.integers(), self.integers(), self.integers()

    def restart(self, which: np.ndarray) -> None:
        head = SIDE * (SIDE // 2) + 3
        self.body[which] = 0
        self.body[which, head - 2 : head + 1] = (1, 2, 3)
        self.head[which], self.heading[which], self.length[which] = head, 3, 3
        self._place_fruit(which)

    def _place_fruit(self, which: np.ndarray) -> None:
        free_so_far = (self.body[which] == 0).cumsum(axis=1)
        nth = self.choose(which, free_so_far[:, -1])
        self.fruit[which] = (free_so_far > nth[:, None]).argmax(axis=1)
        self.hunger[which] = 0

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # A snake cannot reverse into its own neck: it carries straight on.
        self.heading = np.where(actions == OPPOSITE[self.heading], self.heading, actions)
        target = NEIGHBOURS[self.head, self.heading]
        ate = target == self.fruit
        self.body -= (self.body > 0) & ~ate[:, None]
        died = (target == WALL) | (self.body[self.every, target] > 0)

        self.length += ate
        self.hunger += 1
        self.head = np.where(died, self.head, target)
        self.body[self.every, self.head] = self.length
        (fed,) = ate.nonzero()
        if len(fed):
            self._place_fruit(fed)
        rewards = ate.astype(np.float64) - died
        return rewards, died | (self.length == CELLS), self.hunger >= HUNGER_LIMIT

    def draw(self, screen: np.ndarray) -> None:
        cells = (self.body > 0).view(np.int8) + (self.body == 1)  # EMPTY, BODY or TAIL
        cells[self.body == self.length[:, None] - 1] = NECK
        cells[self.every, self.fruit] = FRUIT
        cells[self.every, self.head] = HEAD
        enlarge(cells, PALETTE, screen)
