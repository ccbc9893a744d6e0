"""A bell curve for each dimension of a continuous action.

Its parameters are every mean μ, and then every log σ. They and its samples are in standard units,
in which the bounds are −1 and 1, so that lopsided or tiny bounds learn like any others. All that it
reports is in the environment's own units.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import Array, Distribution, exp
from pgarcade.text import digits_apart

FIRST_STD = 0.5  # in standard units, so 95% of an untrained policy's samples are within bounds
LOG_ROOT_TAU = 0.5 * math.log(math.tau)
WIDEST_SHOWN = 500  # in σ. Between wider bounds, a bell would be a hair
UNBOUNDED = 1e18  # some environments write infinity as the largest float


@dataclass(frozen=True)
class Bells:
    """One number for each dimension, in the environment's units."""

    names: tuple[str, ...]
    mean: tuple[float, ...]
    std: tuple[float, ...]
    sampled: tuple[float, ...]  # before clipping
    low: tuple[float, ...]  # these may be infinite
    high: tuple[float, ...]
    mean_after: tuple[float, ...] = ()  # once the update was made
    std_after: tuple[float, ...] = ()

    def reach(self, index: int) -> tuple[float, float]:
        """A stretch to draw over: a little past the bounds, and always with the sample in it."""
        mean, std, low, high = self.mean[index], self.std[index], self.low[index], self.high[index]
        if high - low > WIDEST_SHOWN * std:
            low, high = mean - 3 * std, mean + 3 * std
        margin, marks = (high - low) / 8 or std, (mean, self.sampled[index])
        return min(low, *marks) - margin, max(high, *marks) + margin

    def density(self, index: int, at: np.ndarray, after: bool = False) -> np.ndarray:
        mean, std = (self.mean_after, self.std_after) if after else (self.mean, self.std)
        return np.exp(-0.5 * ((at - mean[index]) / std[index]) ** 2 - LOG_ROOT_TAU) / std[index]

    def figures(self, index: int) -> list[str]:
        """The sample, μ and σ, in enough digits to show an update in any units."""
        least = _decimals(self.std[index])

        def written(sign: str, *rows: tuple[float, ...]) -> str:
            values = [row[index] for row in rows if row]
            digits = digits_apart(values[0], values[-1], least, least + 2)
            return "→".join(f"{value:{sign}.{digits}f}" for value in values)

        texts = (
            written("+", self.sampled),
            f"μ {written('+', self.mean, self.mean_after)}",
            f"σ {written('', self.std, self.std_after)}",
        )
        return [text.replace("-", "−") for text in texts]


@dataclass(frozen=True)
class Gaussian(Distribution):
    names: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    first_std: float = 0.0  # in the environment's units. 0 takes it from the bounds

    @property
    def outputs(self) -> int:
        return len(self.names)

    @property
    def shared(self) -> tuple[float, ...]:
        return (math.log(FIRST_STD),) * self.outputs

    def parameters(self, outputs: Array) -> Array:
        return outputs

    def _split(self, parameters: Array) -> tuple[Array, Array]:
        return parameters[..., : self.outputs], parameters[..., self.outputs :]

    def sample(self, parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        mean, log_std = self._split(parameters)
        return mean + np.exp(log_std) * rng.standard_normal(mean.shape, np.float32)

    def at_random(self, rng: np.random.Generator, copies: int) -> np.ndarray:
        return FIRST_STD * rng.standard_normal((copies, self.outputs), np.float32)

    def greedy(self, parameters: np.ndarray) -> np.ndarray:
        return self._split(parameters)[0]

    def log_prob(self, parameters: Array, actions: Array) -> Array:
        """The log density of the sample before clipping. Its gradient in μ is (a − μ)/σ²."""
        mean, log_std = self._split(parameters)
        z = (actions - mean) * exp(-log_std)
        return -(0.5 * z * z + log_std).sum(-1) - self._constant

    def entropy(self, parameters: Array) -> Array:
        return self._split(parameters)[1].sum(-1) + (self._constant + self.outputs / 2)

    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        (mean, log_std), (new_mean, new_log_std) = self._split(before), self._split(after)
        spread = (np.exp(2 * log_std) + (mean - new_mean) ** 2) * np.exp(-2 * new_log_std)
        return (new_log_std - log_std + (spread - 1) / 2).sum(-1)

    def breadth(self, entropy: float) -> float:
        """The typical σ, as a share of the first."""
        log_std = (entropy - self._constant) / self.outputs - 0.5
        return math.exp(min(log_std - math.log(FIRST_STD), 0))

    def columns(self, parameters: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        mean, std = self._bell(parameters)
        clipped = self.clipped(actions)
        form = " ".join(f"{{:.{_decimals(reach)}f}}" for reach in self._units[1])
        names = [form.format(*row).replace("-", "−") for row in clipped.tolist()]
        return {
            "action": clipped,
            "action_name": np.array(names, dtype=str),
            "mean": mean,
            "std": std,
            "sampled": self.in_units(actions),
        }

    def show(self, parameters: np.ndarray, action: Any, after: np.ndarray | None = None) -> Bells:
        later = () if after is None else self._bell(after)
        rows: Any = (*self._bell(parameters), self.in_units(action), self.low, self.high, *later)
        return Bells(self.names, *(tuple(map(float, row)) for row in rows))

    def in_units(self, actions: np.ndarray) -> np.ndarray:
        """From standard units to the environment's."""
        middle, reach = self._units
        return middle + reach * actions

    def clipped(self, actions: np.ndarray) -> np.ndarray:
        """What the environment receives."""
        return np.minimum(np.maximum(self.in_units(actions), self.low), self.high)

    def _bell(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, log_std = self._split(parameters)
        return self.in_units(mean), self._units[1] * np.exp(log_std)

    @cached_property
    def _units(self) -> np.ndarray:
        bounds = zip(self.low, self.high, strict=True)
        return np.array([_middle_and_reach(*pair, self.first_std) for pair in bounds]).T

    @cached_property
    def _constant(self) -> float:
        """Changing units adds a constant to log π, and leaves ratios and gradients alone."""
        return float((LOG_ROOT_TAU + np.log(self._units[1])).sum())


def _decimals(scale: float) -> int:
    """Enough to show a hundredth of it."""
    return min(max(2 - math.floor(math.log10(scale)), 0), 12)


def _middle_and_reach(low: float, high: float, first_std: float) -> tuple[float, float]:
    """With no bound on a side, or a σ chosen by hand, it starts as near 0 as it may."""
    half = (high - low) / 2
    if not first_std and max(-low, high) < UNBOUNDED:
        return (low + high) / 2, half or 1.0
    reach = first_std / FIRST_STD or 1.0
    margin = min(reach, half)
    return min(max(0.0, low + margin), high - margin), reach
