"""A batch of steps, as it was played."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Rollout:
    """A batch as it was played. Arrays are [step, copy], apart from `observations`."""

    valid: np.ndarray  # false in the padding after a whole episode's end
    actions: np.ndarray
    records: np.ndarray  # what is kept of each step's action distribution π(·|s), for display
    log_prob: np.ndarray
    entropy: np.ndarray
    values: np.ndarray  # V(s_t), with one more row for the state after the last step
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray  # stopped by a time limit
    final_values: np.ndarray  # V of the last state where truncated, else 0
    rows: np.ndarray  # where each valid step's observation is in `observations`
    observations: np.ndarray  # one for each valid step
    ref_log_prob: np.ndarray | None = None  # log π_ref, from the language model before this run
    unscored: np.ndarray | None = None  # true in the episodes that do not count in the score

    @property
    def drift(self) -> np.ndarray:
        """log π − log π_ref. Its sum over an answer estimates the KL from the starting model."""
        if self.ref_log_prob is None:
            return np.zeros_like(self.log_prob)
        return self.log_prob - self.ref_log_prob

    @classmethod
    def side_by_side(cls, rollouts: list[Self]) -> Self:
        """Join the batches of several collectors, or several rounds of play, by the copy axis."""
        if len(rollouts) == 1:
            return rollouts[0]
        tables = []
        observations_before = 0
        for rollout in rollouts:
            tables.append(rollout.columns() | {"rows": rollout.rows + observations_before})
            observations_before += len(rollout.observations)
        columns = {name: _joined([table[name] for table in tables]) for name in tables[0]}
        observations = np.concatenate([rollout.observations for rollout in rollouts])
        return cls(**columns, observations=observations)

    def first(self, copies: int) -> Self:
        """Keep only the first `copies` copies. The others did not play in this round."""
        kept = {name: column[:, :copies] for name, column in self.columns().items()}
        return replace(self, **kept)

    def columns(self) -> dict[str, np.ndarray]:
        """The arrays that are [step, copy]."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        del arrays["observations"]
        return {name: array for name, array in arrays.items() if array is not None}


def _joined(columns: list[np.ndarray]) -> np.ndarray:
    """Arrays of [step, copy, …] side by side, with zeros below the shorter ones."""
    longest = max(map(len, columns))
    padded = []
    for column in columns:
        below = (0, longest - len(column))
        other_axes = [(0, 0)] * (column.ndim - 1)
        padded.append(np.pad(column, [below, *other_axes]))
    return np.concatenate(padded, axis=1)
