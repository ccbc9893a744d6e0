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
COPIES_DIFFER = "state and episode_start must be for as many copies as observation."
CHOOSE_NOW = Hold(action=0, steps_left=1)  # in mid-episode, where no state is needed
MASK_DROPPED = "This policy learned with a mask. Without action_masks it may choose illegally."
MASK_UNUSED = "action_masks has no effect: this policy learned with no mask."
CALLER = 4  # the stack level of whoever called Run.predict, for a warning


class Predictor:
    def __init__(self, policy: Policy, spec: RunSpec) -> None:
        self._policy = policy
        self._preprocessor = Preprocessor(spec)
        self._rng = np.random.default_rng([spec.seed, EVALUATION_STREAM])
        # As in evaluation. On a busy machine, more threads are slower.
        self._one_thread = replace(spec, threads=1)
        self._calls_without_state = 0
        self._warned = False

    def __call__(
        self,
        observation: Any,
        *,
        state: Stacks | None,
        episode_start: np.ndarray | None,
        greedy: bool,
        masks: np.ndarray | None,
    ) -> tuple[Any, Stacks | None]:
        """Takes one observation or a batch. Returns the action or actions, and the next state."""
        self._check_state_is_passed(state, episode_start)
        batch = self._preprocessor.rows(observation)
        rows = [observation] if batch is None else batch
        stacks = self._earlier_frames(state, len(rows))
        starts = self._starts(state, episode_start, len(rows))

        atari = self._preprocessor.atari
        next_state: Stacks | None = None
        if atari:
            self._apply_masks(masks, stacks)
            earlier = _earlier_holds(state, starts)
            holds = self._play_atari(atari, stacks, screens=rows, holds=earlier, greedy=greedy)
            choices = np.array([hold.action for hold in holds])
            next_state = (stacks, holds)
        else:
            for copy, row in enumerate(rows):
                self._preprocessor.fill(stacks, copy, row, is_first=starts[copy])
            self._apply_masks(masks, stacks)
            choices = self._choose(stacks, greedy)
            if self._needs_state:
                next_state = (stacks,)

        actions = np.array(self._preprocessor.translate(choices))
        if batch is None:
            return actions[0], next_state
        return actions, next_state

    def _earlier_frames(self, state: Stacks | None, copies: int) -> np.ndarray:
        """A copy of each frame stack in the state, or blank stacks if there is none."""
        stacks = blank_observations(self._preprocessor.info, copies)
        if state is not None:
            if state[0].shape != stacks.shape:
                raise UsageError(COPIES_DIFFER)
            stacks[:] = state[0]
        return stacks

    def _starts(
        self, state: Stacks | None, episode_start: np.ndarray | None, copies: int
    ) -> np.ndarray:
        """For each copy, whether this observation is the first of an episode."""
        starts = np.zeros(copies, dtype=bool)
        if episode_start is not None:
            starts = np.ravel(episode_start).astype(bool)
        if len(starts) != copies:
            raise UsageError(COPIES_DIFFER)
        if state is None and self._needs_state:
            starts[:] = True
        return starts

    @property
    def _needs_state(self) -> bool:
        atari = self._preprocessor.atari
        if atari and (atari.steps_per_action > 1 or atari.playfield):
            return True  # for the action that is being held, or shown
        return self._preprocessor.info.frames > 1

    def _choose(self, stacks: np.ndarray, greedy: bool) -> np.ndarray:
        pi = self._policy.distribution
        with keeping_threads():
            use_threads(self._one_thread)
            parameters = self._policy.judge(stacks)[0]
        if greedy:
            return pi.greedy(parameters)
        return pi.sample(parameters, self._rng)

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
            actions = self._choose(stacks[due], greedy).tolist()
            for copy, action in zip(due, actions, strict=True):
                held[copy] = atari.begin(action, screens[copy])
        return [held[copy] for copy in range(len(screens))]

    def _check_state_is_passed(self, state: Stacks | None, starts: np.ndarray | None) -> None:
        """One call with no state begins an episode. Two in a row have dropped it."""
        all_begin = starts is not None and np.all(starts)
        if state is None and not all_begin:
            self._calls_without_state += 1
        else:
            self._calls_without_state = 0
        if self._needs_state and self._calls_without_state > 1 and not self._warned:
            self._warned = True
            warnings.warn(STATE_DROPPED, stacklevel=CALLER)

    def _apply_masks(self, masks: np.ndarray | None, stacks: np.ndarray) -> None:
        """Narrow the legal actions in the stacks to those that the masks allow."""
        info = self._preprocessor.info
        if masks is None:
            if info.masked and self._preprocessor.mask_entry is None:
                warnings.warn(MASK_DROPPED, stacklevel=CALLER)
            return
        if not info.masked:
            warnings.warn(MASK_UNUSED, stacklevel=CALLER)
            return
        shape = (len(stacks), len(info.actions))
        try:
            legal = stacks["legal"] & self._read_masks(masks, len(stacks))
            if not legal.any(axis=1).all():
                raise ValueError("the observation's own mask forbids all that it allows")
        except ValueError as error:
            raise UsageError(
                f"action_masks must have shape {shape}, or be as the environment gives them, with "
                f"a legal action in each: {label(error, 200)}."
            ) from error
        stacks["legal"] = legal

    def _read_masks(self, masks: Any, copies: int) -> np.ndarray:
        space = self._preprocessor.action_space
        actions = len(self._preprocessor.info.actions)
        rows = [masks] if copies == 1 else masks
        if len(rows) != copies:
            raise ValueError(f"there are {len(rows)}, for {copies} observations")
        return np.array([read_mask(row, space, actions) for row in rows])


def _earlier_holds(state: Stacks | None, starts: np.ndarray) -> list[Hold | None]:
    """On Atari, the action that each copy is repeating, or None at the start of an episode."""
    holds: list[Hold | None] = []
    for copy, is_start in enumerate(starts):
        if is_start:
            holds.append(None)
        elif state is None:
            holds.append(CHOOSE_NOW)
        else:
            holds.append(state[1][copy])
    return holds
