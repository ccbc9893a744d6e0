"""A look at an outside environment before training. Throwaway instances answer every question."""

import contextlib
import math
import threading
from dataclasses import dataclass, replace

import gymnasium
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside import instance, masks, normalisers, opengl
from pgarcade.envs.outside.actions import Actions, describe_actions, is_continuous
from pgarcade.envs.outside.guard import STARTING_PATIENCE, Doing
from pgarcade.envs.outside.minigrid_goal import minigrid_goal
from pgarcade.envs.outside.minigrid_tiles import sees_tiles
from pgarcade.envs.outside.observer import Observer
from pgarcade.envs.outside.parts import Path
from pgarcade.envs.outside.random_state import GlobalRandomState, keeping_global_random_state
from pgarcade.envs.outside.registry import find_spec, is_minigrid
from pgarcade.envs.outside.trial import (
    LOOKING_STEPS,
    SETTLING_STEPS,
    TIMING_STEPS,
    Trial,
    play_at_random,
)
from pgarcade.errors import UsageError
from pgarcade.text import label

TYPICAL_STEPS = {"CartPole-v1": 70_000, "Acrobot-v1": 50_000, "MiniGrid-Empty-5x5-v0": 10_000}


@dataclass(frozen=True)
class Survey:
    """All that is needed to open copies of the environment, in any process."""

    spec: EnvSpec
    settings: EnvSettings
    info: EnvInfo
    observer: Observer
    observation_space: gymnasium.Space
    action_space: gymnasium.Space
    statistics: list[normalisers.Statistics]  # for each normalising wrapper, to be held still
    step_seconds: float
    needs_opengl: bool
    mask_entry: Path | None  # where the observation holds a mask that is obeyed

    def comes_from(self, package: str) -> bool:
        """Whether all of its code does, with no wrapper of anybody else's."""
        is_inside = str(self.spec.entry_point).startswith(f"{package}.")
        return is_inside and not self.spec.additional_wrappers


def survey(settings: EnvSettings, spec: EnvSpec | None, in_company: bool, doing: Doing) -> Survey:
    """With `in_company`, it also fails if a second instance cannot run beside the first."""
    doing("its import", STARTING_PATIENCE)
    with keeping_global_random_state():
        if spec is None:
            with GlobalRandomState(0):
                spec = find_spec(settings.env)
        if sees_tiles(spec, settings):  # nothing moves, and the picture is its whole view
            settings = replace(settings, frame_stack=settings.frame_stack or 1, observe="pixels")
        with contextlib.closing(_Surveyor(spec, settings, doing)) as surveyor:
            return surveyor.survey(in_company)


class _Surveyor:
    """Makes the throwaway instances, and closes them."""

    def __init__(self, spec: EnvSpec, settings: EnvSettings, doing: Doing) -> None:
        self._spec = spec
        self._settings = settings
        self._doing = doing
        self._instances = contextlib.ExitStack()

    def survey(self, in_company: bool) -> Survey:
        # What the environment declares.
        settings = self._settings
        env = self._make(renders=False)
        action_space = env.action_space
        actions = describe_actions(settings.env, env)
        can_render = _can_render(env, settings)
        mask_entry = _mask_entry(env, settings)
        observer = Observer(env.observation_space, settings, can_render=can_render, mask=mask_entry)
        needs_opengl = opengl.is_needed_by(env)
        if observer.renders:
            if needs_opengl:
                _check_opengl()
            self.close()
            env = self._make(renders=True)

        # What it does.
        scaling_wrappers = normalisers.find(env) if settings.adapt else []
        with GlobalRandomState(0):
            trial = play_at_random(
                env,
                actions=actions,
                steps=_trial_steps(observer, is_normalised=bool(scaling_wrappers)),
                renders=observer.renders,
                mask_entry=mask_entry,
                doing=self._doing,
            )
            observer.settle(env, trial.observations)
            info = self._describe(env, actions, observer, trial)
        statistics = [normalisers.statistics_of(wrapper) for wrapper in scaling_wrappers]
        if in_company:
            self._run_another_beside(env, renders=observer.renders)
        return Survey(
            spec=self._spec,
            settings=settings,
            info=replace(info, has_own_picture=can_render),
            observer=observer,
            observation_space=env.observation_space,
            action_space=action_space,
            statistics=statistics,
            step_seconds=trial.step_seconds,
            needs_opengl=needs_opengl,
            mask_entry=mask_entry,
        )

    def _make(self, renders: bool) -> gymnasium.Env:
        env = instance.make(self._spec, self._settings, renders=renders, doing=self._doing)
        self._instances.callback(instance.close, env)
        return env

    def _run_another_beside(self, first: gymnasium.Env, renders: bool) -> None:
        second = self._make(renders)
        if second.unwrapped is first.unwrapped:
            raise UsageError(f"{self._spec.id} must make a new environment each time it is called.")
        self._doing("reset()")
        instance.reset(second, seed=0)

    def _describe(
        self, env: gymnasium.Env, actions: Actions, observer: Observer, trial: Trial
    ) -> EnvInfo:
        spec = self._spec
        settings = self._settings
        frame = observer.frame(env, trial.observations[0])
        *sides, planes = frame.shape
        masked = trial.gives_mask and settings.adapt and not is_continuous(env.action_space)
        sees = observer.describe(frame.shape)
        if masked:
            sees += ", and which actions are legal"
        return EnvInfo(
            name=settings.env,
            title=label(spec.id, 40),
            family="picture" if observer.sees_pixels else "state",
            outside_code=True,
            actions=actions.names,
            action_values=actions.values,
            bounds=actions.bounds,
            shape=(*sides, planes * observer.stack),
            frames=observer.stack,
            beside=observer.beside,
            masked=masked,
            first_std=settings.first_std,
            rendered=observer.renders,
            gymnasium_id=label(spec.id, 200),
            sees=sees,
            endless=settings.endless,
            time_limit=self._time_limit(env),
            goal=self._goal(env),
            typical_steps=TYPICAL_STEPS.get(spec.id, EnvInfo.typical_steps),
            measured=spec.id in TYPICAL_STEPS,
            fps=instance.watchable_fps(env),
        )

    def _time_limit(self, env: gymnasium.Env) -> int:
        """An instance's own spec knows of a limit that an argument or a wrapper set."""
        if env.spec and env.spec.max_episode_steps:
            return env.spec.max_episode_steps
        return self._spec.max_episode_steps or 0

    def _goal(self, env: gymnasium.Env) -> float | None:
        if self._settings.endless:  # a goal is for an episode
            return None
        stated = self._spec.reward_threshold
        if stated is None and is_minigrid(self._spec):
            return minigrid_goal(env)
        if stated is None or not math.isfinite(stated):
            return None
        return float(stated)

    def close(self) -> None:
        """Close the instances made so far."""
        self._instances.close()


def _mask_entry(env: gymnasium.Env, settings: EnvSettings) -> Path | None:
    if settings.adapt and settings.observed_mask and not is_continuous(env.action_space):
        return masks.find_entry(env.observation_space)
    return None


def _can_render(env: gymnasium.Env, settings: EnvSettings) -> bool:
    modes = env.metadata.get("render_modes", ())
    if "rgb_array" in modes:
        return True
    # Some draw without listing a mode. That is only tried when pixels were asked for.
    has_own_render = type(env.unwrapped).render is not gymnasium.Env.render
    return has_own_render and not modes and settings.observe == "pixels"


def _check_opengl() -> None:
    if not opengl.works():
        raise UsageError(f"{opengl.NO_OPENGL} Or use --observe state.")
    if opengl.NEEDS_MAIN_THREAD and threading.current_thread() is not threading.main_thread():
        # The adapter answers this by trying again in a child process.
        raise RuntimeError("it can only draw on a process's main thread")


def _trial_steps(observer: Observer, is_normalised: bool) -> int:
    if is_normalised:
        return SETTLING_STEPS
    if observer.needs_a_look:
        return LOOKING_STEPS
    return TIMING_STEPS
