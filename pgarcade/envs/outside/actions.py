"""An outside environment's actions: the values that it takes, and their names."""

import itertools
import math
from collections.abc import Callable, Mapping
from enum import EnumMeta
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.data.distributions.gaussian import Gaussian
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.text import label

MAX_ACTIONS = 1024
KNOWN_NAMES: dict[str, tuple[str, ...]] = {
    "CartPole": ("left", "right"),
    "Acrobot": ("torque −1", "none", "torque +1"),
    "MountainCar": ("left", "coast", "right"),
    "FrozenLake": ("left", "down", "right", "up"),
    "CliffWalking": ("up", "right", "down", "left"),
    "Taxi": ("south", "north", "east", "west", "pick up", "drop off"),
    "Blackjack": ("stick", "hit"),
    "LunarLander": ("none", "left", "main", "right"),
}
KNOWN_DIMENSIONS = {
    "Pendulum": ("torque",),
    "MountainCarContinuous": ("push",),
    "InvertedPendulum": ("push",),
    "InvertedDoublePendulum": ("push",),
    "LunarLander": ("main", "side"),
    "LunarLanderContinuous": ("main", "side"),
    "BipedalWalker": ("hip 1", "knee 1", "hip 2", "knee 2"),
    "CarRacing": ("steer", "gas", "brake"),
    "Hopper": ("thigh", "leg", "foot"),
    "HalfCheetah": (
        "back thigh", "back shin", "back foot", "front thigh", "front shin", "front foot",
    ),
}  # fmt: skip


def is_continuous(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)


def describe_actions(name: str, env: gymnasium.Env) -> dict[str, Any]:
    """The fields of EnvInfo that say what can be done."""
    space: Any = env.action_space
    if not is_continuous(space):
        values = action_values(name, space)
        return {"actions": action_names(env, values), "action_values": values}
    if not 1 <= space.low.size <= MAX_ACTIONS:
        raise UsageError(f"{name}'s action must have from 1 to {MAX_ACTIONS:,} dimensions.")
    if (space.low == space.high).all():
        raise UsageError(f"{name}'s action cannot move: low equals high in every dimension.")
    numbered = tuple(f"a{index}" for index in range(space.low.size))
    names = action_names(env, numbered, KNOWN_DIMENSIONS)
    bounds = tuple(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True))
    return {"actions": names, "action_values": (), "bounds": bounds}


def translator(info: EnvInfo, space: spaces.Space) -> Callable[[np.ndarray], Any]:
    """From a batch of the policy's choices to what the environment takes for each."""
    pi, shape = info.distribution, space.shape or ()
    if isinstance(pi, Gaussian):
        return lambda choices: pi.clipped(choices).astype(space.dtype).reshape(-1, *shape)
    actions = [as_action(value, space) for value in info.action_values]
    return lambda choices: [actions[index] for index in choices.tolist()]


def action_values(name: str, space: spaces.Space) -> tuple[Any, ...]:
    """Every action. Several discrete choices at once become one choice among combinations."""
    if isinstance(space, spaces.Discrete):
        ranges = [range(int(space.start), int(space.start) + int(space.n))]
    elif isinstance(space, spaces.MultiDiscrete):
        pairs = zip(space.start.flat, space.nvec.flat, strict=True)
        ranges = [range(int(start), int(start) + int(n)) for start, n in pairs]
    elif isinstance(space, spaces.MultiBinary):
        ranges = [range(2)] * math.prod(space.shape)
    elif isinstance(space, spaces.Box) and not is_continuous(space):
        pairs = zip(space.low.flat, space.high.flat, strict=True)
        ranges = [range(int(low), int(high) + 1) for low, high in pairs]
    else:
        kind = "continuous" if isinstance(space, spaces.Box) else type(space).__name__
        raise UsageError(
            f"{name} has {kind} actions, {label(space)}. A softmax needs Discrete, MultiDiscrete "
            "or MultiBinary ones, and a Gaussian needs a Box."
        )
    if (total := math.prod(each.stop - each.start for each in ranges)) > MAX_ACTIONS:
        amount = f"{total:,}" if total < 10**15 else "over 10¹⁵"
        raise UsageError(
            f"{name} has {amount} actions in all, past the limit of {MAX_ACTIONS:,}. Wrap it in a "
            "gymnasium.ActionWrapper that offers fewer choices, or that takes a Box of floats and "
            "rounds them."
        )
    if isinstance(space, spaces.Discrete):
        return tuple(ranges[0])
    return tuple(itertools.product(*ranges))


def as_action(value: Any, space: spaces.Space) -> Any:
    if isinstance(space, spaces.Discrete):
        return value
    return np.array(value, dtype=space.dtype).reshape(space.shape or ())


def action_names(
    env: gymnasium.Env, values: tuple[Any, ...], known: Mapping[str, tuple[str, ...]] = KNOWN_NAMES
) -> tuple[str, ...]:
    inner: Any = env.unwrapped
    names: Any = known.get(env.spec.name if env.spec else "", ())
    if hasattr(inner, "get_action_meanings"):
        names = list(inner.get_action_meanings())
    elif isinstance(getattr(inner, "actions", None), EnumMeta):
        names = [action.name for action in inner.actions]
    if len(names) != len(values):
        names = values
    return tuple(label(name, 24) or str(value) for name, value in zip(names, values, strict=True))
