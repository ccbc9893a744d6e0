"""Baselines, which are subtracted from the credit, and ways to rescale the resulting weights."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.errors import UsageError

NO_SPREAD = 1e-8  # a smaller one is only rounding
GRPO_EPSILON = 1e-4


def leave_one_out(credit: ArrayLike) -> np.ndarray:
    """b_(t,i) = the mean of credit_(t,j) over the other episodes j ≠ i.

    A mean over all N episodes, including i, would scale the expected gradient by (N−1)/N.
    """
    credit = np.asarray(credit)
    if credit.ndim < 2 or credit.shape[1] < 2:
        raise UsageError(
            f"credit has shape {credit.shape}. It must be [step, episode], with 2 episodes or more."
        )
    sum_of_others = credit.sum(axis=1, keepdims=True) - credit
    others = credit.shape[1] - 1
    return sum_of_others / others


def normalized(weights: ArrayLike) -> tuple[np.ndarray, float, float]:
    """Return (w − mean) / spread, the mean, and the spread, which is the standard deviation."""
    weights = np.asarray(weights)
    mean = float(weights.mean())
    spread = float(weights.std())
    if spread < NO_SPREAD:  # one step, or equal weights: there is no spread to divide by
        spread = 1.0
    return (weights - mean) / spread, mean, spread


def group_leave_one_out(credit: ArrayLike, group: int) -> np.ndarray:
    """RLOO's baseline: `leave_one_out` within each `group` adjacent episodes that share a start."""
    credit = np.atleast_1d(credit)
    if group < 2 or credit.shape[-1] % group:
        raise UsageError(f"{credit.shape[-1]} episodes do not divide into groups of {group}.")
    return leave_one_out(credit.reshape(-1, group)).reshape(credit.shape)


def group_spread(credit: np.ndarray, group: int) -> np.ndarray:
    """Each group's standard deviation. It is 1 if the returns are equal, to avoid dividing by 0."""
    spread = credit.reshape(-1, group).std(axis=1)
    spread[spread < NO_SPREAD] = 1.0
    return _for_each_member(spread, like=credit)


def group_mean(credit: np.ndarray, group: int) -> np.ndarray:
    """GRPO's baseline is the group's mean. Unlike RLOO's, it includes the episode itself."""
    mean = credit.reshape(-1, group).mean(axis=1)
    return _for_each_member(mean, like=credit)


def group_sample_spread(credit: np.ndarray, group: int) -> np.ndarray:
    """GRPO divides by the group's sample standard deviation plus 1e-4, as the TRL library does."""
    spread = credit.reshape(-1, group).std(axis=1, ddof=1)
    return _for_each_member(spread + GRPO_EPSILON, like=credit)


def _for_each_member(of_groups: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Give each episode its group's number, in an array of the credit's shape."""
    group = like.size // of_groups.size
    return of_groups.repeat(group).reshape(like.shape)
