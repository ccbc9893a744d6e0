import numpy as np

from pgarcade.envs.games.base import PLAYER, PRIZE, SIZE, Game, describe, slide

FRUIT = 8
FLOOR = SIZE - 1
PADDLE = np.array([[-1], [0], [1]])


class Catch(Game):
    info = describe(
        "catch",
        "Eight fruit fall, one at a time. Catch one for +1; miss it for −1.",
        ("left", "stay", "right"),
        random_return=-5.0,
        goal=7.2,
        budget=250_000,
        typical_steps=100_000,
        fps=24,
        solvable=True,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        self.paddle = self.integers()  # its middle column
        self.row = self.integers()
        self.column = self.integers()
        self.landed = self.integers()

    def restart(self, which: np.ndarray) -> None:
        self.paddle[which] = SIZE // 2
        self.landed[which] = 0
        self._drop(which)

    def _drop(self, which: np.ndarray) -> None:
        self.row[which] = 0
        self.column[which] = self.choose(which, SIZE)

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.paddle = slide(self.paddle, actions, 1, SIZE - 2)
        self.row += 1
        rewards = np.zeros(self.copies)
        (landing,) = (self.row == FLOOR).nonzero()
        if len(landing):
            caught = np.abs(self.column[landing] - self.paddle[landing]) <= 1
            rewards[landing] = np.where(caught, 1.0, -1.0)
            self.landed[landing] += 1
            self._drop(landing)
        return rewards, self.landed == FRUIT, np.zeros(self.copies, dtype=bool)

    def draw(self, screen: np.ndarray) -> None:
        screen[self.every, FLOOR, self.paddle + PADDLE] = PLAYER
        screen[self.every, self.row, self.column] = PRIZE
