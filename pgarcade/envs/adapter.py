"""Any Gymnasium environment with discrete actions, as a batch."""

import contextlib
import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs import pixels
from pgarcade.envs.actions import action_names, action_values, as_action
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.guard import Guard
from pgarcade.envs.minigrid_goal import minigrid_goal
from pgarcade.envs.observer import Observer
from pgarcade.envs.registry import find_spec, is_minigrid
from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.settings.env_info import EnvInfo
from pgarcade.settings.spec import EnvSettings
from pgarcade.text import label

SHOWN_SIZE = 300  # the longer side of a rendering kept for watching
TYPICAL_STEPS = {"CartPole-v1": 70_000, "Acrobot-v1": 50_000, "MiniGrid-Empty-5x5-v0": 10_000}
OLD_API = "That is the old gym API: Gymnasium's migration guide shows the few lines to change."


class Adapter(BatchEnv):
    def __init__(self, settings: EnvSettings, copies: int, watched: bool = False) -> None:
        self.copies = copies
        self._settings, self._watched = settings, watched
        self._envs: list[gymnasium.Env] = []
        self._steps = [0] * copies  # in each copy's episode, for error messages
        self._guard = Guard(settings.env, settings.step_timeout)
        try:
            self._guard.call(self._open)
        except PgarcadeError as error:
            self.close()
            raise UsageError(str(error)) from error

    def _open(self) -> None:
        self._guard.doing("its import", patience=4)
        self._spec = find_spec(self._settings.env)
        self._minigrid = is_minigrid(self._spec) and self._settings.observe != "state"
        if self._minigrid and not self._settings.frame_stack:
            self._settings = replace(self._settings, frame_stack=1)  # nothing in it moves

        # A throwaway copy answers every question, so asking never disturbs those that play.
        trial = self._make(renders=False)
        can_render = "rgb_array" in trial.metadata.get("render_modes", ())
        values = action_values(self._settings.env, trial.action_space)
        self._actions = [as_action(value, trial.action_space) for value in values]
        self._observer = observer = Observer(trial.observation_space, self._settings, can_render)
        if observer.renders:
            trial.close()
            trial = self._make(renders=True)
        observation = self._reset(trial, seed=0)
        observer.settle(trial, observation)
        frame = observer.frame(trial, observation)
        self._planes = frame.shape[-1]
        self.info = self._describe(trial, values, frame, can_render)
        trial.close()

        self._stacks = np.zeros((self.copies, *self.info.shape), dtype=frame.dtype)
        self._watched &= self.info.has_own_picture
        for copy in range(self.copies):
            self._envs.append(self._make(observer.renders or (self._watched and copy == 0)))

    def _make(self, renders: bool) -> gymnasium.Env:
        self._guard.doing("its constructor", patience=4)
        mode = {"render_mode": "rgb_array"} if renders else {}
        arguments: dict[str, Any] = {"disable_env_checker": True, **self._settings.env_args, **mode}
        env = gymnasium.make(self._spec, **arguments)
        if self._minigrid:
            from minigrid.wrappers import RGBImgPartialObsWrapper

            env = RGBImgPartialObsWrapper(env, tile_size=4)
        return env

    def _describe(
        self, env: gymnasium.Env, values: tuple[Any, ...], frame: np.ndarray, can_render: bool
    ) -> EnvInfo:
        observer = self._observer
        fps = env.metadata.get("render_fps")
        return EnvInfo(
            name=self._settings.env,
            title=label(self._spec.id, 40),
            family="picture" if observer.sees_pixels else "state",
            outside_code=True,
            actions=action_names(env, values),
            action_values=values,
            shape=(*frame.shape[:-1], self._planes * observer.stack),
            gymnasium_id=label(self._spec.id, 200),
            sees=observer.describe(frame.shape),
            has_own_picture=can_render,
            endless=self._settings.endless,
            goal=self._goal(env),
            typical_steps=TYPICAL_STEPS.get(self._spec.id, EnvInfo.typical_steps),
            measured=self._spec.id in TYPICAL_STEPS,
            fps=min(max(float(fps), 2), 50) if isinstance(fps, int | float) and fps > 0 else 15,
        )

    def _goal(self, env: gymnasium.Env) -> float | None:
        goal = self._spec.reward_threshold
        if self._settings.endless:  # a goal is for an episode, and these are not what is scored
            return None
        if goal is None and is_minigrid(self._spec):
            return minigrid_goal(env)
        return float(goal) if goal is not None and math.isfinite(goal) else None

    def _reset(self, env: gymnasium.Env, seed: int | None) -> Any:
        self._guard.doing("reset()")
        try:
            result = env.reset(seed=seed)
        except TypeError as error:
            if "unexpected keyword argument" in str(error):
                raise TypeError(f"reset() must take seed and options. {OLD_API}") from None
            raise
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
            raise TypeError(f"reset() must return (observation, info). {OLD_API}")
        return result[0]

    def _begin(self, copy: int, seed: int | None = None) -> None:
        env = self._envs[copy]
        frame = self._observer.frame(env, self._reset(env, seed))
        # The whole stack is refilled, so that nothing of the last episode shows in this one.
        self._stacks[copy] = np.tile(frame, self._observer.stack)
        self._steps[copy] = 0

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        def begin_all() -> None:
            for copy in range(self.copies):
                if seed is not None or self._steps[copy]:
                    self._begin(copy, None if seed is None else seed + copy // group)

        self._guard.call(begin_all)
        return self._stacks.copy()

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        return self._guard.call(lambda: self._step_all(actions.tolist(), active))

    def _step_all(self, actions: list[int], active: np.ndarray | None) -> Transition:
        rewards = np.zeros(self.copies)
        terminated, truncated = np.zeros((2, self.copies), dtype=bool)
        finals = []
        for copy in range(self.copies) if active is None else active.nonzero()[0].tolist():
            rewards[copy], terminated[copy], timed_out = self._step_one(copy, actions[copy])
            if timed_out and not terminated[copy]:
                truncated[copy] = True
                finals.append(self._stacks[copy].copy())
            if timed_out or terminated[copy]:
                self._begin(copy)
        final = np.stack(finals) if finals else None
        return Transition(self._stacks.copy(), rewards, terminated, truncated, final)

    def _step_one(self, copy: int, action: int) -> tuple[float, bool, bool]:
        env = self._envs[copy]
        self._guard.doing(f"step {self._steps[copy]} of an episode (copy {copy})")
        try:
            chosen = self._actions[action]
            observation, reward, terminated, truncated, _ = env.step(
                chosen.copy() if isinstance(chosen, np.ndarray) else chosen
            )
        except ValueError as error:
            if "expected 5, got 4" in str(error):
                raise ValueError(f"step() must return five values, not four. {OLD_API}") from None
            raise
        stack, planes = self._stacks[copy], self._planes
        stack[..., :-planes] = stack[..., planes:]
        stack[..., -planes:] = self._observer.frame(env, observation)
        self._steps[copy] += 1
        return _finite_reward(reward), bool(terminated), bool(truncated)

    def view(self, observations: np.ndarray) -> np.ndarray:
        newest = observations[..., -self._planes :]
        return pixels.to_rgb(newest) if self._observer.sees_pixels else pixels.state_picture(newest)

    def own_picture(self) -> np.ndarray | None:
        return self._guard.call(self._render) if self._watched else None

    def _render(self) -> np.ndarray | None:
        self._guard.doing("render()")
        try:
            rendered = np.asarray(self._envs[0].render())
            picture = pixels.to_rgb(pixels.Layout.of(rendered).convert(rendered))
        except Exception:  # watching never changes a run, so a broken renderer only goes unused
            self._watched = False
            return None
        height, width, _ = picture.shape
        longest = min(max(height, width), SHOWN_SIZE)
        return pixels.resize(picture, pixels.fitted(height, width, longest)).copy()

    def _close_all(self) -> None:
        for env in self._envs:
            env.close()

    def close(self) -> None:
        if not self._guard.busy:
            with contextlib.suppress(PgarcadeError):  # the run is over either way
                self._guard.call(self._close_all)
        self._guard.close()
        self._guard.busy = True


def _finite_reward(reward: Any) -> float:
    array = np.asarray(reward)
    if array.size != 1 or array.dtype.kind not in "biuf" or not math.isfinite(array.item()):
        raise ValueError(f"the reward is {label(repr(reward))}, not one finite number")
    return float(array.item())
