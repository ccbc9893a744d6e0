import numpy as np

from pgarcade.envs.games.base import DANGER, PLAYER, SIZE, Game, describe

GATES = 8
SKIER_ROW = 3
FLAG = 2  # cells from a gate's middle to each flag
FLAGS = np.array([[-FLAG], [FLAG]])
TOP_SPEED = 1.5  # cells sideways in a step


class Slalom(Game):
    info = describe(
        "slalom",
        "Steer by any amount through eight gates: +1 at the middle, 0 at a flag, and down to −1.",
        ("steer",),
        continuous=True,
        random_return=-3.64,
        goal=6.0,
        budget=250_000,
        typical_steps=40_000,
        fps=20,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        self.skier = np.zeros(copies)  # a column, which need not be whole
        self.row = self.integers()
        self.gate = self.integers()  # its middle column
        self.passed = self.integers()

    def restart(self, which: np.ndarray) -> None:
        self.skier[which] = (SIZE - 1) / 2
        self.passed[which] = 0
        self._plant(which)

    def _plant(self, which: np.ndarray) -> None:
        self.row[which] = SIZE - 1
        self.gate[which] = FLAG + self.choose(which, SIZE - 2 * FLAG)

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        steer = actions.reshape(self.copies).clip(-1, 1)
        self.skier = (self.skier + TOP_SPEED * steer).clip(0, SIZE - 1)
        self.row -= 1
        rewards = np.zeros(self.copies)
        (passing,) = (self.row == SKIER_ROW).nonzero()
        if len(passing):
            off = np.abs(self.skier[passing] - self.gate[passing])
            rewards[passing] = np.maximum(1 - off / FLAG, -1)
            self.passed[passing] += 1
            self._plant(passing)
        return rewards, self.passed == GATES, np.zeros(self.copies, dtype=bool)

    def draw(self, screen: np.ndarray) -> None:
        """Between two columns, the skier lights each by how near it is."""
        nearness = (1 - np.abs(np.arange(SIZE) - self.skier[:, None])).clip(0)
        screen[:, SKIER_ROW] = nearness[..., None] * PLAYER
        screen[self.every, self.row, self.gate + FLAGS] = DANGER
