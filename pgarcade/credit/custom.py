"""A student's own estimator: a NumPy function from one episode to its weights."""

import itertools
from collections.abc import Callable, Iterator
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
        weights = np.zeros_like(seen.rewards)
        for steps, copy in _episodes(seen):
            last = steps.stop - 1
            if seen.terminated[last, copy] or seen.truncated[last, copy]:
                final_value = seen.final_values[last, copy]
            else:  # the rollout stopped in mid-episode
                final_value = seen.values[last + 1, copy]
            episode = _WatchedEpisode(
                rewards=seen.rewards[steps, copy].copy(),
                actions=actions[steps, copy].copy(),
                log_probs=log_prob[steps, copy].copy(),
                values=seen.values[steps, copy].copy(),
                final_value=float(final_value),
                terminated=bool(seen.terminated[last, copy]),
                gamma=gamma,
                observations=observations((steps, copy)),
            )
            weights[steps, copy] = self._call(episode)
            self.reads_values |= "values_were_read" in vars(episode)
        return weights

    def _call(self, episode: Episode) -> np.ndarray:
        result = self._function(episode)
        where = f"{self._function} returned"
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
        bad_steps = np.flatnonzero(~np.isfinite(weights))
        if len(bad_steps):
            value = "NaN" if np.isnan(weights[bad_steps[0]]) else "infinity"
            raise RunError(f"{where} {value} for step {bad_steps[0]}.")
        return weights


def _episodes(seen: Experience) -> Iterator[tuple[slice, int]]:
    """The steps and the copy of each episode in a batch, or of each piece of one."""
    ended = seen.ended
    for copy in range(ended.shape[1]):
        length = int(seen.valid[:, copy].sum())
        after_each_end = (np.flatnonzero(ended[:, copy]) + 1).tolist()
        edges = sorted({0, *after_each_end, length})
        for start, stop in itertools.pairwise(edges):
            yield slice(start, stop), copy
