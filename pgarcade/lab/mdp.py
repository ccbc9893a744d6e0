"""A finite MDP, as a table of outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pgarcade.envs.games.level import Level
from pgarcade.errors import UsageError

FORMS = ("start-state", "average-reward")
MAX_STATES = 1000
MAX_OUTCOMES = 2_000_000


class PossibleOutcome(NamedTuple):
    """One thing that may follow an action, in the order of Gymnasium's tables."""

    chance: float
    next_state: int
    reward: float
    done: bool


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
    level: Level | None = None  # of the maze

    @classmethod
    def from_table(
        cls,
        name: str,
        table: Sequence[Sequence[Sequence[PossibleOutcome]]],
        start: np.ndarray,
        actions: tuple[str, ...],
        gamma: float,
    ) -> Self:
        """`table[state][action]` lists the outcomes. `start` has each state's chance."""
        states = len(table)
        most_outcomes = max(len(outcomes) for row in table for outcomes in row)
        if states > MAX_STATES or states * len(actions) * most_outcomes > MAX_OUTCOMES:
            raise UsageError(f"{name} is past the lab's limit of {MAX_STATES:,} states.")

        # An action with fewer outcomes than the most is padded with outcomes of chance 0.
        packed = np.zeros((states, len(actions), most_outcomes, 4))
        for state, row in enumerate(table):
            for action, outcomes in enumerate(row):
                packed[state, action, : len(outcomes)] = outcomes
        chance, next_state, reward, done = np.moveaxis(packed, -1, 0)

        is_finite = np.isfinite(packed).all()
        states_exist = (
            start.shape == (states,) and ((next_state >= 0) & (next_state < states)).all()
        )
        if not (is_finite and states_exist and _sums_to_one(chance) and _sums_to_one(start)):
            raise UsageError(
                f"{name}'s table is not an MDP: each action's outcomes, and the start, must have "
                "probabilities that sum to 1, finite rewards and states that exist."
            )
        return cls(
            name=name,
            actions=actions,
            chance=chance,
            next_state=next_state.astype(int),
            reward=reward,
            done=done.astype(bool),
            start=start,
            observation=np.arange(states),
            labels=tuple(str(state) for state in range(states)),
            gamma=gamma,
        )

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def is_average(self) -> bool:
        return self.form == "average-reward"

    @cached_property
    def policy_shape(self) -> tuple[int, int]:
        """A policy has a row of logits for each observation, and a column for each action."""
        return int(self.observation.max()) + 1, len(self.actions)

    def uniform_logits(self) -> np.ndarray:
        return np.zeros(self.policy_shape)

    def logits_for(self, probs: Sequence[float]) -> np.ndarray:
        """The policy that has these probabilities in every state."""
        if len(probs) != len(self.actions) or min(probs) < 1e-6 or abs(sum(probs) - 1) > 1e-3:
            raise UsageError(
                f"probs must be {len(self.actions)} numbers, each at least 0.000001, that sum to "
                f"1: one for each of {', '.join(self.actions)}."
            )
        return self.uniform_logits() + np.log(probs)

    def posed(self, form: str | None, gamma: float | None) -> Self:
        """The same MDP under another objective. None keeps what it has."""
        if not form:
            asks_for_discount = gamma is not None and gamma < 1
            form = "start-state" if asks_for_discount else self.form
        if form == "average-reward" and gamma not in (None, 1):
            raise UsageError("The average-reward form has no discount: leave --gamma out.")
        if gamma is None:
            gamma = self.gamma
        return replace(self, form=form, gamma=gamma)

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
        if self.is_average:
            table += self.ending[..., None] * self.start
        return table


def _sums_to_one(chances: np.ndarray) -> bool:
    """Whether the last axis holds probabilities."""
    return bool(chances.min() >= 0 and np.allclose(chances.sum(axis=-1), 1))
