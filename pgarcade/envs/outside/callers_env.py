"""One environment, played as its owner would play it: no preprocessing, and its own seeds."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import code
from pgarcade.envs.games import builtin
from pgarcade.envs.outside import instance, masks, opengl, pixels
from pgarcade.envs.outside.actions import describe_actions
from pgarcade.envs.outside.registry import find_spec
from pgarcade.envs.outside.video_driver import skip_absent_wayland
from pgarcade.errors import UsageError
from pgarcade.text import label

TRUE_REWARD = "pgarcade_true_reward"  # in a step's info, where its reward has been scaled


class Unbatched(gymnasium.Env):
    """A Stable-Baselines3 VecEnv of one copy, which is where its frame stacks and scaling live."""

    def __init__(self, vector: Any) -> None:
        if vector.num_envs != 1:
            raise UsageError(f"record plays one copy, and this VecEnv has {vector.num_envs}.")
        self._vector, self.render_mode = vector, vector.render_mode
        self.observation_space, self.action_space = vector.observation_space, vector.action_space
        (self.spec,) = vector.get_attr("spec")
        self.name = type(vector.get_attr("unwrapped")[0]).__name__
        if vector.has_attr("mujoco_renderer"):
            self.mujoco_renderer = None  # so that OpenGL is tried first

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._vector.seed(seed)
        observation = _first(self._vector.reset())
        return observation, self._with_mask(self._vector.unwrapped.reset_infos[0])

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observations, (reward,), (ended,), (info,) = self._vector.step(np.array([action]))
        cut = ended and info.get("TimeLimit.truncated", False)
        observation = info["terminal_observation"] if ended else _first(observations)
        if normaliser := _vec_normalize(self._vector):
            info = info | {TRUE_REWARD: normaliser.get_original_reward()[0]}
        return observation, reward, ended and not cut, cut, self._with_mask(info)

    def _with_mask(self, info: dict[str, Any]) -> dict[str, Any]:
        if not self._vector.has_attr(masks.METHOD):
            return info
        return info | {masks.KEY: self._vector.env_method(masks.METHOD)[0]}

    def render(self) -> Any:
        return self._vector.get_images()[0]


def _first(batch: Any) -> Any:
    return {key: part[0] for key, part in batch.items()} if isinstance(batch, dict) else batch[0]


def _vec_normalize(vector: Any) -> Any:
    """The VecNormalize among a VecEnv's wrappers, if there is one."""
    while vector is not None and "ret_rms" not in vars(vector):
        vector = vars(vector).get("venv")
    return vector


class NormalizedAsInTraining(gymnasium.Wrapper):
    """A bare environment, seen through the VecNormalize that a model was trained behind."""

    def __init__(self, env: gymnasium.Env, normaliser: Any) -> None:
        super().__init__(env)
        self._normaliser = normaliser
        self._mask_entry = masks.find_entry(env.observation_space)  # read before it is scaled

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation, info = instance.reset(self.env, seed)
        info = masks.with_observed(info, observation, self._mask_entry)
        return self._normalised(observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = instance.step(self.env, action)
        paid = float(self._normaliser.normalize_reward(np.array(reward)))
        info = masks.with_observed(info, observation, self._mask_entry) | {TRUE_REWARD: reward}
        return self._normalised(observation), paid, terminated, truncated, info

    def _normalised(self, observation: Any) -> Any:
        try:
            return self._normaliser.normalize_obs(observation)
        except (ValueError, KeyError) as error:
            raise UsageError(
                "This model's VecNormalize is for other observations. Give record the VecEnv with "
                "the wrappers that it was trained behind."
            ) from error


@contextlib.contextmanager
def _held_still(normalisers: list[Any]) -> Iterator[None]:
    """Their statistics do not move while we play, and the owner gets them back as they were."""
    before = [vars(each).copy() for each in normalisers]
    for each in normalisers:
        running = {"returns", "discounted_reward"} & vars(each).keys()  # changed in place
        vars(each).update({name: np.copy(vars(each)[name]) for name in running})
        setattr(each, "training" if "training" in vars(each) else "update_running_mean", False)
    try:
        yield
    finally:
        for each, attributes in zip(normalisers, before, strict=True):
            vars(each).update(attributes)


@contextlib.contextmanager
def borrowed(env: Any, env_args: dict[str, Any], agent: Any) -> Iterator[gymnasium.Env]:
    """The environment as the agent knows it, with any scaling that it was trained behind."""
    skip_absent_wayland()
    with _opened(env, env_args) as game:
        given = _vec_normalize(env) if isinstance(game, Unbatched) else None
        own = agent.get_vec_normalize_env() if hasattr(agent, "get_vec_normalize_env") else None
        with _held_still([given] if given else instance.normalisers(game)):
            yield NormalizedAsInTraining(game, own) if own and not given else game


@contextlib.contextmanager
def _opened(env: Any, env_args: dict[str, Any]) -> Iterator[gymnasium.Env]:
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
    inner = env.unwrapped
    unregistered = inner.name if isinstance(inner, Unbatched) else type(inner).__name__
    name = label(env.spec.id if env.spec else unregistered, 40)
    shape, fps = env.observation_space.shape or (1,), instance.watchable_fps(env)
    about: dict[str, Any] = describe_actions(name, env) | {"no_picture": _no_picture(env)}
    return EnvInfo(name, name, "state", shape=shape, fps=fps, **about)


def _no_picture(env: gymnasium.Env) -> str:
    return opengl.NO_OPENGL if opengl.is_needed_by(env) and not opengl.works() else ""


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
