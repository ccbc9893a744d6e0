"""An outside environment's actions: the values that it takes, and their names."""

import itertools
import math
from enum import EnumMeta
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.errors import UsageError
from pgarcade.text import label

MAX_ACTIONS = 1024
KNOWN_NAMES = {
    "CartPole": ("left", "right"),
    "Acrobot": ("torque −1", "none", "torque +1"),
    "MountainCar": ("left", "coast", "right"),
    "FrozenLake": ("left", "down", "right", "up"),
    "CliffWalking": ("up", "right", "down", "left"),
    "Taxi": ("south", "north", "east", "west", "pick up", "drop off"),
    "Blackjack": ("stick", "hit"),
    "LunarLander": ("none", "left", "main", "right"),
}


def action_values(name: str, space: spaces.Space) -> tuple[Any, ...]:
    """Every action. Several discrete choices at once become one choice among combinations."""
    if isinstance(space, spaces.Discrete):
        ranges = [range(int(space.start), int(space.start) + int(space.n))]
    elif isinstance(space, spaces.MultiDiscrete):
        pairs = zip(space.start.flat, space.nvec.flat, strict=True)
        ranges = [range(int(start), int(start) + int(n)) for start, n in pairs]
    elif isinstance(space, spaces.MultiBinary):
        ranges = [range(2)] * math.prod(space.shape)
    else:
        kind = "continuous" if isinstance(space, spaces.Box) else type(space).__name__
        raise UsageError(
            f"{name} has {kind} actions, {label(space)}. A softmax policy needs discrete ones: "
            "Discrete, MultiDiscrete or MultiBinary."
        )
    if math.prod(map(len, ranges)) > MAX_ACTIONS:
        raise UsageError(f"{name} has more actions than the limit of {MAX_ACTIONS:,}.")
    if isinstance(space, spaces.Discrete):
        return tuple(ranges[0])
    return tuple(itertools.product(*ranges))


def as_action(value: Any, space: spaces.Space) -> Any:
    if isinstance(space, spaces.Discrete):
        return value
    return np.array(value, dtype=space.dtype).reshape(space.shape or ())


def action_names(env: gymnasium.Env, values: tuple[Any, ...]) -> tuple[str, ...]:
    inner: Any = env.unwrapped
    names: Any = KNOWN_NAMES.get(env.spec.name if env.spec else "", ())
    if hasattr(inner, "get_action_meanings"):
        names = list(inner.get_action_meanings())
    elif isinstance(getattr(inner, "actions", None), EnumMeta):
        names = [action.name for action in inner.actions]
    if len(names) != len(values):
        names = values
    return tuple(label(name, 24) or str(value) for name, value in zip(names, values, strict=True))
