"""What is subtracted from the credit, and the optional rescaling after it."""

import numpy as np


def leave_one_out(credit: np.ndarray) -> np.ndarray:
    """b_(t,i) = the mean of credit_(t,j) over the other episodes j ≠ i.

    An episode inside its own baseline would shrink the gradient by (N−1)/N.
    """
    episodes = credit.shape[1]
    return (credit.sum(axis=1, keepdims=True) - credit) / (episodes - 1)


def normalized(weights: np.ndarray) -> tuple[np.ndarray, float, float]:
    """(w − mean) / spread, with the mean and the spread that were used."""
    mean = float(weights.mean())
    spread = float(weights.std())
    if spread < 1e-8:  # one step, or equal weights: there is no spread to divide by
        spread = 1.0
    return (weights - mean) / spread, mean, spread


def group_leave_one_out(credit: np.ndarray, group: int) -> np.ndarray:
    """The same, among each `group` neighbouring episodes, which shared one start. This is RLOO."""
    return leave_one_out(credit.reshape(-1, group)).reshape(credit.shape)


def group_spread(credit: np.ndarray, group: int) -> np.ndarray:
    """What GRPO divides by. A group of equal returns has weights of 0, and is left alone."""
    spread = credit.reshape(-1, group).std(axis=1)
    return np.where(spread < 1e-8, 1.0, spread).repeat(group).reshape(credit.shape)
