"""How sure a figure is."""

import math

import numpy as np

RESAMPLES = 2000
AT_ONCE = 100
FEWEST_VALUES = 5


def mean_interval(values: list[float]) -> tuple[float, float] | None:
    """A 95% interval for the mean. None for too few values, or if all are 0, which sets no scale.

    Returns are skewed, and a small sample misses the rare ones, so a plain bootstrap is too sure.
    This one weighs the values at random together with one that has not been seen yet: a low one
    for the lower end, a high one for the upper (Gaffke's bound). That one lies past the sample's
    range, and at least as far as 0, the return of an episode that was paid nothing.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(values) < FEWEST_VALUES or not distinct.any():
        return None
    spread = np.ptp(distinct) or abs(distinct[0])
    beyond = spread * math.cbrt(16 / len(values))  # sized by simulation: see its test
    unseen = np.array([min(distinct[0] - beyond, 0), max(distinct[-1] + beyond, 0)])
    rng, counts = np.random.default_rng(0), np.append(counts, 1)
    outcomes = np.vstack([np.column_stack([distinct, distinct]), unseen])
    means = [rng.dirichlet(counts, AT_ONCE) @ outcomes for _ in range(RESAMPLES // AT_ONCE)]
    lows, highs = np.vstack(means).T
    return float(np.percentile(lows, 2.5)), float(np.percentile(highs, 97.5))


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
