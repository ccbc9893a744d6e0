"""A softmax over a few actions. Its parameters are the log-probability of each."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import Array, Distribution, exp


@dataclass(frozen=True)
class Bars:
    names: tuple[str, ...]
    probs: tuple[float, ...]
    chosen: int
    after: tuple[float, ...] = ()  # once the update was made
    illegal: tuple[int, ...] = ()  # the actions that a mask ruled out

    def likeliest(self, rows: int) -> tuple[list[int], str]:
        """The actions that there is room for, always with the chosen one, and a row for others."""
        order = sorted(range(len(self.probs)), key=lambda a: (a != self.chosen, -self.probs[a]))
        if len(order) <= rows:
            return sorted(order), ""
        rest = [self.probs[action] for action in order[rows - 1 :]]
        return sorted(order[: rows - 1]), f"{len(rest)} more: {sum(rest):.2f}"


@dataclass(frozen=True)
class Categorical(Distribution):
    names: tuple[str, ...]
    values: tuple[Any, ...]  # what the environment receives for each

    @property
    def outputs(self) -> int:
        return len(self.names)

    def parameters(self, outputs: Array) -> Array:
        return outputs.log_softmax(dim=-1)

    def sample(self, parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The largest log-probability after Gumbel noise is an exact sample."""
        return (parameters + rng.gumbel(size=parameters.shape)).argmax(axis=-1)

    def at_random(self, rng: np.random.Generator, copies: int) -> np.ndarray:
        return rng.integers(self.outputs, size=copies)

    def greedy(self, parameters: np.ndarray) -> np.ndarray:
        return parameters.argmax(axis=-1)

    def log_prob(self, parameters: Array, actions: Array) -> Array:
        if isinstance(parameters, np.ndarray):
            return np.take_along_axis(parameters, actions[..., None], -1)[..., 0]
        return parameters.gather(-1, actions[..., None]).squeeze(-1)

    def entropy(self, parameters: Array) -> Array:
        return -(exp(parameters) * parameters).sum(-1)

    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (np.exp(before) * (before - after)).sum(-1)

    def breadth(self, entropy: float) -> float:
        return entropy / math.log(self.outputs) if self.outputs > 1 else 1.0

    def columns(self, parameters: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "action": np.array(self.values)[actions],
            "action_name": np.array(self.names)[actions],
        }

    def show(self, parameters: np.ndarray, action: Any, after: np.ndarray | None = None) -> Bars:
        later = () if after is None else tuple(np.exp(after).tolist())
        return Bars(self.names, tuple(np.exp(parameters).tolist()), int(action), later)
