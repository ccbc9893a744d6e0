"""What every action distribution can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from pgarcade.data.distributions.choice import Choice

Array = Any  # NumPy's or torch's: the loss and the inspector share each formula


def exp(x: Array) -> Array:
    return np.exp(x) if isinstance(x, np.ndarray) else x.exp()


class Distribution(ABC):
    """It holds no numbers. `parameters` has a row for each state, which sets π(·|s) there.

    A step keeps only a `record` of them. `kl`, `columns`, `show` and `chances` read records.
    """

    measure = "chance"  # what π(a|s) is called
    log_measure = "log-prob"
    output_name = "a probability for each action"
    own_columns: tuple[str, ...] = ()  # of the step table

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

    def record(
        self, parameters: np.ndarray, actions: np.ndarray, like: np.ndarray | None = None
    ) -> np.ndarray:
        """What each step keeps: here, all. `like` is an earlier record, to be compared with."""
        return parameters

    def readable(self, name: str) -> str:
        """An action's name, for a screen."""
        return name

    def in_units(self, actions: np.ndarray) -> np.ndarray:
        """Samples as a person should see them."""
        return actions

    @abstractmethod
    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        """The step table's `action` and `action_name`, and its `own_columns`."""

    @abstractmethod
    def show(
        self, record: np.ndarray, action: Any, after: np.ndarray | None = None, greedy: bool = False
    ) -> Choice:
        """One step, for a screen to draw. `after` is its record once the update was made."""

    @property
    @abstractmethod
    def alternatives(self) -> tuple[str, ...]:
        """What could be done at a step, each of which has a Q of its own."""

    @abstractmethod
    def taken(self, actions: np.ndarray) -> np.ndarray:
        """Each action's place among the alternatives."""

    @abstractmethod
    def chances(self, records: np.ndarray, greedy: bool = False) -> np.ndarray:
        """[step, alternative]: what each counts for in V."""

    @abstractmethod
    def alternative_actions(self, taken: np.ndarray, fresh: Callable[[], np.ndarray]) -> np.ndarray:
        """Each alternative at every step, one block after another. `fresh` makes new draws."""

    @abstractmethod
    def preference(self, parameters: np.ndarray, action: Any) -> np.ndarray:
        """For saliency: a row of numbers for each state, which move when the choice does."""

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """The names of what a person at the keys can do."""

    @abstractmethod
    def by_hand(self, move: int, parameters: np.ndarray) -> np.ndarray:
        """One of `moves`, as an action in each state."""

    @abstractmethod
    def read_answer(self, answer: Any) -> np.ndarray:
        """Parameters, from what somebody's own agent returned. ValueError says what was wanted."""


def as_numbers(value: Any) -> np.ndarray:
    """Numbers, an array or a tensor as floats, or NaN if it is none of these."""
    if isinstance(value, bytearray | memoryview):
        return np.array(np.nan)
    try:
        listed = value.tolist() if hasattr(value, "tolist") else value
        if np.asarray(listed).dtype.kind in "SU":  # NumPy would read the text "3" as 3
            return np.array(np.nan)
        return np.array(listed, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)
