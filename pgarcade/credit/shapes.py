"""Refusing arrays that NumPy would silently broadcast into the wrong answer."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.errors import UsageError


def _stretches_to(found: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """NumPy pairs two shapes from their last axes, and stretches an axis of length 1."""
    if len(found) > len(shape):
        return False
    axes = zip(reversed(found), reversed(shape), strict=False)
    return all(length in (1, wanted) for length, wanted in axes)


def check_fits(name: str, shape: tuple[int, ...], /, **others: ArrayLike) -> None:
    """Each of `others` must be one number, or stretch to this shape without enlarging it."""
    for other, array in others.items():
        found = np.shape(array)
        if not _stretches_to(found, shape):
            raise UsageError(f"{other} has shape {found}, which does not fit {name}, of {shape}.")


def check_alike(**arrays: ArrayLike) -> None:
    """Each array must fit the largest of them."""
    largest = max(arrays, key=lambda name: (np.size(arrays[name]), np.ndim(arrays[name])))
    shape = np.shape(arrays[largest])
    check_fits(largest, shape, **arrays)
