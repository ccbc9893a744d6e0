"""A softmax over the legal actions alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import Array
from pgarcade.data.distributions.categorical import Bars, Categorical

# Its exponential is exactly 0. Unlike −∞ it keeps 0 · log 0 at 0, so every formula still holds.
ILLEGAL = -1e30


def only_legal(outputs: Array, legal: Array) -> Array:
    """The network's outputs, with no chance left for an illegal action and no gradient to it."""
    return outputs.masked_fill(legal == 0, ILLEGAL)


@dataclass(frozen=True)
class Masked(Categorical):
    def show(self, parameters: np.ndarray, action: Any, after: np.ndarray | None = None) -> Bars:
        illegal = np.flatnonzero(parameters < ILLEGAL / 2)
        return replace(super().show(parameters, action, after), illegal=tuple(illegal.tolist()))
