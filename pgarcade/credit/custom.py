"""A student's own estimator: a NumPy function from one episode to its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.credit.estimator import Experience
from pgarcade.errors import RunError
from pgarcade.text import label
from pgarcade.user_code import UserFunction


@dataclass(frozen=True)
class Episode:
    """What the function is given. Each array has one entry for each step."""

    rewards: np.ndarray  # what the learner was paid
    actions: np.ndarray
    log_probs: np.ndarray  # of the actions taken
    values: np.ndarray  # the critic's V(s_t); zeros in a run with no critic
    final_value: float  # V after the last step; 0 if the episode terminated
    terminated: bool
    gamma: float
    observations: np.ndarray | None = None  # what the policy saw, with any stack of frames

    def __len__(self) -> int:
        return len(self.rewards)


class _WatchedEpisode(Episode):
    """Notes whether the function looks at the critic's values."""

    def __getattribute__(self, name: str) -> Any:
        if name in ("values", "final_value"):
            vars(self)["values_were_read"] = True
        return super().__getattribute__(name)


class CustomEstimator:
    def __init__(self, reference: str, timeout: float | None = None) -> None:
        """`timeout` is the seconds that it may take over one episode."""
        self._function = UserFunction(reference, "advantage", timeout)
        self.reads_values = False

    def weights(
        self,
        seen: Experience,
        actions: np.ndarray,
        log_prob: np.ndarray,
        gamma: float,
        observations: Callable[[tuple[slice, int]], np.ndarray],
    ) -> np.ndarray:
        """Call the function on each episode of a batch, or on each piece of one in a rollout."""
        weights, ended = np.zeros_like(seen.rewards), seen.ended
        for copy in range(weights.shape[1]):
            start, length = 0, int(seen.valid[:, copy].sum())
            for stop in sorted({*(np.flatnonzero(ended[:, copy]) + 1), length}):
                rows, last = (slice(start, stop), copy), (stop - 1, copy)
                after = seen.final_values[last] if ended[last] else seen.values[stop, copy]
                episode = _WatchedEpisode(
                    rewards=seen.rewards[rows].copy(),
                    actions=actions[rows].copy(),
                    log_probs=log_prob[rows].copy(),
                    values=seen.values[rows].copy(),
                    final_value=float(after),
                    terminated=bool(seen.terminated[last]),
                    gamma=gamma,
                    observations=observations(rows),
                )
                weights[rows] = self._call(episode)
                self.reads_values |= "values_were_read" in vars(episode)
                start = stop
        return weights

    def _call(self, episode: Episode) -> np.ndarray:
        result, where = self._function(episode), f"{self._function} returned"
        try:
            weights = np.asarray(result)
        except (ValueError, TypeError, RuntimeError):
            weights = np.array(None)
        if weights.dtype.kind not in "biuf":
            raise RunError(f"{where} {label(repr(result))}, not an array of numbers.")
        if weights.shape != (len(episode),):
            raise RunError(
                f"{where} shape {weights.shape}. It must be ({len(episode)},): one weight a step."
            )
        if bad := np.flatnonzero(~np.isfinite(weights)).tolist():
            value = "NaN" if np.isnan(weights[bad[0]]) else "infinity"
            raise RunError(f"{where} {value} for step {bad[0]}.")
        return weights
