"""Some copies of an outside environment, stepped one after another in this process."""

import contextlib
from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.batch import Transition
from pgarcade.envs.observations import blank_observations, push_frame, seen
from pgarcade.envs.outside import instance, masks, pixels
from pgarcade.envs.outside.actions import translator
from pgarcade.envs.outside.instance import Doing, GlobalRandomState, keeping_global_random_state
from pgarcade.envs.outside.survey import Survey

MOST_DRAWN = 4


class Copies:
    def __init__(self, found: Survey, numbers: range, watched: bool, doing: Doing) -> None:
        self._found, self._numbers, self._watched, self._doing = found, numbers, watched, doing
        self._envs: list[gymnasium.Env] = []
        self._random_states = [self._stream(number) for number in numbers]
        self._spare_random_state = GlobalRandomState(0)
        self._translate = translator(found.info, found.action_space)
        self._steps = [0] * len(numbers)  # in each copy's episode
        self._observations = blank_observations(found.info, len(numbers))
        self._stacks = seen(self._observations)

    def _stream(self, seed: int) -> contextlib.AbstractContextManager:
        """Gymnasium's own environments use no global random state, so none is swapped in."""
        spec = self._found.spec
        stock = str(spec.entry_point).startswith("gymnasium.envs.") and not spec.additional_wrappers
        return contextlib.nullcontext() if stock else GlobalRandomState(seed)

    def open(self) -> None:
        found = self._found
        with keeping_global_random_state():
            for number in self._numbers:
                renders = found.observer.renders or (self._watched and number < MOST_DRAWN)
                self._envs.append(instance.make(found.spec, found.settings, renders, self._doing))
                # Every copy, in training and after it, then shows the policy the same numbers.
                wrappers = instance.normalisers(self._envs[-1])
                for wrapper, statistics in zip(wrappers, found.statistics, strict=False):
                    vars(wrapper).update(statistics)
                    wrapper.update_running_mean = False

    def reset(self, seeds: list[int] | None) -> np.ndarray:
        with keeping_global_random_state():
            if seeds:
                self._random_states = [self._stream(seed) for seed in seeds]
            for copy, random_state in enumerate(self._random_states):
                if seeds or self._steps[copy]:
                    with random_state:
                        self._begin(copy, seeds[copy] if seeds else None)
        return self._observations.copy()

    def _begin(self, copy: int, seed: int | None = None) -> None:
        self._doing("reset()")
        observation, info = instance.reset(self._envs[copy], seed)
        self._observe(copy, observation, info, is_first=True)
        self._steps[copy] = 0

    def _observe(self, copy: int, given: Any, info: dict[str, Any] | None, is_first: bool) -> None:
        """With no `info`, the episode is over and nothing is left to choose."""
        env, about, observer = self._envs[copy], self._found.info, self._found.observer
        push_frame(self._stacks[copy], observer.frame(env, given), is_first)
        if about.beside:
            self._observations["vector"][copy] = observer.vector(given)
        if about.masked and info is not None:
            info = masks.with_observed(info, given, self._found.mask_entry)
            self._observations["legal"][copy] = masks.legal_actions(env, info, len(about.actions))

    def step(self, actions: np.ndarray, active: np.ndarray | None) -> Transition:
        count, chosen = len(self._envs), self._translate(actions)
        rewards, (terminated, truncated) = np.zeros(count), np.zeros((2, count), dtype=bool)
        finals = []
        with keeping_global_random_state():
            for copy in range(count) if active is None else active.nonzero()[0].tolist():
                with self._random_states[copy]:
                    rewards[copy], ended, timed_out = self._step_one(copy, chosen[copy])
                    if ended:
                        terminated[copy] = True
                    elif timed_out:
                        truncated[copy] = True
                        finals.append(self._observations[[copy]])
                    if ended or timed_out:
                        self._begin(copy)
        final = np.concatenate(finals) if finals else None
        return Transition(self._observations.copy(), rewards, terminated, truncated, final)

    def _step_one(self, copy: int, action: Any) -> tuple[float, bool, bool]:
        self._doing(f"step {self._steps[copy]} of an episode (copy {self._numbers[copy]})")
        observation, reward, terminated, truncated, info = instance.step(self._envs[copy], action)
        self._observe(copy, observation, None if terminated or truncated else info, is_first=False)
        self._steps[copy] += 1
        return reward, terminated, truncated

    def render(self, most: int) -> list[np.ndarray]:
        """Watching never changes a run: it has its own random state, and may fail."""
        self._doing("render()")
        try:
            with keeping_global_random_state(), self._spare_random_state:
                pictures = [pixels.for_watching(env.render()) for env in self._envs[:most]]
        except Exception:
            return []
        return [each for each in pictures if each is not None]

    def close(self) -> None:
        while self._envs:
            with contextlib.suppress(Exception):  # the run is over either way
                instance.close(self._envs.pop())
