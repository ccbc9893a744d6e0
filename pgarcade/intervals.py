"""How sure a figure is."""

import math

import numpy as np

RESAMPLES = 2000


def mean_interval(values: list[float]) -> tuple[float, float] | None:
    """A 95% interval for the mean: by bootstrap, since returns are seldom bell-shaped."""
    if len(values) < 2:
        return None
    distinct, counts = np.unique(values, return_counts=True)
    rng = np.random.default_rng(0)
    means = [
        rng.multinomial(len(values), counts / len(values)) @ distinct for _ in range(RESAMPLES)
    ]
    low, high = np.percentile(means, [2.5, 97.5]) / len(values)
    return float(low), float(high)


def median_interval(values: list[float]) -> tuple[float, float, float]:
    """Two of the values, and the chance that the true median lies between them.

    It takes the narrowest pair with a chance of 90% or more, or else the whole range. Only order
    matters, so infinity can stand for "not within the budget".
    """
    ordered, n = sorted(values), len(values)

    def coverage(trimmed: int) -> float:
        return 1 - 2 * sum(math.comb(n, k) for k in range(trimmed + 1)) / 2**n

    trimmed = max((k for k in range(n // 2) if coverage(k) >= 0.9), default=0)
    return ordered[trimmed], ordered[-1 - trimmed], coverage(trimmed)
