"""What every action distribution can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from pgarcade.data.distributions.choice import Choice

Array = Any  # NumPy's or torch's: the loss and the inspector share each formula
OneAction = Any  # an index, or an array with a number for each dimension


def exp(x: Array) -> Array:
    if isinstance(x, np.ndarray):
        return np.exp(x)
    return x.exp()


class Distribution(ABC):
    """The formulas of one kind of action. It holds none of a policy's numbers.

    They are passed in as `parameters`, which has a row for each state and sets π(·|s) there. A step
    keeps only a `record` of its row. `kl`, `columns`, `show` and `chances` read such records.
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
        """Make them, in torch, from the network's outputs followed by the shared parameters."""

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
        """What each step keeps of its parameters, which is all of them unless they are too many.

        If `like` is an earlier record, the new one covers the same actions, so the two compare.
        """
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
        self,
        record: np.ndarray,
        action: OneAction,
        after: np.ndarray | None = None,
        greedy: bool = False,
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
        """[step, alternative]: each alternative's share in V, the mean of their Q."""

    @abstractmethod
    def alternative_actions(self, taken: np.ndarray, fresh: Callable[[], np.ndarray]) -> np.ndarray:
        """The first alternative at every step, then the second, and so on. `fresh` draws anew."""

    @abstractmethod
    def preference(self, parameters: np.ndarray, action: OneAction) -> np.ndarray:
        """For saliency: a row of numbers for each state, which move when the choice does."""

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """The names of what a person at the keys can do."""

    @abstractmethod
    def by_hand(self, move: int, parameters: np.ndarray) -> np.ndarray:
        """One of `moves`, as an action in each state."""

    @abstractmethod
    def read_answer(self, answer: object) -> np.ndarray:
        """Parameters, from what somebody's own agent returned. ValueError says what was wanted."""


def as_numbers(value: object) -> np.ndarray:
    """Numbers, an array or a tensor as floats, or NaN if it is none of these."""
    if isinstance(value, bytearray | memoryview):
        return np.array(np.nan)
    try:
        if hasattr(value, "tolist"):
            value = value.tolist()
        if np.asarray(value).dtype.kind in "SU":  # NumPy would read the text "3" as 3
            return np.array(np.nan)
        return np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)
