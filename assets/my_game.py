"""A game to start from: pgarcade watch my_game:Chase-v0"""

from typing import Any

import gymnasium
import numpy as np

ACTIONS = ["up", "down", "left", "right"]
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])  # each action's change of (row, column)
BLUE = (40, 170, 255)
GOLD = (255, 190, 0)


class Chase(gymnasium.Env):
    """Walk the blue dot onto the gold one."""

    def __init__(self, size: int = 6) -> None:
        self.size = size
        self.observation_space = gymnasium.spaces.Box(0, 255, (size, size, 3), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))

    def get_action_meanings(self) -> list[str]:
        return ACTIONS

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        cells = self.np_random.choice(self.size**2, size=2, replace=False)
        self.player = np.array(divmod(cells[0], self.size))  # its row and column
        self.prize = np.array(divmod(cells[1], self.size))
        return self.picture(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.player = np.clip(self.player + MOVES[action], 0, self.size - 1)
        terminated = np.array_equal(self.player, self.prize)
        reward = 1.0 if terminated else 0.0
        truncated = False  # max_episode_steps, below, adds the time limit
        return self.picture(), reward, terminated, truncated, {}

    def picture(self) -> np.ndarray:
        screen = np.zeros((self.size, self.size, 3), np.uint8)
        screen[tuple(self.prize)] = GOLD
        screen[tuple(self.player)] = BLUE
        return screen


gymnasium.register("Chase-v0", Chase, max_episode_steps=15, reward_threshold=0.95)
