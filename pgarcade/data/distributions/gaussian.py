"""A bell curve for each dimension of a continuous action.

Its parameters are every mean μ, and then every log σ. They and its samples are in standard units,
in which the bounds are −1 and 1, so that lopsided or tiny bounds learn like any others. All that it
reports is in the environment's own units.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgarcade.data.distributions.base import Array, Distribution, OneAction, as_numbers, exp
from pgarcade.data.distributions.choice import LOG_ROOT_TAU, Bell, Choice, decimals_for
from pgarcade.text import number

FIRST_STD = 0.5  # in standard units, so 95% of an untrained policy's samples are within bounds
UNBOUNDED = 1e18  # some environments write infinity as the largest float
# What a person's keys do to the first two dimensions, in standard units.
NUDGES = {"stay": (0, 0), "left": (-1, 0), "right": (1, 0), "down": (0, -1), "up": (0, 1)}


class _ActionUnits(NamedTuple):
    """In each dimension, an action in the environment's units is middle + reach × standard."""

    middle: np.ndarray
    reach: np.ndarray


@dataclass(frozen=True)
class Gaussian(Distribution):
    names: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    first_std: float = 0.0  # in the environment's units. 0 takes it from the bounds

    measure = "density"
    log_measure = "log-density"
    output_name = "a bell curve"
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
        noise = rng.standard_normal(mean.shape, np.float32)
        return mean + np.exp(log_std) * noise

    def at_random(self, rng: np.random.Generator, copies: int) -> np.ndarray:
        return FIRST_STD * rng.standard_normal((copies, self.outputs), np.float32)

    def greedy(self, parameters: np.ndarray) -> np.ndarray:
        mean, _ = self._split(parameters)
        return mean

    def log_prob(self, parameters: Array, actions: Array) -> Array:
        """The log density of the sample before clipping. Its gradient in μ is (a − μ)/σ²."""
        mean, log_std = self._split(parameters)
        z = (actions - mean) * exp(-log_std)
        return -(0.5 * z * z + log_std).sum(-1) - self._constant

    def entropy(self, parameters: Array) -> Array:
        _, log_std = self._split(parameters)
        return log_std.sum(-1) + (self._constant + self.outputs / 2)

    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        mean, log_std = self._split(before)
        new_mean, new_log_std = self._split(after)
        spread = (np.exp(2 * log_std) + (mean - new_mean) ** 2) * np.exp(-2 * new_log_std)
        return (new_log_std - log_std + (spread - 1) / 2).sum(-1)

    def breadth(self, entropy: float) -> float:
        """The typical σ, as a share of the first."""
        log_std = (entropy - self._constant) / self.outputs - 0.5
        return math.exp(min(log_std - math.log(FIRST_STD), 0))

    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        mean, std = self._bell(records)
        clipped = self.clipped(actions)
        template = " ".join(f"{{:.{decimals_for(reach)}f}}" for reach in self._units.reach)
        names = [template.format(*action).replace("-", "−") for action in clipped.tolist()]
        return {
            "action": clipped,
            "action_name": np.array(names, dtype=str),
            "mean": mean,
            "std": std,
            "sampled": self.in_units(actions),
        }

    def show(
        self,
        record: np.ndarray,
        action: OneAction,
        after: np.ndarray | None = None,
        greedy: bool = False,
    ) -> Choice:
        moments = [self._bell(record)]
        if after is not None:
            moments.append(self._bell(after))
        sampled = self.in_units(action).tolist()
        bells = []
        for dimension, name in enumerate(self.names):
            bell = Bell(
                name=name,
                sampled=sampled[dimension],
                low=self.low[dimension],
                high=self.high[dimension],
                curves=tuple(
                    (float(mean[dimension]), float(std[dimension])) for mean, std in moments
                ),
            )
            bells.append(bell)
        if greedy:
            return Choice("the likeliest: μ itself, with no noise", bells=tuple(bells))
        return Choice(_how_it_was_drawn(bells[0]), bells=tuple(bells))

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

    def preference(self, parameters: np.ndarray, action: OneAction) -> np.ndarray:
        return self.greedy(parameters)

    @property
    def moves(self) -> tuple[str, ...]:
        """Staying, and two nudges for each of the first two dimensions."""
        return tuple(NUDGES)[: 1 + 2 * self.outputs]

    def by_hand(self, move: int, parameters: np.ndarray) -> np.ndarray:
        nudge = NUDGES[self.moves[move]][: self.outputs]
        actions = np.zeros((len(parameters), self.outputs), np.float32)
        actions[:, : len(nudge)] = nudge
        return actions

    def read_answer(self, answer: object) -> np.ndarray:
        wanted = f"(mean, std) of an action of {self.outputs} numbers, with std above 0"
        if not isinstance(answer, tuple):
            raise ValueError(wanted)
        try:
            mean, std = (np.broadcast_to(as_numbers(each).ravel(), self.outputs) for each in answer)
        except (TypeError, ValueError):
            raise ValueError(wanted) from None
        if not (np.isfinite([mean, std]).all() and (std > 0).all()):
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
        """μ and σ, in the environment's units."""
        mean, log_std = self._split(parameters)
        return self.in_units(mean), self._units.reach * np.exp(log_std)

    @cached_property
    def _units(self) -> _ActionUnits:
        bounds = zip(self.low, self.high, strict=True)
        by_dimension = [_middle_and_reach(low, high, self.first_std) for low, high in bounds]
        middle, reach = np.array(by_dimension).T
        return _ActionUnits(middle, reach)

    @cached_property
    def _constant(self) -> float:
        """Changing units adds a constant to log π, and leaves ratios and gradients alone."""
        return float((LOG_ROOT_TAU + np.log(self._units.reach)).sum())


def _how_it_was_drawn(bell: Bell) -> str:
    mean, std = bell.curves[0]
    noise = number((bell.sampled - mean) / std)
    sample_words, mean_words, std_words = replace(bell, curves=((mean, std),)).figures
    mean_words = mean_words.removeprefix("μ ")
    std_words = std_words.removeprefix("σ ")
    return f"μ + σ × noise: {mean_words} + {std_words} × {noise} = {sample_words}"


def _middle_and_reach(low: float, high: float, first_std: float) -> tuple[float, float]:
    """The units of one dimension. They follow its bounds, unless σ was chosen by hand."""
    half_width = (high - low) / 2
    is_bounded = max(-low, high) < UNBOUNDED
    if is_bounded and not first_std:
        if half_width == 0:
            return (low + high) / 2, 1.0
        return (low + high) / 2, half_width

    reach = first_std / FIRST_STD if first_std else 1.0
    # Start as near to 0 as leaves room on each side, within whatever bounds there are.
    margin = min(reach, half_width)
    middle = min(max(0.0, low + margin), high - margin)
    return middle, reach
