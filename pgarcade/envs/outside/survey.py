"""A look at an outside environment before training. Throwaway instances answer every question."""

import contextlib
import math
import threading
import time
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers.utils import RunningMeanStd

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside import instance, masks, opengl
from pgarcade.envs.outside.actions import as_action, describe_actions, is_continuous
from pgarcade.envs.outside.instance import Doing, GlobalRandomState
from pgarcade.envs.outside.minigrid_goal import minigrid_goal
from pgarcade.envs.outside.observer import Observer
from pgarcade.envs.outside.parts import Path
from pgarcade.envs.outside.registry import find_spec, is_minigrid
from pgarcade.errors import UsageError
from pgarcade.text import label

TYPICAL_STEPS = {"CartPole-v1": 70_000, "Acrobot-v1": 50_000, "MiniGrid-Empty-5x5-v0": 10_000}
# Steps of random play: to time a step, to see an array's true range, and to settle a normaliser.
GLANCE, LOOK, WARM_UP = 3, 100, 2000


@dataclass(frozen=True)
class Survey:
    spec: EnvSpec
    settings: EnvSettings
    info: EnvInfo
    observer: Observer
    observation_space: gymnasium.Space
    action_space: gymnasium.Space
    statistics: list[dict[str, RunningMeanStd]]  # for each normalising wrapper, to be held still
    step_seconds: float
    needs_opengl: bool
    mask_entry: Path | None  # where the observation holds a mask that is obeyed


@dataclass
class _Play:
    observations: list[Any]
    masked: bool
    step_seconds: float = math.inf


def survey(settings: EnvSettings, spec: EnvSpec | None, in_company: bool, doing: Doing) -> Survey:
    """With `in_company`, it also fails if a second instance cannot run beside the first."""
    doing("its import", patience=4)
    with contextlib.ExitStack() as stack:
        stack.enter_context(instance.keeping_global_random_state())
        with GlobalRandomState(0):
            spec = spec or find_spec(settings.env)
        if instance.sees_tiles(spec, settings):  # nothing moves, and the picture is its whole view
            settings = replace(settings, frame_stack=settings.frame_stack or 1, observe="pixels")
        trials = stack.enter_context(contextlib.ExitStack())

        def trial(renders: bool) -> gymnasium.Env:
            env = instance.make(spec, settings, renders, doing)
            trials.callback(instance.close, env)
            return env

        env = trial(renders=False)
        about_actions, space = describe_actions(settings.env, env), env.action_space
        actions = [as_action(value, space) for value in about_actions["action_values"]]
        can_render = _can_render(env, settings)
        mask_entry = _mask_entry(env, settings)
        observer = Observer(env.observation_space, settings, can_render, mask_entry)
        needs_opengl = opengl.is_needed_by(env)
        if observer.renders and needs_opengl and not opengl.works():
            raise UsageError(f"{opengl.NO_OPENGL} Or use --observe state.")
        on_a_thread = threading.current_thread() is not threading.main_thread()
        if observer.renders and needs_opengl and opengl.NEEDS_MAIN_THREAD and on_a_thread:
            raise RuntimeError("it can only draw on a process's main thread")
        if observer.renders:
            trials.close()
            env = trial(renders=True)
        normalisers = instance.normalisers(env) if settings.adapt else []
        steps = WARM_UP if normalisers else LOOK if observer.needs_a_look else GLANCE
        with GlobalRandomState(0):
            play = _play(env, actions, steps, observer.renders, mask_entry, doing)
            observer.settle(env, play.observations)
            info = _describe(spec, settings, env, observer, play)
        info = replace(info, **about_actions, has_own_picture=can_render)
        statistics = [
            {name: each for name, each in vars(wrapper).items() if isinstance(each, RunningMeanStd)}
            for wrapper in normalisers
        ]
        if in_company:
            second = trial(observer.renders)
            if second.unwrapped is env.unwrapped:
                raise UsageError(f"{spec.id} must make a new environment each time it is called.")
            doing("reset()")
            instance.reset(second, seed=0)
        return Survey(
            spec=spec,
            settings=settings,
            info=info,
            observer=observer,
            observation_space=env.observation_space,
            action_space=space,
            statistics=statistics,
            step_seconds=play.step_seconds,
            needs_opengl=needs_opengl,
            mask_entry=mask_entry,
        )


def _mask_entry(env: gymnasium.Env, settings: EnvSettings) -> Path | None:
    if not (settings.adapt and settings.observed_mask) or is_continuous(env.action_space):
        return None
    return masks.find_entry(env.observation_space)


def _can_render(env: gymnasium.Env, settings: EnvSettings) -> bool:
    modes = env.metadata.get("render_modes", ())
    draws = type(env.unwrapped).render is not gymnasium.Env.render
    return "rgb_array" in modes or (settings.observe == "pixels" and draws and not modes)


def _play(
    env: gymnasium.Env,
    actions: list[Any],
    steps: int,
    renders: bool,
    mask_entry: Path | None,
    doing: Doing,
) -> _Play:
    """The same random play every time, so that every opening comes to the same view."""
    doing("reset()")
    observation, info = instance.reset(env, seed=0)
    play = _Play([deepcopy(observation)], mask_entry is not None or masks.gives_mask(env, info))
    rng, space = np.random.default_rng(0), deepcopy(env.action_space)
    space.seed(0)
    with contextlib.suppress(Exception):  # the run will meet the same fault, and say where it lies
        for count in range(steps):
            doing(f"step {count} of a trial")
            if is_continuous(space):
                action = space.sample()
            else:
                info = masks.with_observed(info, observation, mask_entry)
                legal = masks.legal_actions(env, info, len(actions)).nonzero()[0]
                action = actions[rng.choice(legal)]
            began = time.perf_counter()
            observation, _, terminated, truncated, info = instance.step(env, action)
            if renders and count < GLANCE:
                env.render()
            play.step_seconds = min(play.step_seconds, time.perf_counter() - began)
            play.masked |= masks.gives_mask(env, info)
            if terminated or truncated:
                observation, info = instance.reset(env, seed=None)
            if count < LOOK:
                play.observations.append(deepcopy(observation))
    doing("a trial")
    return play


def _describe(
    spec: EnvSpec, settings: EnvSettings, env: gymnasium.Env, observer: Observer, play: _Play
) -> EnvInfo:
    frame = observer.frame(env, play.observations[0])
    masked = play.masked and settings.adapt and not is_continuous(env.action_space)
    return EnvInfo(
        name=settings.env,
        title=label(spec.id, 40),
        family="picture" if observer.sees_pixels else "state",
        outside_code=True,
        actions=(),
        action_values=(),
        shape=(*frame.shape[:-1], frame.shape[-1] * observer.stack),
        frames=observer.stack,
        beside=observer.beside,
        masked=masked,
        first_std=settings.first_std,
        rendered=observer.renders,
        gymnasium_id=label(spec.id, 200),
        sees=observer.describe(frame.shape) + (", and which actions are legal" if masked else ""),
        endless=settings.endless,
        time_limit=(env.spec and env.spec.max_episode_steps) or spec.max_episode_steps or 0,
        goal=None if settings.endless else _goal(spec, env),  # a goal is for an episode
        typical_steps=TYPICAL_STEPS.get(spec.id, EnvInfo.typical_steps),
        measured=spec.id in TYPICAL_STEPS,
        fps=instance.watchable_fps(env),
    )


def _goal(spec: EnvSpec, env: gymnasium.Env) -> float | None:
    goal = spec.reward_threshold
    if goal is None and is_minigrid(spec):
        return minigrid_goal(env)
    return float(goal) if goal is not None and math.isfinite(goal) else None
