"""A bell curve for each dimension of a continuous action.

Its parameters are every mean μ, and then every log σ. They and its samples are in standard units,
in which the bounds are −1 and 1, so that lopsided or tiny bounds learn like any others. All that it
reports is in the environment's own units.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import Array, Distribution, as_numbers, exp
from pgarcade.data.distributions.choice import LOG_ROOT_TAU, Bell, Choice, decimals_for
from pgarcade.text import number

FIRST_STD = 0.5  # in standard units, so 95% of an untrained policy's samples are within bounds
UNBOUNDED = 1e18  # some environments write infinity as the largest float
# What a person's keys do to the first two dimensions, in standard units.
NUDGES = {"stay": (0, 0), "left": (-1, 0), "right": (1, 0), "down": (0, -1), "up": (0, 1)}


@dataclass(frozen=True)
class Gaussian(Distribution):
    names: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    first_std: float = 0.0  # in the environment's units. 0 takes it from the bounds

    measure, log_measure, output_name = "density", "log-density", "a bell curve"
    own_columns = ("mean", "std", "sampled")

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

    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        mean, std = self._bell(records)
        clipped = self.clipped(actions)
        form = " ".join(f"{{:.{decimals_for(reach)}f}}" for reach in self._units[1])
        names = [form.format(*row).replace("-", "−") for row in clipped.tolist()]
        usual = {"action": clipped, "action_name": np.array(names, dtype=str)}
        return usual | {"mean": mean, "std": std, "sampled": self.in_units(actions)}

    def show(
        self, record: np.ndarray, action: Any, after: np.ndarray | None = None, greedy: bool = False
    ) -> Choice:
        bells = np.array([self._bell(each) for each in (record, after) if each is not None])
        curves = [tuple(map(tuple, each)) for each in bells.transpose(2, 0, 1).tolist()]
        sampled = self.in_units(action).tolist()
        shown = tuple(map(Bell, self.names, sampled, self.low, self.high, curves))
        if greedy:
            return Choice("the likeliest: μ itself, with no noise", bells=shown)
        sample, mean, std = replace(shown[0], curves=curves[0][:1]).figures
        noise = number((sampled[0] - curves[0][0][0]) / curves[0][0][1])
        return Choice(f"μ + σ × noise: {mean[2:]} + {std[2:]} × {noise} = {sample}", bells=shown)

    @property
    def alternatives(self) -> tuple[str, ...]:
        """Continuous actions cannot be listed, so a fresh draw stands for all the others."""
        return "this draw", "any draw"

    def taken(self, actions: np.ndarray) -> np.ndarray:
        return np.zeros(len(actions), int)

    def chances(self, records: np.ndarray, greedy: bool = False) -> np.ndarray:
        return np.tile([0.0, 1.0], (len(records), 1))

    def alternative_actions(self, taken: np.ndarray, fresh: Callable[[], np.ndarray]) -> np.ndarray:
        return np.concatenate([taken, fresh()])

    def preference(self, parameters: np.ndarray, action: Any) -> np.ndarray:
        return self.greedy(parameters)

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(NUDGES)[: 1 + 2 * self.outputs]

    def by_hand(self, move: int, parameters: np.ndarray) -> np.ndarray:
        nudge = np.pad(NUDGES[self.moves[move]], (0, self.outputs))[: self.outputs]
        return np.tile(nudge, (len(parameters), 1)).astype(np.float32)

    def read_answer(self, answer: Any) -> np.ndarray:
        wanted = f"(mean, std) of an action of {self.outputs} numbers, with std above 0"
        try:
            mean, std = (np.broadcast_to(as_numbers(each).ravel(), self.outputs) for each in answer)
        except (TypeError, ValueError):
            raise ValueError(wanted) from None
        if not (isinstance(answer, tuple) and np.isfinite([mean, std]).all() and (std > 0).all()):
            raise ValueError(wanted)
        middle, reach = self._units
        return np.concatenate([(mean - middle) / reach, np.log(std / reach)])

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


def _middle_and_reach(low: float, high: float, first_std: float) -> tuple[float, float]:
    """With no bound on a side, or a σ chosen by hand, it starts as near 0 as it may."""
    half = (high - low) / 2
    if not first_std and max(-low, high) < UNBOUNDED:
        return (low + high) / 2, half or 1.0
    reach = first_std / FIRST_STD or 1.0
    margin = min(reach, half)
    return min(max(0.0, low + margin), high - margin), reach
