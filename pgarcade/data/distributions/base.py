"""What every action distribution can do."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

Array = Any  # NumPy's or torch's: the loss and the inspector share each formula


def exp(x: Array) -> Array:
    return np.exp(x) if isinstance(x, np.ndarray) else x.exp()


class Distribution(ABC):
    """It holds no numbers. `parameters` has a row for each state, which sets π(·|s) there."""

    @property
    @abstractmethod
    def outputs(self) -> int:
        """How many numbers the network gives for each state."""

    @property
    def shared(self) -> tuple[float, ...]:
        """The first values of any parameters that are learned, but are the same in every state."""
        return ()

    @abstractmethod
    def parameters(self, outputs: Array) -> Array:
        """From the network's outputs followed by the shared parameters, in torch."""

    @abstractmethod
    def at_random(self, rng: np.random.Generator, copies: int) -> np.ndarray:
        """What an untrained policy might do."""

    @abstractmethod
    def sample(self, parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """a ~ π(·|s)."""

    @abstractmethod
    def greedy(self, parameters: np.ndarray) -> np.ndarray:
        """The likeliest action."""

    @abstractmethod
    def log_prob(self, parameters: Array, actions: Array) -> Array:
        """log π(a|s)."""

    @abstractmethod
    def entropy(self, parameters: Array) -> Array:
        """H = −E log π(a|s)."""

    @abstractmethod
    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """KL(before ‖ after)."""

    @abstractmethod
    def breadth(self, entropy: float) -> float:
        """How much it still explores: 1 when untrained, and 0 when it is certain."""

    def in_units(self, actions: np.ndarray) -> np.ndarray:
        """Samples as a person should see them."""
        return actions

    @abstractmethod
    def columns(self, parameters: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        """The step table's `action` and `action_name`, and any columns of its own."""

    @abstractmethod
    def show(self, parameters: np.ndarray, action: Any, after: np.ndarray | None = None) -> Any:
        """One state's row as plain data, for a screen to draw."""
