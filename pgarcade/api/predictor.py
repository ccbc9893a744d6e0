"""A policy behind Stable-Baselines3's `predict`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.observations import blank_observations
from pgarcade.envs.outside.atari_screens import AtariScreens, Hold
from pgarcade.envs.outside.masks import read_mask
from pgarcade.envs.preprocessor import Preprocessor
from pgarcade.errors import UsageError
from pgarcade.learn.device import keeping_threads, use_threads
from pgarcade.learn.evaluate import EVALUATION_STREAM
from pgarcade.learn.policy import Policy
from pgarcade.text import label

Stacks = tuple[Any, ...]  # each copy's latest frames and, on Atari, the action that it is holding
STATE_DROPPED = (
    "This policy needs its last few frames, which predict keeps in `state`. Without it, every "
    "observation is taken for the first of an episode, and the policy sees no motion. Write:\n"
    "    state = None  # at each reset\n"
    "    action, state = run.predict(observation, state)"
)
CHOOSE_NOW = Hold(action=0, steps_left=1)  # in mid-episode, where no state is needed
MASK_DROPPED = "This policy learned with a mask. Without action_masks it may choose illegally."
MASK_UNUSED = "action_masks has no effect: this policy learned with no mask."


class Predictor:
    def __init__(self, policy: Policy, spec: RunSpec) -> None:
        self._policy, self._preprocessor = policy, Preprocessor(spec)
        self._rng = np.random.default_rng([spec.seed, EVALUATION_STREAM])
        # As in evaluation. On a busy machine, more threads are slower.
        self._one_thread = replace(spec, threads=1)
        self._calls_without_state, self._warned = 0, False

    def __call__(
        self,
        observation: Any,
        state: Stacks | None,
        episode_start: np.ndarray | None,
        greedy: bool,
        masks: np.ndarray | None,
    ) -> tuple[Any, Stacks | None]:
        info = self._preprocessor.info
        self._check_state_is_passed(state, episode_start)
        batch = self._preprocessor.rows(observation)
        rows = [observation] if batch is None else batch
        stacks = blank_observations(info, len(rows))
        fresh = np.ravel(np.zeros(len(rows)) if episode_start is None else episode_start)
        if len(fresh) != len(rows) or (state is not None and state[0].shape != stacks.shape):
            raise UsageError("state and episode_start must be for as many copies as observation.")
        if state is not None:
            stacks[:] = state[0]
        starts = fresh.astype(bool)
        if state is None and self._needs_state:
            starts[:] = True

        atari = self._preprocessor.atari
        kept: Stacks | None
        if atari:
            self._apply(masks, stacks)
            earlier = [CHOOSE_NOW] * len(rows) if state is None else state[1]
            holds = [None if start else hold for start, hold in zip(starts, earlier, strict=True)]
            held = self._play_atari(atari, stacks, rows, holds, greedy)
            choices = np.array([hold.action for hold in held])
            kept = (stacks, held)
        else:
            for copy, row in enumerate(rows):
                self._preprocessor.fill(stacks, copy, row, is_first=starts[copy])
            self._apply(masks, stacks)
            choices = self._choose(stacks, greedy)
            kept = (stacks,) if info.frames > 1 else None
        actions = np.array(self._preprocessor.translate(choices))
        return actions[0] if batch is None else actions, kept

    @property
    def _needs_state(self) -> bool:
        atari = self._preprocessor.atari
        holds_actions = atari is not None and atari.steps_per_action > 1
        return holds_actions or self._preprocessor.info.frames > 1

    def _choose(self, stacks: np.ndarray, greedy: bool) -> np.ndarray:
        pi = self._policy.distribution
        with keeping_threads():
            use_threads(self._one_thread)
            parameters = self._policy.judge(stacks)[0]
        return pi.greedy(parameters) if greedy else pi.sample(parameters, self._rng)

    def _play_atari(
        self,
        atari: AtariScreens,
        stacks: np.ndarray,
        screens: list[Any],
        holds: list[Hold | None],
        greedy: bool,
    ) -> list[Hold]:
        """Each copy carries on with its action, or chooses anew if that has run out."""
        held: dict[int, Hold] = {}
        with self._preprocessor.explaining():
            for copy, screen in enumerate(screens):
                hold = atari.see(stacks[copy], screen, holds[copy])
                if hold is not None:
                    held[copy] = hold
        due = [copy for copy in range(len(screens)) if copy not in held]
        if due:
            for copy, action in zip(due, self._choose(stacks[due], greedy).tolist(), strict=True):
                held[copy] = atari.begin(action, screens[copy])
        return [held[copy] for copy in range(len(screens))]

    def _check_state_is_passed(self, state: Stacks | None, starts: np.ndarray | None) -> None:
        """One call with no state begins an episode. Two in a row have dropped it."""
        is_dropped = state is None and not (starts is not None and np.all(starts))
        self._calls_without_state = self._calls_without_state + 1 if is_dropped else 0
        if self._needs_state and self._calls_without_state > 1 and not self._warned:
            self._warned = True
            warnings.warn(STATE_DROPPED, stacklevel=4)

    def _apply(self, masks: np.ndarray | None, stacks: np.ndarray) -> None:
        info = self._preprocessor.info
        if masks is None:
            if info.masked and self._preprocessor.mask_entry is None:
                warnings.warn(MASK_DROPPED, stacklevel=4)
            return
        if not info.masked:
            warnings.warn(MASK_UNUSED, stacklevel=4)
            return
        shape = (len(stacks), len(info.actions))
        try:
            legal = stacks["legal"] & self._read(masks, len(stacks))
            if not legal.any(axis=1).all():
                raise ValueError("the observation's own mask forbids all that it allows")
        except ValueError as error:
            raise UsageError(
                f"action_masks must have shape {shape}, or be as the environment gives them, with "
                f"a legal action in each: {label(error, 200)}."
            ) from error
        stacks["legal"] = legal

    def _read(self, masks: Any, copies: int) -> np.ndarray:
        space, actions = self._preprocessor.action_space, len(self._preprocessor.info.actions)
        rows = [masks] if copies == 1 else masks
        if len(rows) != copies:
            raise ValueError(f"there are {len(rows)}, for {copies} observations")
        return np.array([read_mask(row, space, actions) for row in rows])
