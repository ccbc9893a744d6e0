"""A finite MDP, as a table of outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pgarcade.errors import UsageError

FORMS = ("start-state", "average-reward")
MAX_STATES = 1000
MAX_OUTCOMES = 2_000_000

Outcome = tuple[float, int, float, bool]  # probability, next state, reward, done


@dataclass(frozen=True)
class MDP:
    """The outcome arrays are [state, action, outcome]."""

    name: str
    actions: tuple[str, ...]
    chance: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    done: np.ndarray
    start: np.ndarray
    observation: np.ndarray  # for each state, the row of the policy that it uses
    labels: tuple[str, ...]
    gamma: float
    form: str = "start-state"
    columns: int = 0  # states to a row, where it is drawn. 0 makes a square

    @classmethod
    def from_table(
        cls,
        name: str,
        table: Sequence[Sequence[Sequence[Outcome]]],
        start: np.ndarray,
        actions: tuple[str, ...],
        gamma: float,
    ) -> Self:
        states, widest = len(table), max(len(outcomes) for row in table for outcomes in row)
        if states > MAX_STATES or states * len(actions) * widest > MAX_OUTCOMES:
            raise UsageError(f"{name} is past the lab's limit of {MAX_STATES:,} states.")
        packed = np.zeros((states, len(actions), widest, 4))
        for state, row in enumerate(table):
            for action, outcomes in enumerate(row):
                packed[state, action, : len(outcomes)] = outcomes
        chance, next_state, reward, done = np.moveaxis(packed, -1, 0)
        if not (
            np.isfinite(packed).all()
            and start.shape == (states,)
            and min(chance.min(), start.min(), next_state.min()) >= 0
            and next_state.max() < states
            and np.allclose([*chance.sum(axis=2).flat, start.sum()], 1)
        ):
            raise UsageError(
                f"{name}'s table is not an MDP: each action's outcomes, and the start, must have "
                "probabilities that sum to 1, finite rewards and states that exist."
            )
        arrays = chance, next_state.astype(int), reward, done.astype(bool)
        observation, labels = np.arange(states), tuple(map(str, range(states)))
        return cls(name, actions, *arrays, start, observation, labels, gamma)

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def is_average(self) -> bool:
        return self.form == "average-reward"

    def uniform_logits(self) -> np.ndarray:
        return np.zeros((self.observation.max() + 1, len(self.actions)))

    def logits_for(self, probs: Sequence[float]) -> np.ndarray:
        """The policy that has these probabilities in every state."""
        if len(probs) != len(self.actions) or min(probs) < 1e-6 or abs(sum(probs) - 1) > 1e-3:
            raise UsageError(
                f"probs must be {len(self.actions)} numbers, each at least 0.000001, that sum to "
                f"1: one for each of {', '.join(self.actions)}."
            )
        return self.uniform_logits() + np.log(probs)

    def posed(self, form: str | None, gamma: float | None) -> Self:
        """The same MDP under another objective."""
        form = form or ("start-state" if gamma is not None and gamma < 1 else self.form)
        if form == "average-reward" and gamma not in (None, 1):
            raise UsageError("The average-reward form has no discount: leave --gamma out.")
        return replace(self, form=form, gamma=self.gamma if gamma is None else gamma)

    @cached_property
    def mean_reward(self) -> np.ndarray:
        """r(s, a)."""
        return (self.chance * self.reward).sum(axis=2)

    @cached_property
    def ending(self) -> np.ndarray:
        """The chance that the episode ends, for each state and action."""
        return (self.chance * self.done).sum(axis=2)

    @cached_property
    def transitions(self) -> np.ndarray:
        """P(s′ | s, a). An ending leads nowhere or, in the average-reward form, to a new start."""
        table = np.zeros((self.states, len(self.actions), self.states))
        state, action, _ = np.indices(self.chance.shape)
        np.add.at(table, (state, action, self.next_state), self.chance * ~self.done)
        return table + self.ending[..., None] * self.start if self.is_average else table
