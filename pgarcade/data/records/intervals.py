"""How sure a figure is."""

import math
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
AT_ONCE = 100  # resamples, so that many values need little memory
FEWEST_VALUES = 5
MEDIAN_COVERAGE = 0.9


class MedianInterval(NamedTuple):
    low: float
    high: float
    coverage: float  # the chance that the true median lies between them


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
    # A row for each distinct value and one for the unseen; a column for each end of the interval.
    outcomes = np.vstack([np.column_stack([distinct, distinct]), _unseen(distinct, len(values))])
    counts = np.append(counts, 1)
    rng = np.random.default_rng(0)
    means = [rng.dirichlet(counts, AT_ONCE) @ outcomes for _ in range(RESAMPLES // AT_ONCE)]
    low_means, high_means = np.vstack(means).T
    return float(np.percentile(low_means, 2.5)), float(np.percentile(high_means, 97.5))


def _unseen(ascending: np.ndarray, sample_size: int) -> np.ndarray:
    """A low value and a high one that the sample might have missed."""
    lowest = ascending[0]
    highest = ascending[-1]
    spread = highest - lowest
    if spread == 0:
        spread = abs(lowest)
    beyond = spread * math.cbrt(16 / sample_size)  # sized by simulation: see its test
    return np.array([min(lowest - beyond, 0), max(highest + beyond, 0)])


def median_interval(values: list[float]) -> MedianInterval:
    """The narrowest pair of the values with a coverage of 90% or more, or else the whole range.

    Only order matters, so infinity can stand for "not within the budget".
    """
    ordered = sorted(values)
    size = len(values)

    def coverage(trimmed: int) -> float:
        """Each value falls on either side of the median as a coin does."""
        ways_to_miss_below = sum(math.comb(size, below) for below in range(trimmed + 1))
        return 1 - 2 * ways_to_miss_below / 2**size

    wide_enough = [each for each in range(size // 2) if coverage(each) >= MEDIAN_COVERAGE]
    trimmed = max(wide_enough, default=0)  # from each end
    return MedianInterval(ordered[trimmed], ordered[-1 - trimmed], coverage(trimmed))
