"""Slalom: steer a skier through gates. Its action is a number, not a choice."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import DANGER, PLAYER, SIZE, Game, Outcome, describe, indices
from pgarcade.envs.games.rules import Rules, reward

GATES = 8  # in an episode
SKIER_ROW = 3
FLAG = 2  # cells from a gate's middle to each flag
FLAGS = np.array([[-FLAG], [FLAG]])
TOP_SPEED = 1.5  # cells sideways in a step
COLUMNS = np.arange(SIZE)


@dataclass(frozen=True)
class SlalomRules(Rules):
    gate_reward: float = reward(1.0, "Paid at a gate's middle. It shrinks to 0 at each flag.")
    miss_reward: float = reward(
        -1.0, "Paid for passing 2 cells or more outside a flag. It shrinks to 0 at the flag."
    )


class Slalom(Game):
    info = describe(
        name="slalom",
        description=(
            "Steer by any amount through eight gates: +1 at the middle, 0 at a flag, "
            "and down to −1."
        ),
        actions=("steer",),
        continuous=True,
        random_return=-3.64,
        goal=6.0,
        budget=250_000,
        typical_steps=40_000,
        fps=20,
    )
    rules: SlalomRules
    default_rules = SlalomRules()
    state_ranges: ClassVar = {
        "skier": (0, SIZE - 1),
        "row": (SKIER_ROW + 1, SIZE - 1),
        "gate": (FLAG, SIZE - 1 - FLAG),
        "passed": (0, GATES - 1),
    }

    def __init__(self, copies: int, rules: SlalomRules | None = None) -> None:
        super().__init__(copies, rules)
        self.skier = np.zeros(copies)  # a column, which need not be whole
        self.row = self.integers()  # of the next gate
        self.gate = self.integers()  # its middle column
        self.passed = self.integers()  # gates so far

    def restart(self, which: np.ndarray) -> None:
        self.skier[which] = (SIZE - 1) / 2
        self.passed[which] = 0
        self._plant_gate(which)

    def _plant_gate(self, which: np.ndarray) -> None:
        self.row[which] = SIZE - 1
        self.gate[which] = FLAG + self.choose(which, SIZE - 2 * FLAG)

    def advance(self, actions: np.ndarray) -> Outcome:
        steer = actions.reshape(self.copies).clip(-1, 1)
        self.skier = (self.skier + TOP_SPEED * steer).clip(0, SIZE - 1)
        self.row -= 1

        rewards = np.zeros(self.copies)
        passing = indices(self.row == SKIER_ROW)
        if len(passing):
            rewards[passing] = self._pay(passing)
            self.passed[passing] += 1
            self._plant_gate(passing)
        return Outcome(rewards, terminated=self.passed == GATES, timed_out=self.never())

    def _pay(self, passing: np.ndarray) -> np.ndarray:
        distance = np.abs(self.skier[passing] - self.gate[passing])
        # 1 at the middle, 0 at a flag, and −1 far outside.
        accuracy = np.maximum(1 - distance / FLAG, -1)
        full_reward = np.where(accuracy >= 0, self.rules.gate_reward, self.rules.miss_reward)
        return np.abs(accuracy) * full_reward

    def draw(self, screen: np.ndarray) -> None:
        """Between two columns, the skier lights each by how near it is."""
        distance = np.abs(COLUMNS - self.skier[:, None])
        brightness = (1 - distance).clip(min=0)
        screen[:, SKIER_ROW] = brightness[..., None] * PLAYER
        screen[self.every, self.row, self.gate + FLAGS] = DANGER
