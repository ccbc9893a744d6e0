"""Tiny environments, each of which exposes one kind of fault."""

import os
import sys
import threading

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.envs.outside import opengl

NASTY = "[/bold]\x1b[31m=1"
PICTURE = np.random.default_rng(0).integers(0, 256, (12, 10, 3), dtype=np.uint8)


class Toy(gymnasium.Env):
    """Episodes of a fixed length that pay 1 a step."""

    observation_space = spaces.Box(-100, 100, (1,), np.float32)
    action_space = spaces.Discrete(2)

    def __init__(self, length=3, pay=1.0, render_mode=None):
        self.length, self.pay, self.render_mode, self.episodes = length, pay, render_mode, 0

    def observe(self):
        return np.array([min(self.t, 100)], np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t, self.episodes = 0, self.episodes + 1
        return self.observe(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.t += 1
        return self.observe(), self.pay, self.t == self.length, False, {}


class Uneven(Toy):
    """Neighbouring copies have episodes of 2 and 3 steps."""

    def reset(self, *, seed=None, options=None):
        self.length = self.length if seed is None else 2 + seed % 2
        return super().reset(seed=seed)


class Fork(Toy):
    """The first action chooses one step paying 1, or four steps paying 2 in all."""

    def step(self, action):
        if self.t == 0:
            self.length, self.pay = ((1, 1.0), (4, 0.5))[action]
        return super().step(action)


class Timed(Toy):
    def step(self, action):
        observation, reward, ended, _, info = super().step(action)
        return observation, reward, False, ended, info


class Blinking(Toy):
    """A white episode, then a black one."""

    observation_space = spaces.Box(0, 255, (8, 8, 3), np.uint8)

    def observe(self):
        return np.full((8, 8, 3), 255 * (self.episodes % 2), np.uint8)


def _box(array, high):
    return spaces.Box(0, high, array.shape, array.dtype), array


_BYTES = _box(PICTURE, 255)
OBSERVATIONS = {
    "bytes": _BYTES,
    "channels-first": _box(PICTURE.transpose(2, 0, 1), 255),
    "floats": _box((PICTURE / 255).astype(np.float32), 1),
    "float-bytes": _box(PICTURE.astype(np.float64), 255),
    "signed": (spaces.Box(-1, 1, PICTURE.shape), (PICTURE / 127.5 - 1).astype(np.float32)),
    "unbounded": (spaces.Box(-np.inf, np.inf, PICTURE.shape), (PICTURE / 255).astype(np.float32)),
    "rgba": _box(np.dstack([PICTURE, np.full((12, 10), 255, np.uint8)]), 255),
    "sentence": (
        spaces.Dict(image=_BYTES[0], mission=spaces.Text(20)),
        {"image": PICTURE, "mission": "go"},
    ),
    "nested": (
        spaces.Tuple([spaces.Discrete(3), spaces.Dict(eye=_BYTES[0])]),
        (1, {"eye": PICTURE}),
    ),
    "two": (spaces.Dict(left=_BYTES[0], right=_BYTES[0]), {"left": PICTURE, "right": PICTURE}),
    "grey": _box(np.ones((15, 15, 1), np.uint8), 255),
    "flat": _box(np.ones((40, 40), np.uint8), 255),
    "tiny": _box(np.ones((2, 2, 3), np.uint8), 255),
    "large": _box(np.ones((400, 600, 3), np.uint8), 255),
    "binary": (spaces.MultiBinary((10, 10, 6)), np.ones((10, 10, 6), np.int8)),
    "scalar": (spaces.Box(0, 1, ()), np.float32(0.5)),
    "discrete": (spaces.Discrete(4, start=-2), -1),
    "mixed": (
        spaces.Tuple([spaces.Discrete(3), spaces.MultiDiscrete([2, 3]), spaces.Box(0, 1, (2,))]),
        (2, np.array([1, 2]), np.zeros(2, np.float32)),
    ),
    "text": (spaces.Text(5), "hello"),
}
ACTIONS = {
    "shifted": spaces.Discrete(3, start=-1),
    "single": spaces.Discrete(1),
    "several": spaces.MultiDiscrete([2, 3]),
    "buttons": spaces.MultiBinary(2),
    "continuous": spaces.Box(-1, 1, (1,)),
    "words": spaces.Text(5),
    "whole": spaces.Box(-1, 1, (1,), np.int64),
    "vast": spaces.Discrete(10**9),
}


class Shaped(Toy):
    def __init__(self, sees="bytes", acts=None):
        super().__init__()
        self.observation_space, self.observation = OBSERVATIONS[sees]
        self.action_space = ACTIONS.get(acts, self.action_space)

    def observe(self):
        return self.observation


class Drawn(Toy):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def render(self):
        return np.full((30, 40, 3), 50 * self.t, np.uint8)


class Faulty(Toy):
    """Goes wrong at step 1 of each copy's fifth episode."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def step(self, action):
        result = list(super().step(action))
        if (self.episodes, self.t) != (5, 2):
            return result
        match self.fault:
            case "raise":
                raise KeyError(NASTY)
            case "exit":
                sys.exit(3)
            case "crash":
                os.abort()
            case "vanish":
                os._exit(0)
            case "hang":
                threading.Event().wait()
            case "four":
                del result[3]
            case "reward":
                result[1] = float("nan")
            case "observation":
                result[0] = np.array([np.inf], np.float32)
            case "shape":
                result[0] = np.zeros(2, np.float32)
        return result


class Old(Toy):
    def reset(self):
        return np.zeros(1)


class Loud(Toy):
    def get_action_meanings(self):
        return [NASTY, '=cmd|"x",y']

    def step(self, action):
        print(NASTY)
        os.write(1, b"\x1b[2J{not json\xff\n")
        return super().step(action)


for each in (Toy, Uneven, Fork, Timed, Blinking, Shaped, Drawn, Faulty, Old, Loud):
    gymnasium.register(f"{each.__name__}-v0", each)


class Dial(gymnasium.Env):
    """Turn a dial to `best`, five times. It refuses any action outside its bounds."""

    observation_space = spaces.Box(0, 1, (1,))

    def __init__(self, low=-1.0, high=1.0, best=0.5, unit=1.0):
        self.action_space, self.best, self.unit = spaces.Box(low, high, (1, 2)), best, unit

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.t += 1
        miss = float(np.abs(action - self.best).mean()) / self.unit
        return np.float32([self.t / 5]), -miss, self.t == 5, False, {}


class Paid(gymnasium.Env):
    """Pays these rewards in turn, whatever is done."""

    observation_space = gymnasium.spaces.Box(0, 100, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, rewards=(8, -1, -2), timed_out=False):
        self.rewards, self.timed_out = rewards, timed_out

    def reset(self, *, seed=None, options=None):
        self.t = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.t += 1
        over, reward = self.t == len(self.rewards), float(self.rewards[self.t - 1])
        ends = (False, over) if self.timed_out else (over, False)
        return np.full(1, self.t, np.float32), reward, *ends, {}


class Aimed(gymnasium.Env):
    """Ten steps, each paying up to 1 for acting near 0.6 × a cue from −1 to 1."""

    observation_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, low=(-1.0,), high=(1.0,)):
        self.action_space = gymnasium.spaces.Box(np.float32(low), np.float32(high))

    def deal(self):
        self.cue = self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return self.cue

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        return self.deal(), {}

    def step(self, action):
        self.t += 1
        reward = max(0.0, 1 - 2 * abs(float(action[0]) - 0.6 * float(self.cue[0])))
        return self.deal(), reward, self.t == 10, False, {}


class MainThreadPainter(Toy):
    """Draws as MuJoCo does on a Mac: not at all, off the main thread."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    mujoco_renderer = None

    def __init__(self, render_mode=None):
        super().__init__(render_mode=render_mode)
        opengl.works = lambda: True  # in a child process too

    def render(self):
        return PICTURE * (threading.current_thread() is threading.main_thread())


class Dials(Toy):
    """Two dials, on each of which only the last setting is legal."""

    def __init__(self, sizes=(3, 4)):
        super().__init__()
        self.action_space = spaces.MultiDiscrete(sizes)

    def action_masks(self):
        return np.concatenate([np.arange(size) == size - 1 for size in self.action_space.nvec])

    def step(self, action):
        assert (action == self.action_space.nvec - 1).all()
        return super().step(action)
