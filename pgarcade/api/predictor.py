"""A policy behind Stable-Baselines3's `predict`."""

import warnings
from typing import Any

import numpy as np

from pgarcade.envs import packing
from pgarcade.envs.senses import Senses
from pgarcade.errors import UsageError
from pgarcade.learn.evaluate import EVALUATION_STREAM
from pgarcade.learn.policy import Policy
from pgarcade.settings.spec import RunSpec

Stacks = tuple[np.ndarray]  # each copy's latest frames


class Predictor:
    def __init__(self, policy: Policy, spec: RunSpec) -> None:
        self._policy, self._senses = policy, Senses(spec)
        self._rng = np.random.default_rng([spec.seed, EVALUATION_STREAM])

    def __call__(
        self,
        observation: Any,
        state: Stacks | None,
        episode_start: np.ndarray | None,
        greedy: bool,
        masks: np.ndarray | None,
    ) -> tuple[Any, Stacks | None]:
        info, pi = self._senses.info, self._policy.distribution
        batch = self._senses.rows(observation)
        rows = [observation] if batch is None else batch
        packed = packing.blank_observations(info, len(rows))
        fresh = np.ravel(np.zeros(len(rows)) if episode_start is None else episode_start)
        if len(fresh) != len(rows) or (state is not None and state[0].shape != packed.shape):
            raise UsageError("state and episode_start must be for as many copies as observation.")
        if state is not None:
            packed[:] = state[0]
        for copy, row in enumerate(rows):
            self._senses.fill(packed[copy], row, state is None or bool(fresh[copy]))
        self._apply(masks, packed)

        parameters = self._policy.judge(packed)[0]
        choices = pi.greedy(parameters) if greedy else pi.sample(parameters, self._rng)
        actions = np.array(self._senses.translate(choices))
        return actions[0] if batch is None else actions, (packed,) if info.frames > 1 else None

    def _apply(self, masks: np.ndarray | None, packed: np.ndarray) -> None:
        info = self._senses.info
        shape = (len(packed), len(info.actions))
        if info.masked != (masks is not None):
            warnings.warn(
                "This policy learned with a mask. Without action_masks it may choose illegally."
                if info.masked
                else "action_masks has no effect: this policy learned with no mask.",
                stacklevel=4,
            )
        if not info.masked:
            return
        legal = np.ones(shape) if masks is None else np.atleast_2d(masks)
        if legal.shape != shape or not legal.any(axis=1).all():
            raise UsageError(f"action_masks must have shape {shape}, with a legal action in each.")
        for one, mask in zip(packed, legal, strict=True):
            packing.extras_of(one, info)[info.beside :] = mask
