"""One environment, played as its owner would play it: no preprocessing, and its own seeds."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping

import gymnasium
import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import code
from pgarcade.envs.games import builtin
from pgarcade.envs.outside import instance, normalisers, opengl, pixels, stable_baselines
from pgarcade.envs.outside.actions import describe_actions
from pgarcade.envs.outside.parts import Observation
from pgarcade.envs.outside.registry import find_spec
from pgarcade.envs.outside.stable_baselines import NormalizedAsInTraining, Unbatched
from pgarcade.envs.outside.video_driver import skip_absent_wayland
from pgarcade.errors import UsageError
from pgarcade.text import label

TRUE_REWARD = stable_baselines.TRUE_REWARD


@contextlib.contextmanager
def borrowed(env: object, env_args: Mapping[str, object], agent: object) -> Iterator[gymnasium.Env]:
    """The environment as the agent knows it, with any scaling that it was trained behind."""
    skip_absent_wayland()
    with _opened(env, env_args) as game:
        if isinstance(game, Unbatched) and game.normaliser:
            running = [game.normaliser]
        else:
            running = normalisers.find(game)
            agents_normaliser = stable_baselines.trained_behind(agent)
            if agents_normaliser:
                game = NormalizedAsInTraining(game, agents_normaliser)
        with normalisers.held_still(running):
            yield game


@contextlib.contextmanager
def _opened(env: object, env_args: Mapping[str, object]) -> Iterator[gymnasium.Env]:
    """One that is handed over is left open. One that is named is made, and closed."""
    is_made = isinstance(env, gymnasium.Env) or stable_baselines.is_vec_env(env)
    if is_made and env_args:
        raise UsageError("This environment is already made. Leave out env_args.")
    if isinstance(env, gymnasium.Env):
        yield env
    elif is_made:
        yield Unbatched(env)
    else:
        made = _make(code("env", env), env_args)
        try:
            yield made
        finally:
            instance.close(made)


def _make(name: str, env_args: Mapping[str, object]) -> gymnasium.Env:
    game = builtin(name)
    if game:
        name = game.info.gymnasium_id
    return instance.construct(find_spec(name), env_args, renders=True)


def describe(env: gymnasium.Env) -> EnvInfo:
    name = label(_name(env), 40)
    actions = describe_actions(name, env)
    return EnvInfo(
        name=name,
        title=name,
        family="state",
        actions=actions.names,
        action_values=actions.values,
        bounds=actions.bounds,
        shape=env.observation_space.shape or (1,),
        fps=instance.watchable_fps(env),
        no_picture=_why_no_picture(env),
    )


def _name(env: gymnasium.Env) -> str:
    if env.spec:
        return env.spec.id
    if isinstance(env.unwrapped, Unbatched):
        return env.unwrapped.name
    return type(env.unwrapped).__name__


def _why_no_picture(env: gymnasium.Env) -> str:
    if opengl.is_needed_by(env) and not opengl.works():
        return opengl.NO_OPENGL
    return ""


def picture(env: gymnasium.Env, observation: Observation) -> np.ndarray:
    """Its own if it can draw one, or else the observation."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        if env.render_mode == "rgb_array" and not _why_no_picture(env):
            return pixels.for_watching(env.render())
    if pixels.is_picture(env.observation_space):
        return pixels.for_watching(observation)
    try:
        flat = gymnasium.spaces.flatten(env.observation_space, observation)
        numbers = np.asarray(flat, float)
    except (NotImplementedError, ValueError, TypeError):  # it is no fixed set of numbers
        numbers = np.zeros(1)
    return pixels.state_picture(numbers[None])[0]
