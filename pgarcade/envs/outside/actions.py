"""An outside environment's actions: the values that it takes, and their names."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.data.distributions.gaussian import Gaussian
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.outside.parts import Action
from pgarcade.errors import UsageError
from pgarcade.text import label

MAX_ACTIONS = 1024
MAX_NAME_LENGTH = 24
# Gymnasium's own environments do not name their actions.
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
        "back thigh",
        "back shin",
        "back foot",
        "front thigh",
        "front shin",
        "front foot",
    ),
}


# A discrete action as plain data: one whole number, or one for each of several choices.
ActionValue = int | tuple[int, ...]


@dataclass(frozen=True)
class Actions:
    """What can be done in an environment."""

    names: tuple[str, ...]  # of the actions or, if they are continuous, of the dimensions
    values: tuple[ActionValue, ...] = ()  # if they are discrete
    bounds: tuple[tuple[float, float], ...] = ()  # if they are continuous


def is_continuous(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)


def describe_actions(name: str, env: gymnasium.Env) -> Actions:
    space = env.action_space
    if isinstance(space, spaces.Box) and is_continuous(space):
        bounds = _bounds(name, space)
        numbered = tuple(f"a{index}" for index in range(len(bounds)))
        return Actions(names=action_names(env, numbered, KNOWN_DIMENSIONS), bounds=bounds)
    values = action_values(name, space)
    return Actions(names=action_names(env, values), values=values)


def _bounds(name: str, space: spaces.Box) -> tuple[tuple[float, float], ...]:
    lows = space.low.ravel().tolist()
    highs = space.high.ravel().tolist()
    if not 1 <= len(lows) <= MAX_ACTIONS:
        raise UsageError(f"{name}'s action must have from 1 to {MAX_ACTIONS:,} dimensions.")
    if lows == highs:
        raise UsageError(f"{name}'s action cannot move: low equals high in every dimension.")
    return tuple(zip(lows, highs, strict=True))


def translator(info: EnvInfo, space: spaces.Space) -> Callable[[np.ndarray], Action]:
    """From a batch of the policy's choices to what the environment takes for each."""
    distribution = info.distribution
    if isinstance(distribution, Gaussian):
        shape = space.shape or ()

        def clip(samples: np.ndarray) -> np.ndarray:
            return distribution.clipped(samples).astype(space.dtype).reshape(-1, *shape)

        return clip

    actions = [as_action(value, space) for value in info.action_values]

    def look_up(indices: np.ndarray) -> list[Action]:
        return [actions[index] for index in indices.tolist()]

    return look_up


def action_values(name: str, space: spaces.Space) -> tuple[ActionValue, ...]:
    """Every action. Several discrete choices at once become one choice among combinations."""
    choices = _choices(name, space)
    total = math.prod(each.stop - each.start for each in choices)  # len() overflows on vast ones
    if total > MAX_ACTIONS:
        amount = f"{total:,}" if total < 10**15 else "over 10¹⁵"
        raise UsageError(
            f"{name} has {amount} actions in all, past the limit of {MAX_ACTIONS:,}. Wrap it in a "
            "gymnasium.ActionWrapper that offers fewer choices, or that takes a Box of floats and "
            "rounds them."
        )
    if isinstance(space, spaces.Discrete):
        return tuple(choices[0])
    return tuple(itertools.product(*choices))


def _choices(name: str, space: spaces.Space) -> list[range]:
    """The options for each choice that one action makes."""
    if isinstance(space, spaces.Discrete):
        return [range(int(space.start), int(space.start) + int(space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        pairs = zip(space.start.flat, space.nvec.flat, strict=True)
        return [range(int(start), int(start) + int(count)) for start, count in pairs]
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Box) and not is_continuous(space):
        pairs = zip(space.low.flat, space.high.flat, strict=True)
        return [range(int(low), int(high) + 1) for low, high in pairs]
    kind = "continuous" if is_continuous(space) else type(space).__name__
    raise UsageError(
        f"{name} has {kind} actions, {label(space)}. A softmax needs Discrete, MultiDiscrete "
        "or MultiBinary ones, and a Gaussian needs a Box."
    )


def as_action(value: ActionValue, space: spaces.Space) -> Action:
    if isinstance(space, spaces.Discrete):
        return value
    return np.array(value, dtype=space.dtype).reshape(space.shape or ())


def action_names(
    env: gymnasium.Env, values: Sequence[object], known: Mapping[str, tuple[str, ...]] = KNOWN_NAMES
) -> tuple[str, ...]:
    """A name for each value. Where the environment has none, it is the value itself."""
    stated = _stated_names(env, known)
    if len(stated) != len(values):
        stated = values
    pairs = zip(stated, values, strict=True)
    return tuple(label(name, MAX_NAME_LENGTH) or str(value) for name, value in pairs)


def _stated_names(env: gymnasium.Env, known: Mapping[str, tuple[str, ...]]) -> Sequence[object]:
    inner = env.unwrapped
    if hasattr(inner, "get_action_meanings"):  # as Atari has
        return list(inner.get_action_meanings())
    enumerated = getattr(inner, "actions", None)
    if isinstance(enumerated, type) and issubclass(enumerated, Enum):  # as MiniGrid has
        return [action.name for action in enumerated]
    if env.spec:
        return known.get(env.spec.name, ())
    return ()
