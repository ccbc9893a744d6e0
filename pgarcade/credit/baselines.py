"""What is subtracted from the credit, and the optional rescaling after it."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.errors import UsageError


def leave_one_out(credit: ArrayLike) -> np.ndarray:
    """b_(t,i) = the mean of credit_(t,j) over the other episodes j ≠ i.

    An episode inside its own baseline would shrink the gradient by (N−1)/N.
    """
    credit = np.asarray(credit)
    if credit.ndim < 2 or (episodes := credit.shape[1]) < 2:
        raise UsageError(
            f"credit has shape {credit.shape}. It must be [step, episode], with 2 episodes or more."
        )
    return (credit.sum(axis=1, keepdims=True) - credit) / (episodes - 1)


def normalized(weights: ArrayLike) -> tuple[np.ndarray, float, float]:
    """(w − mean) / spread, with the mean and the spread that were used."""
    weights = np.asarray(weights)
    mean = float(weights.mean())
    spread = float(weights.std())
    if spread < 1e-8:  # one step, or equal weights: there is no spread to divide by
        spread = 1.0
    return (weights - mean) / spread, mean, spread


def group_leave_one_out(credit: ArrayLike, group: int) -> np.ndarray:
    """The same, among each `group` neighbouring episodes, which shared one start. This is RLOO."""
    credit = np.atleast_1d(credit)
    if group < 2 or credit.shape[-1] % group:
        raise UsageError(f"{credit.shape[-1]} episodes do not divide into groups of {group}.")
    return leave_one_out(credit.reshape(-1, group)).reshape(credit.shape)


def group_spread(credit: np.ndarray, group: int) -> np.ndarray:
    """Each group's standard deviation, or 1 where its returns are equal and its weights are 0."""
    spread = credit.reshape(-1, group).std(axis=1)
    return np.where(spread < 1e-8, 1.0, spread).repeat(group).reshape(credit.shape)


def group_mean(credit: np.ndarray, group: int) -> np.ndarray:
    """GRPO's baseline. Unlike RLOO's, it includes the episode itself."""
    return credit.reshape(-1, group).mean(axis=1).repeat(group).reshape(credit.shape)


def group_sample_spread(credit: np.ndarray, group: int) -> np.ndarray:
    """What GRPO divides by, as TRL has it: the sample standard deviation, plus 1e-4."""
    return credit.reshape(-1, group).std(axis=1, ddof=1).repeat(group).reshape(credit.shape) + 1e-4
