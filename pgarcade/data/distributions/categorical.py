"""A softmax over a few actions. Its parameters are the log-probability of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import Array, Distribution, OneAction, as_numbers, exp
from pgarcade.data.distributions.choice import Bar, Choice

# Its exponential is exactly 0. Unlike −∞ it keeps 0 · log 0 at 0, so every formula still holds.
ILLEGAL = -1e30


def _is_legal(log_probs: np.ndarray) -> np.ndarray:
    return log_probs > ILLEGAL / 2  # the softmax shifts ILLEGAL a little


def only_legal(outputs: Array, legal: Array) -> Array:
    """Logits with no chance left for an illegal action, and no gradient to it."""
    if isinstance(outputs, np.ndarray):
        return np.where(legal, outputs, ILLEGAL)
    return outputs.masked_fill(legal == 0, ILLEGAL)


@dataclass(frozen=True)
class Categorical(Distribution):
    names: tuple[str, ...]
    values: tuple[Any, ...]  # what the environment receives for each
    masked: bool = False  # the environment says which are legal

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
        if self.outputs <= 1:
            return 1.0
        return entropy / math.log(self.outputs)

    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        values = np.array(self.values)
        names = np.array(self.names)
        return {"action": values[actions], "action_name": names[actions]}

    def show(
        self,
        record: np.ndarray,
        action: OneAction,
        after: np.ndarray | None = None,
        greedy: bool = False,
    ) -> Choice:
        chances = np.exp(record).tolist()
        chances_after = [None] * self.outputs
        if after is not None:
            chances_after = np.exp(after).tolist()
        bars = []
        for index, name in enumerate(self.names):
            is_forbidden = self.masked and not _is_legal(record[index])
            bar = Bar(
                name=name,
                chance=chances[index],
                chosen=bool(index == action),
                after=chances_after[index],
                legal=not is_forbidden,
            )
            bars.append(bar)
        how = "the likeliest" if greedy else "drawn by chance"
        return Choice(f"{how}: {self.names[action]}", bars=tuple(bars))

    @property
    def alternatives(self) -> tuple[str, ...]:
        return self.names

    def taken(self, actions: np.ndarray) -> np.ndarray:
        return actions

    def chances(self, records: np.ndarray, greedy: bool = False) -> np.ndarray:
        if greedy:
            return np.eye(self.outputs)[self.greedy(records)]
        return np.exp(records.astype(float))

    def alternative_actions(self, taken: np.ndarray, fresh: Callable[[], np.ndarray]) -> np.ndarray:
        return np.arange(self.outputs).repeat(len(taken))

    def preference(self, parameters: np.ndarray, action: OneAction) -> np.ndarray:
        """Its logit less the mean logit, since adding a constant to all changes nothing."""
        mean = parameters.mean(axis=1, where=_is_legal(parameters))
        return (parameters[:, action] - mean)[:, None]

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(name.lower() for name in self.names)

    def by_hand(self, move: int, parameters: np.ndarray) -> np.ndarray:
        """An illegal move gives way to the policy's likeliest."""
        return np.where(_is_legal(parameters[:, move]), move, self.greedy(parameters))

    def read_answer(self, answer: object) -> np.ndarray:
        probs = as_numbers(answer).ravel()
        sums_to_one = (probs >= 0).all() and abs(probs.sum() - 1) < 1e-3
        if len(probs) != self.outputs or not sums_to_one:
            raise ValueError(f"{self.outputs} probabilities that sum to 1")
        log_probs = np.full(self.outputs, ILLEGAL)
        return np.log(probs / probs.sum(), out=log_probs, where=probs > 0)
