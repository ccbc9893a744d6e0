"""Refusing arrays that NumPy would silently broadcast into the wrong answer."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.errors import UsageError


def check_fits(name: str, shape: tuple[int, ...], /, **others: ArrayLike) -> None:
    """Each of `others` must be one number, or stretch to this shape without enlarging it."""
    for other, array in others.items():
        found = np.shape(array)
        sides = zip(reversed(found), reversed(shape), strict=False)
        if len(found) > len(shape) or any(side not in (1, wanted) for side, wanted in sides):
            raise UsageError(f"{other} has shape {found}, which does not fit {name}, of {shape}.")


def check_alike(**arrays: ArrayLike) -> None:
    """All must fit the largest."""
    largest = max(arrays, key=lambda name: (np.size(arrays[name]), np.ndim(arrays[name])))
    shape = np.shape(arrays[largest])
    check_fits(largest, shape, **arrays)
