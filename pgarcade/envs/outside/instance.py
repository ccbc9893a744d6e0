"""One instance of an outside environment, with its habits kept from the others."""

import contextlib
import math
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from unittest import mock

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.random import mtrand

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside.registry import is_minigrid
from pgarcade.text import label

OLD_API = "That is the old gym API: Gymnasium's migration guide shows the few lines to change."
TILE = 4  # pixels to a cell of MiniGrid
Doing = Callable[..., None]  # `Guard.doing`


class GlobalRandomState:
    """Inside it, `random` and `np.random` draw from one instance's own streams."""

    def __init__(self, seed: int) -> None:
        # Not the stream that the same seed gives the instance's own generator.
        self._numpy = np.random.MT19937([seed, 1])
        self._python = random.Random(seed).getstate()

    def __enter__(self) -> None:
        mtrand.set_bit_generator(self._numpy)
        random.setstate(self._python)

    def __exit__(self, *_: object) -> None:
        self._python = random.getstate()


@contextlib.contextmanager
def keeping_global_random_state() -> Iterator[None]:
    """The program that called us gets its own streams back."""
    numpy, python = mtrand.get_bit_generator(), random.getstate()
    try:
        yield
    finally:
        mtrand.set_bit_generator(numpy)
        random.setstate(python)


def sees_tiles(spec: EnvSpec, settings: EnvSettings) -> bool:
    return is_minigrid(spec) and settings.observe != "state"


def construct(spec: EnvSpec, env_args: Mapping[str, Any], renders: bool) -> gymnasium.Env:
    arguments: dict[str, Any] = {"disable_env_checker": True, **env_args}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not in the possible render_modes")
        try:
            mode: dict[str, Any] = {"render_mode": "rgb_array"} if renders else {}
            return gymnasium.make(spec, **arguments, **mode)
        except (TypeError, gymnasium.error.Error) as error:
            if not renders or "render_mode" not in str(error):
                raise
            return gymnasium.make(spec, **arguments)  # it draws in one way only


def watchable_fps(env: gymnasium.Env) -> float:
    fps = env.metadata.get("render_fps")
    return min(max(float(fps), 2), 50) if isinstance(fps, int | float) and fps > 0 else 15


def make(spec: EnvSpec, settings: EnvSettings, renders: bool, doing: Doing) -> gymnasium.Env:
    doing("its constructor", patience=4)
    with GlobalRandomState(0):
        env = construct(spec, settings.env_args, renders)
    if sees_tiles(spec, settings):
        from minigrid.wrappers import RGBImgPartialObsWrapper

        env = RGBImgPartialObsWrapper(env, tile_size=TILE)
    return env


def with_tiles(observation: dict[str, Any]) -> dict[str, Any]:
    """MiniGrid's own observation, drawn as that wrapper draws it."""
    from minigrid.core.grid import Grid

    grid, visible = Grid.decode(observation["image"])
    agent, facing_up = (grid.width // 2, grid.height - 1), 3
    return {**observation, "image": grid.render(TILE, agent, facing_up, visible)}


def reset(env: gymnasium.Env, seed: int | None) -> tuple[Any, dict[str, Any]]:
    try:
        result = env.reset(seed=seed)
    except TypeError as error:
        if "unexpected keyword argument" in str(error):
            raise TypeError(f"reset() must take seed and options. {OLD_API}") from None
        raise
    if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
        raise TypeError(f"reset() must return (observation, info). {OLD_API}")
    return result


def step(env: gymnasium.Env, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    own_copy = action.copy() if isinstance(action, np.ndarray) else action
    try:
        observation, reward, terminated, truncated, info = env.step(own_copy)
    except ValueError as error:
        if "expected 5, got 4" in str(error):
            raise ValueError(f"step() must return five values, not four. {OLD_API}") from None
        raise
    return observation, _finite_reward(reward), bool(terminated), bool(truncated), info


def _finite_reward(reward: Any) -> float:
    if isinstance(reward, float) and math.isfinite(reward):
        return reward
    array = np.asarray(reward)
    if array.size != 1 or array.dtype.kind not in "biuf" or not math.isfinite(array.item()):
        raise ValueError(f"the reward is {label(repr(reward))}, not one finite number")
    return float(array.item())


def close(env: gymnasium.Env) -> None:
    """Many quit pygame as they close, which would end it for every other instance too."""
    with contextlib.ExitStack() as spared:
        for name in sys.modules.keys() & {"pygame", "pygame.display", "pygame.font"}:
            spared.enter_context(mock.patch.object(sys.modules[name], "quit"))
        env.close()


def normalisers(env: gymnasium.Env) -> list[Any]:
    """The wrappers that go on changing their statistics, as NormalizeObservation does."""
    found = []
    while isinstance(env, gymnasium.Wrapper):
        found += [env] if getattr(env, "update_running_mean", False) else []
        env = env.env
    return found
