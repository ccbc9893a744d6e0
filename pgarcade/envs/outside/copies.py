"""Some copies of an outside environment, stepped one after another in this process.

`copy` is an index among these copies. `numbers[copy]` is its index in the whole batch.
"""

import contextlib

import gymnasium
import numpy as np

from pgarcade.envs.batch import Transition
from pgarcade.envs.observations import blank_observations, push_frame, seen
from pgarcade.envs.outside import instance, masks, normalisers, pixels
from pgarcade.envs.outside.actions import translator
from pgarcade.envs.outside.guard import Doing
from pgarcade.envs.outside.parts import Action, Info, Observation
from pgarcade.envs.outside.random_state import GlobalRandomState, keeping_global_random_state
from pgarcade.envs.outside.survey import Survey

MOST_DRAWN = 4  # copies that a watcher can see


class Copies:
    def __init__(self, found: Survey, numbers: range, watched: bool, doing: Doing) -> None:
        self._found = found
        self._numbers = numbers
        self._watched = watched
        self._doing = doing
        self._translate = translator(found.info, found.action_space)
        self._envs: list[gymnasium.Env] = []
        # Gymnasium's own environments use no global random state, so none is swapped in.
        self._swaps_random_state = not found.comes_from("gymnasium.envs")
        self._random_states = [self._new_random_state(number) for number in numbers]
        self._drawing_random_state = GlobalRandomState(0)
        self._steps = [0] * len(numbers)  # in each copy's episode
        self._observations = blank_observations(found.info, len(numbers))
        self._stacks = seen(self._observations)

    def _new_random_state(self, seed: int) -> contextlib.AbstractContextManager:
        if self._swaps_random_state:
            return GlobalRandomState(seed)
        return contextlib.nullcontext()

    def _keeping_random_state(self) -> contextlib.AbstractContextManager:
        if self._swaps_random_state:
            return keeping_global_random_state()
        return contextlib.nullcontext()

    def open(self) -> None:
        found = self._found
        with keeping_global_random_state():
            for number in self._numbers:
                is_shown = self._watched and number < MOST_DRAWN
                renders = found.observer.renders or is_shown
                env = instance.make(found.spec, found.settings, renders=renders, doing=self._doing)
                self._envs.append(env)
                # Every copy, in training and after it, then shows the policy the same numbers.
                normalisers.fix_statistics(env, found.statistics)

    def reset(self, seeds: list[int] | None) -> np.ndarray:
        """With no seeds, a copy that has only just begun an episode keeps it."""
        with keeping_global_random_state():
            if seeds:
                self._random_states = [self._new_random_state(seed) for seed in seeds]
            for copy, random_state in enumerate(self._random_states):
                with random_state:
                    if seeds:
                        self._begin(copy, seeds[copy])
                    elif self._steps[copy] > 0:
                        self._begin(copy)
        return self._observations.copy()

    def _begin(self, copy: int, seed: int | None = None) -> None:
        self._doing("reset()")
        observation, info = instance.reset(self._envs[copy], seed)
        self._observe(copy, observation, is_first=True)
        self._read_mask(copy, observation, info)
        self._steps[copy] = 0

    def _observe(self, copy: int, observation: Observation, is_first: bool) -> None:
        observer = self._found.observer
        frame = observer.frame(self._envs[copy], observation)
        push_frame(self._stacks[copy], frame, is_first)
        if self._found.info.beside:
            self._observations["vector"][copy] = observer.vector(observation)

    def _read_mask(self, copy: int, observation: Observation, info: Info) -> None:
        found = self._found
        if found.info.masked and info is not None:  # a careless environment gives no info
            info = masks.with_observed(info, observation, found.mask_entry)
            legal = masks.legal_actions(self._envs[copy], info, len(found.info.actions))
            self._observations["legal"][copy] = legal

    def step(self, actions: np.ndarray, active: np.ndarray | None) -> Transition:
        count = len(self._envs)
        playing = range(count) if active is None else np.flatnonzero(active).tolist()
        translated = self._translate(actions)
        rewards = np.zeros(count)
        terminated = np.zeros(count, dtype=bool)
        truncated = np.zeros(count, dtype=bool)
        finals = []

        with self._keeping_random_state():
            for copy in playing:
                with self._random_states[copy]:
                    step = self._step_one(copy, translated[copy])
                    rewards[copy] = step.reward
                    if step.terminated:
                        terminated[copy] = True
                        self._begin(copy)
                    elif step.truncated:
                        truncated[copy] = True
                        finals.append(self._observations[copy : copy + 1].copy())
                        self._begin(copy)
        return Transition(
            observations=self._observations.copy(),
            rewards=rewards,
            terminated=terminated,
            truncated=truncated,
            final_observations=np.concatenate(finals) if finals else None,
        )

    def _step_one(self, copy: int, action: Action) -> instance.Step:
        self._doing(f"step {self._steps[copy]} of an episode (copy {self._numbers[copy]})")
        step = instance.step(self._envs[copy], action)
        self._observe(copy, step.observation, is_first=False)
        if not step.ended:  # after the end, its mask may allow nothing
            self._read_mask(copy, step.observation, step.info)
        self._steps[copy] += 1
        return step

    def render(self, most: int) -> list[np.ndarray]:
        """Watching never changes a run: it has its own random state, and may fail."""
        self._doing("render()")
        try:
            with keeping_global_random_state(), self._drawing_random_state:
                return [pixels.for_watching(env.render()) for env in self._envs[:most]]
        except Exception:
            return []

    def close(self) -> None:
        while self._envs:
            with contextlib.suppress(Exception):  # the run is over either way
                instance.close(self._envs.pop())
