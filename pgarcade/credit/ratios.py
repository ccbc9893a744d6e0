"""Learning from steps that an older policy π′ gathered."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.credit.shapes import check_alike

TINY = 1e-300  # stands in for 0 in a logarithm or a divisor


def importance_ratio(log_prob: ArrayLike, acting_log_prob: ArrayLike) -> np.ndarray:
    """π(a|s) / π′(a|s)."""
    check_alike(log_prob=log_prob, acting_log_prob=acting_log_prob)
    return np.exp(np.asarray(log_prob, dtype=np.float64) - np.asarray(acting_log_prob))


def is_clipped(ratio: ArrayLike, weight: ArrayLike, clip: float) -> np.ndarray:
    """PPO clips a step if its ratio is above 1 + ε with w > 0, or below 1 − ε with w < 0.

    ε is `clip`, and a `clip` of 0 turns the rule off.
    """
    check_alike(ratio=ratio, weight=weight)
    moved_the_way_it_was_pushed = np.sign(weight) * np.subtract(ratio, 1)
    return (moved_the_way_it_was_pushed > clip) & (clip > 0)


def applied_weight(ratio: ArrayLike, weight: ArrayLike, clip: float = 0.0) -> np.ndarray:
    """What multiplies ∇log π: ratio × weight, or 0 where clipped.

    Multiplying ∇log π by this gives the gradient of ratio × weight, as ∇(π/π′) = (π/π′) ∇log π.
    """
    return np.where(is_clipped(ratio, weight, clip), 0.0, np.multiply(ratio, weight))


def effective_sample_size(ratio: ArrayLike) -> float:
    """(Σ ratio)² / Σ ratio²: how many fresh steps these reused ones are worth."""
    return float(np.sum(ratio) ** 2 / max(np.square(ratio).sum(), TINY))


def kl_divergence(ratio: ArrayLike) -> float:
    """KL(π′ ‖ π), estimated as the mean of ratio − 1 − log ratio, whose terms are never < 0."""
    log_ratio = np.log(np.maximum(ratio, TINY))
    return float(np.mean(np.subtract(ratio, 1) - log_ratio))
