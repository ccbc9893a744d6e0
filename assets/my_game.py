"""A game to start from: pgarcade watch my_game:Chase-v0"""

from typing import Any

import gymnasium
import numpy as np

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Chase(gymnasium.Env):
    """Walk the blue dot onto the gold one."""

    def __init__(self, size: int = 6) -> None:
        self.size = size
        self.observation_space = gymnasium.spaces.Box(0, 255, (size, size, 3), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))

    def get_action_meanings(self) -> list[str]:
        return list(MOVES)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        cells = self.np_random.choice(self.size**2, 2, replace=False)
        self.player, self.prize = np.column_stack(np.divmod(cells, self.size))
        return self.picture(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.player = (self.player + list(MOVES.values())[action]).clip(0, self.size - 1)
        arrived = bool((self.player == self.prize).all())
        return self.picture(), float(arrived), arrived, False, {}

    def picture(self) -> np.ndarray:
        screen = np.zeros((self.size, self.size, 3), np.uint8)
        screen[tuple(self.prize)] = (255, 190, 0)
        screen[tuple(self.player)] = (40, 170, 255)
        return screen


gymnasium.register("Chase-v0", Chase, max_episode_steps=15, reward_threshold=0.95)
