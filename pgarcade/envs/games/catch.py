"""Catch: move a basket under falling fruit."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import (
    PADDLE,
    PADDLE_REACH,
    PLAYER,
    PRIZE,
    SIZE,
    Game,
    Outcome,
    describe,
    indices,
    slide,
)
from pgarcade.envs.games.rules import Rules, reward

FRUIT = 8  # in an episode
FLOOR = SIZE - 1


@dataclass(frozen=True)
class CatchRules(Rules):
    catch_reward: float = reward(1.0, "Paid for each fruit that lands in the basket.")
    miss_reward: float = reward(-1.0, "Paid for each fruit that hits the floor.")


class Catch(Game):
    info = describe(
        name="catch",
        description="Eight fruit fall, one at a time. Catch one for +1; miss it for −1.",
        actions=("left", "stay", "right"),
        random_return=-5.0,
        goal=7.2,
        budget=250_000,
        typical_steps=100_000,
        fps=24,
        solvable=True,
    )
    rules: CatchRules
    default_rules = CatchRules()
    state_ranges: ClassVar = {
        "paddle": (1, SIZE - 2),
        "row": (0, FLOOR - 1),
        "column": (0, SIZE - 1),
        "landed": (0, FRUIT - 1),
    }

    def __init__(self, copies: int, rules: CatchRules | None = None) -> None:
        super().__init__(copies, rules)
        self.paddle = self.integers()  # the basket's middle column
        self.row = self.integers()  # of the fruit
        self.column = self.integers()
        self.landed = self.integers()  # fruit so far, caught or missed

    def restart(self, which: np.ndarray) -> None:
        self.paddle[which] = SIZE // 2
        self.landed[which] = 0
        self._drop_fruit(which)

    def _drop_fruit(self, which: np.ndarray) -> None:
        self.row[which] = 0
        self.column[which] = self.choose(which, SIZE)

    def advance(self, actions: np.ndarray) -> Outcome:
        self.paddle = slide(self.paddle, actions, lowest=1, highest=SIZE - 2)
        self.row += 1

        rewards = np.zeros(self.copies)
        landing = indices(self.row == FLOOR)
        if len(landing):
            distance = np.abs(self.column[landing] - self.paddle[landing])
            caught = distance <= PADDLE_REACH
            rewards[landing] = np.where(caught, self.rules.catch_reward, self.rules.miss_reward)
            self.landed[landing] += 1
            self._drop_fruit(landing)
        return Outcome(rewards, terminated=self.landed == FRUIT, timed_out=self.never())

    def draw(self, screen: np.ndarray) -> None:
        screen[self.every, FLOOR, self.paddle + PADDLE] = PLAYER
        screen[self.every, self.row, self.column] = PRIZE
