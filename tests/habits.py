"""One easy task, dressed in the habits of other people's environments. None is registered.

The observation shows which of four actions pays, for five steps: 5 at best, and 1.25 by chance.
"""

import random
import signal
import time
from pathlib import Path

import gymnasium
import numpy as np
import pygame
from gymnasium import spaces


def quadrant(cue, dark=0.0, bright=1.0):
    picture = np.full((12, 12, 3), dark, np.float32)
    picture[cue // 2 * 6 :, cue % 2 * 6 :][:4, :4] = bright
    return picture


class Cue(gymnasium.Env):
    observation_space = spaces.Box(0, 1, (4,))
    action_space = spaces.Discrete(4)

    def __init__(self, pay=1.0, length=5):
        self.pay, self.length = pay, length

    def deal(self):
        self.cue = int(self.np_random.integers(4))

    def observe(self):
        return np.eye(4, dtype=np.float32)[self.cue]

    def info(self):
        return {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        self.deal()
        return self.observe(), self.info()

    def step(self, action):
        reward, self.t = self.pay * (action == self.cue), self.t + 1
        self.deal()
        return self.observe(), reward, self.t == self.length, False, self.info()


class Picture(Cue):
    def __init__(self, pay=1.0, declared=1, dark=0, bright=1):
        super().__init__(pay)
        self.observation_space, self.shades = spaces.Box(0, declared, (12, 12, 3)), (dark, bright)

    def observe(self):
        return quadrant(self.cue, *self.shades)


class Uneven(Cue):
    observation_space = spaces.Box(-np.inf, np.inf, (8,))

    def observe(self):
        noise = self.np_random.normal(5000, 1000, 4)
        return np.concatenate([1e-7 * super().observe(), noise], dtype=np.float32)


class Table(Cue):
    def __init__(self, shape=(6, 7, 3), around=800, bound=10_000, adds=2):
        super().__init__()
        self.observation_space = spaces.Box(0, bound, tuple(shape))
        self.around, self.adds = around, adds

    def observe(self):
        table = self.np_random.normal(self.around, self.adds / 10, self.observation_space.shape)
        table.flat[self.cue] += self.adds
        return table.astype(np.float32)


class Both(Cue):
    """The vector says whether the picture is to be read backwards."""

    observation_space = spaces.Dict(eye=spaces.Box(0, 1, (12, 12, 3)), key=spaces.Box(0, 50, (1,)))

    def observe(self):
        flipped = self.np_random.integers(2)
        key = np.array([40 + flipped], np.float32)
        return {"eye": quadrant(3 - self.cue if flipped else self.cue), "key": key}


class Forbids(Cue):
    def deal(self):
        super().deal()
        self.illegal = (self.cue + self.np_random.integers(1, 4)) % 4

    def info(self):
        return {"action_mask": (np.arange(4) != self.illegal).astype(np.int8)}

    def step(self, action):
        assert action != self.illegal
        return super().step(action)


class ForbidsByMethod(Forbids, Picture):
    def info(self):
        return {}

    def action_masks(self):
        return [action != self.illegal for action in range(4)]


class ForbidsInObservation(Forbids):
    """As PettingZoo has it, by default. RLlib's mask is floats, beside `observations`."""

    def __init__(self, seen="observation", entry="action_mask", dtype="int8", nested=False):
        super().__init__()
        self.seen, self.entry, self.dtype, self.nested = seen, entry, dtype, nested
        parts = {seen: Cue.observation_space, entry: spaces.Box(0, 1, (4,), np.dtype(dtype))}
        self.observation_space = spaces.Dict({"player": spaces.Dict(parts)} if nested else parts)

    def info(self):
        return {}

    def observe(self):
        mask = (np.arange(4) != self.illegal) & (self.t < self.length)  # at the end, none is legal
        parts = {self.seen: super().observe(), self.entry: mask.astype(self.dtype)}
        return {"player": parts} if self.nested else parts


class FinesInObservation(ForbidsInObservation):
    """It lets an illegal action through, at a price."""

    def step(self, action):
        fine = 10 * (action == self.illegal)
        observation, reward, *rest = Cue.step(self, action)
        return observation, reward - fine, *rest


class Board(Cue):
    """One square is free, and the mask has the board's shape."""

    action_space = spaces.MultiDiscrete([3, 3])
    observation_space = spaces.Dict(
        observation=spaces.Box(0, 1, (12, 12, 3)), action_mask=spaces.MultiBinary((3, 3))
    )

    def observe(self):
        free = np.arange(9).reshape(3, 3) == self.cue
        return {"observation": quadrant(self.cue), "action_mask": free.astype(np.int8)}

    def step(self, action):
        assert 3 * action[0] + action[1] == self.cue
        return super().step(self.cue)


class Pairs(Cue):
    action_space = spaces.MultiDiscrete([2, 3])

    def action_masks(self):
        return [False, True, True, False, True]

    def step(self, action):
        return super().step(int(action[1]))


class Alone(Cue):
    is_open = False

    def __init__(self):
        super().__init__()
        assert not Alone.is_open
        Alone.is_open = True

    def close(self):
        Alone.is_open = False


class Locks(Cue):
    def __init__(self, lock):
        super().__init__()
        self.lock = Path(lock)
        self.lock.touch(exist_ok=False)

    def close(self):
        self.lock.unlink()


class Signals(Cue):
    def __init__(self):
        super().__init__()
        signal.signal(signal.SIGINT, signal.SIG_IGN)


class Lucky(Cue):
    def deal(self):
        self.cue = (random.randrange(4) + np.random.randint(4)) % 4


class Slow(Lucky):
    def step(self, action):
        time.sleep(0.002)  # being slow is its habit: nothing waits on this
        return super().step(action)


class Draws(Cue):
    def __init__(self, bright=255):
        super().__init__()
        self.bright = bright

    def render(self):
        return quadrant(self.cue, 0, self.bright).astype(np.uint8)


class Quits(Draws):
    def __init__(self):
        super().__init__()
        pygame.font.init()

    def render(self):
        pygame.font.Font(None, 8)
        return super().render()

    def close(self):
        pygame.quit()


class Still(Cue):
    def observe(self):
        return np.zeros(4, np.float32)


def normalised():
    return gymnasium.wrappers.NormalizeObservation(Offset())


class Offset(Cue):
    observation_space = spaces.Box(0, 1000, (4,))

    def observe(self):
        return super().observe() + np.float32([100, 300, 500, 700])
