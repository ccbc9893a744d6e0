"""Making, stepping and closing one instance of an outside environment, with its answers checked."""

import contextlib
import math
import sys
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple
from unittest import mock

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside.guard import STARTING_PATIENCE, Doing
from pgarcade.envs.outside.minigrid_tiles import sees_tiles, showing_tiles
from pgarcade.envs.outside.parts import Action, Info, Observation, holds_numbers
from pgarcade.envs.outside.random_state import GlobalRandomState
from pgarcade.text import label

OLD_API = "That is the old gym API: Gymnasium's migration guide shows the few lines to change."
SLOWEST_FPS = 2
USUAL_FPS = 15
FASTEST_FPS = 50
PYGAME_MODULES = ("pygame", "pygame.display", "pygame.font")  # each has a quit()


class Step(NamedTuple):
    """What Gymnasium's `step` returns."""

    observation: Observation
    reward: float
    terminated: bool
    truncated: bool
    info: Info

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


def construct(spec: EnvSpec, env_args: Mapping[str, Any], renders: bool) -> gymnasium.Env:
    """The environment as its owner would make it."""
    arguments = {"disable_env_checker": True, **env_args}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not in the possible render_modes")
        if not renders:
            return gymnasium.make(spec, **arguments)
        try:
            return gymnasium.make(spec, **arguments, render_mode="rgb_array")
        except (TypeError, gymnasium.error.Error) as error:
            if "render_mode" not in str(error):
                raise
            return gymnasium.make(spec, **arguments)  # it draws in one way only


def make(spec: EnvSpec, settings: EnvSettings, renders: bool, doing: Doing) -> gymnasium.Env:
    """The environment as training plays it."""
    doing("its constructor", STARTING_PATIENCE)
    with GlobalRandomState(0):
        env = construct(spec, settings.env_args, renders)
    if sees_tiles(spec, settings):
        return showing_tiles(env)
    return env


def watchable_fps(env: gymnasium.Env) -> float:
    fps = env.metadata.get("render_fps")
    if isinstance(fps, int | float) and fps > 0:
        return min(max(float(fps), SLOWEST_FPS), FASTEST_FPS)
    return USUAL_FPS


def reset(env: gymnasium.Env, seed: int | None) -> tuple[Observation, Info]:
    try:
        result = env.reset(seed=seed)
    except TypeError as error:
        if "unexpected keyword argument" in str(error):
            raise TypeError(f"reset() must take seed and options. {OLD_API}") from None
        raise
    is_pair = isinstance(result, tuple) and len(result) == 2
    if not is_pair or not isinstance(result[1], dict):
        raise TypeError(f"reset() must return (observation, info). {OLD_API}")
    return result


def step(env: gymnasium.Env, action: Action) -> Step:
    if isinstance(action, np.ndarray):
        action = action.copy()  # some environments change it in place
    try:
        observation, reward, terminated, truncated, info = env.step(action)
    except ValueError as error:
        if "expected 5, got 4" in str(error):
            raise ValueError(f"step() must return five values, not four. {OLD_API}") from None
        raise
    return Step(
        observation=observation,
        reward=_finite_reward(reward),
        terminated=bool(terminated),
        truncated=bool(truncated),
        info=info,
    )


def _finite_reward(reward: object) -> float:
    if isinstance(reward, float) and math.isfinite(reward):
        return reward
    array = np.asarray(reward)
    if array.size != 1 or not holds_numbers(array) or not math.isfinite(array.item()):
        raise ValueError(f"the reward is {label(repr(reward))}, not one finite number")
    return float(array.item())


def close(env: gymnasium.Env) -> None:
    """Many quit pygame as they close, which would end it for every other instance too."""
    with contextlib.ExitStack() as patches:
        for name in PYGAME_MODULES:
            if name in sys.modules:
                patches.enter_context(mock.patch.object(sys.modules[name], "quit"))
        env.close()
