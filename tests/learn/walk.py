"""An environment whose observation follows from the step's number, so a trace tells all."""

import gymnasium
import numpy as np
from gymnasium import spaces

TIME_LIMIT = 4
GROUND = 10


def state(t):
    """One feature that spreads widely, and one that barely moves."""
    return np.array([10 * t, 0.1 * t], np.float32)


def picture(t, glow=200):
    """A green dot that walks down the diagonal."""
    pixels = np.full((8, 8, 3), GROUND, np.uint8)
    pixels[t, t, 1] += glow
    return pixels


class Walk(gymnasium.Env):
    """Action 2 ends the episode. Otherwise the time limit does."""

    action_space = spaces.Discrete(3)

    def __init__(self, glow=0, stoppable=True):
        self.glow, self.stoppable = glow, stoppable
        self.observation_space = (
            spaces.Box(0, 255, (8, 8, 3), np.uint8) if glow else spaces.Box(0, 99, (2,), np.float32)
        )

    def observe(self):
        return picture(self.t, self.glow) if self.glow else state(self.t)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        return self.observe(), {}

    def step(self, action):
        reward = 0.75 * action - 0.5 * self.t + 0.5
        self.t += 1
        stopped = bool(action == 2 and self.stoppable)
        return self.observe(), reward, stopped, self.t == TIME_LIMIT and not stopped, {}


gymnasium.register("Walk-v0", Walk)
WALK = "tests.learn.walk:Walk-v0"
