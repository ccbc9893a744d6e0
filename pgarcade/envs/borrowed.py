"""One environment, played as its owner would play it: no preprocessing, and its own seeds."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs import instance, opengl, pixels
from pgarcade.envs.actions import describe_actions
from pgarcade.envs.games import builtin
from pgarcade.envs.registry import find_spec
from pgarcade.errors import UsageError
from pgarcade.settings.env_info import EnvInfo
from pgarcade.settings.rules import code
from pgarcade.text import label


class Unbatched(gymnasium.Env):
    """A Stable-Baselines3 VecEnv of one copy, which is where its frame stacks and scaling live."""

    def __init__(self, vector: Any) -> None:
        if vector.num_envs != 1:
            raise UsageError(f"record plays one copy, and this VecEnv has {vector.num_envs}.")
        self._vector, self.render_mode = vector, vector.render_mode
        self.observation_space, self.action_space = vector.observation_space, vector.action_space
        (self.spec,) = vector.get_attr("spec")
        if vector.has_attr("mujoco_renderer"):
            self.mujoco_renderer = None  # so that OpenGL is tried first

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._vector.seed(seed)
        return _first(self._vector.reset()), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observations, (reward,), (ended,), (info,) = self._vector.step(np.array([action]))
        cut = ended and info.get("TimeLimit.truncated", False)
        observation = info["terminal_observation"] if ended else _first(observations)
        return observation, reward, ended and not cut, cut, info

    def render(self) -> Any:
        return self._vector.get_images()[0]


def _first(batch: Any) -> Any:
    return {key: part[0] for key, part in batch.items()} if isinstance(batch, dict) else batch[0]


@contextlib.contextmanager
def borrowed(env: Any, env_args: dict[str, Any]) -> Iterator[gymnasium.Env]:
    """One that is handed over is left open. One that is named is made, and closed."""
    if isinstance(env, gymnasium.Env) or hasattr(env, "step_wait"):
        if env_args:
            raise UsageError("This environment is already made. Leave out env_args.")
        yield env if isinstance(env, gymnasium.Env) else Unbatched(env)
        return
    name = code("env", env)
    spec = find_spec(game.info.gymnasium_id if (game := builtin(name)) else name)
    made = instance.construct(spec, env_args, renders=True)
    try:
        yield made
    finally:
        instance.close(made)


def describe(env: gymnasium.Env) -> EnvInfo:
    name = label(env.spec.id if env.spec else type(env.unwrapped).__name__, 40)
    shape, fps = env.observation_space.shape or (1,), instance.watchable_fps(env)
    about: dict[str, Any] = describe_actions(name, env) | {"no_picture": _no_picture(env)}
    return EnvInfo(name, name, "state", shape=shape, fps=fps, **about)


def _no_picture(env: gymnasium.Env) -> str:
    return opengl.NO_OPENGL * (opengl.is_needed_by(env) and not opengl.works())


def picture(env: gymnasium.Env, observation: Any) -> np.ndarray:
    """Its own if it can draw one, or else the observation."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        if env.render_mode == "rgb_array" and not _no_picture(env):
            return pixels.for_watching(env.render())
    if pixels.is_picture(env.observation_space):
        return pixels.for_watching(observation)
    numbers = np.zeros(1)
    with contextlib.suppress(NotImplementedError, ValueError, TypeError):
        numbers = np.asarray(gymnasium.spaces.flatten(env.observation_space, observation), float)
    return pixels.state_picture(numbers[None])[0]
