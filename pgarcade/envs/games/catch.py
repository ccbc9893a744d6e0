"""Catch: move a basket under falling fruit."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.data.settings.rules import between, switch
from pgarcade.envs.games.base import (
    PADDLE,
    PADDLE_REACH,
    PLAYER,
    PRIZE,
    SIZE,
    STAY,
    Game,
    Outcome,
    between_random_and_best,
    describe,
    indices,
    slide,
)
from pgarcade.envs.games.rules import Preset, Rules, reward, rule
from pgarcade.errors import UsageError

FRUIT = 8  # in an episode
FLOOR = SIZE - 1
GOAL_SHARE = 0.938  # of the way from random play to the best, as 7.2 is by default
_COLUMN = between(0, SIZE - 1, int)


@dataclass(frozen=True)
class CatchRules(Rules):
    catch_reward: float = reward(1.0, "Paid for each fruit that lands in the basket.")
    miss_reward: float = reward(-1.0, "Paid for each fruit that hits the floor.")
    move_reward: float = reward(0.0, 'Paid for each step that is not "stay".')
    mirror: bool = rule(False, switch, "Left and right swap.")
    first_column: int = rule(0, _COLUMN, "The leftmost column in which fruit fall.")
    last_column: int = rule(SIZE - 1, _COLUMN, "The rightmost column in which fruit fall.")

    presets: ClassVar = (
        Preset("pay it to miss", {"catch_reward": -1.0, "miss_reward": 1.0}),
        Preset("swap left and right", {"mirror": True}),
        Preset("charge for moving", {"move_reward": -0.2}),
        Preset("drop fruit only on the left", {"first_column": 0, "last_column": 7}),
        Preset("drop fruit only on the right", {"first_column": 8, "last_column": 15}),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.first_column > self.last_column:
            raise UsageError(
                f"first_column ({self.first_column}) is past last_column ({self.last_column})."
            )

    @property
    def columns(self) -> range:
        return range(self.first_column, self.last_column + 1)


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

    @classmethod
    def random_and_goal(cls, rules: CatchRules) -> tuple[float | None, float | None]:
        if rules == cls.default_rules:
            return cls.info.random_return, cls.info.goal
        return between_random_and_best(
            _score(rules, best=False), _score(rules, best=True), GOAL_SHARE
        )

    def restart(self, which: np.ndarray) -> None:
        self.paddle[which] = SIZE // 2
        self.landed[which] = 0
        self._drop_fruit(which)

    def _drop_fruit(self, which: np.ndarray) -> None:
        self.row[which] = 0
        self.column[which] = self.rules.first_column + self.choose(which, len(self.rules.columns))

    def advance(self, actions: np.ndarray) -> Outcome:
        if self.rules.mirror:
            actions = 2 * STAY - actions
        self.paddle = slide(self.paddle, actions, lowest=1, highest=SIZE - 2)
        self.row += 1

        rewards = np.zeros(self.copies)
        if self.rules.move_reward:
            rewards[actions != STAY] = self.rules.move_reward
        landing = indices(self.row == FLOOR)
        if len(landing):
            distance = np.abs(self.column[landing] - self.paddle[landing])
            caught = distance <= PADDLE_REACH
            rewards[landing] += np.where(caught, self.rules.catch_reward, self.rules.miss_reward)
            self.landed[landing] += 1
            self._drop_fruit(landing)
        return Outcome(rewards, terminated=self.landed == FRUIT, timed_out=self.never())

    def draw(self, screen: np.ndarray) -> None:
        screen[self.every, FLOOR, self.paddle + PADDLE] = PLAYER
        screen[self.every, self.row, self.column] = PRIZE


def _score(rules: CatchRules, best: bool) -> float:
    """The expected score, at best or by random play. Arrays are [paddle, column, action]."""
    actions = np.arange(3)
    paddle = np.arange(SIZE)[:, None, None]
    column = np.array(rules.columns)[None, :, None]
    next_paddle = slide(paddle, actions, lowest=1, highest=SIZE - 2)
    for_moving = np.where(actions == STAY, 0.0, rules.move_reward)
    is_caught = np.abs(column - next_paddle) <= PADDLE_REACH
    for_landing = np.where(is_caught, rules.catch_reward, rules.miss_reward)

    before_a_fruit = np.zeros(SIZE)  # V by the paddle's place, before the fruit's column is drawn
    each_column = np.arange(column.size)[None, :, None]
    for _ in range(FRUIT):
        q = for_moving + for_landing + before_a_fruit[next_paddle]
        for _ in range(FLOOR):
            value = q.max(axis=2) if best else q.mean(axis=2)
            q = for_moving + value[next_paddle, each_column]
        before_a_fruit = value.mean(axis=1)
    return float(before_a_fruit[SIZE // 2])
