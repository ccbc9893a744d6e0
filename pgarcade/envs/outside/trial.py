"""A little random play on a throwaway instance, to see what an environment really gives."""

import contextlib
import math
import time
from copy import deepcopy
from dataclasses import dataclass

import gymnasium
import numpy as np

from pgarcade.envs.outside import instance, masks
from pgarcade.envs.outside.actions import Actions, as_action, is_continuous
from pgarcade.envs.outside.guard import Doing
from pgarcade.envs.outside.parts import Action, Info, Observation, Path

TIMING_STEPS = 3  # enough to time a step
LOOKING_STEPS = 100  # to see an array's true range
SETTLING_STEPS = 2000  # to settle a normaliser's statistics


@dataclass
class Trial:
    observations: list[Observation]
    gives_mask: bool
    step_seconds: float = math.inf  # of the quickest step


class _RandomPlayer:
    """It is seeded, so that every survey of an environment comes to the same view."""

    def __init__(self, env: gymnasium.Env, actions: Actions, mask_entry: Path | None) -> None:
        self._env = env
        self._mask_entry = mask_entry
        self._choices = [as_action(value, env.action_space) for value in actions.values]
        self._rng = np.random.default_rng(0)
        self._space = deepcopy(env.action_space)
        self._space.seed(0)

    def choose(self, observation: Observation, info: Info) -> Action:
        if is_continuous(self._space):
            return self._space.sample()
        info = masks.with_observed(info, observation, self._mask_entry)
        is_legal = masks.legal_actions(self._env, info, len(self._choices))
        return self._choices[self._rng.choice(np.flatnonzero(is_legal))]


def play_at_random(
    env: gymnasium.Env,
    *,
    actions: Actions,
    steps: int,
    renders: bool,
    mask_entry: Path | None,
    doing: Doing,
) -> Trial:
    doing("reset()")
    observation, info = instance.reset(env, seed=0)
    trial = Trial(
        observations=[deepcopy(observation)],
        gives_mask=mask_entry is not None or masks.gives_mask(env, info),
    )
    player = _RandomPlayer(env, actions, mask_entry)
    with contextlib.suppress(Exception):  # the run will meet the same fault, and say where it lies
        for count in range(steps):
            doing(f"step {count} of a trial")
            action = player.choose(observation, info)

            began = time.perf_counter()
            observation, _, terminated, truncated, info = instance.step(env, action)
            if renders and count < TIMING_STEPS:
                env.render()
            trial.step_seconds = min(trial.step_seconds, time.perf_counter() - began)

            if masks.gives_mask(env, info):
                trial.gives_mask = True
            if terminated or truncated:
                observation, info = instance.reset(env, seed=None)
            if count < LOOKING_STEPS:
                trial.observations.append(deepcopy(observation))
    doing("a trial")
    return trial
