"""Dodge: steer a ship through falling coins and rocks, with no end."""

import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import (
    BLACK,
    PLAYER,
    PRIZE,
    Game,
    Outcome,
    colour,
    describe,
    enlarge,
    slide,
)
from pgarcade.envs.games.rules import Rules, reward

SIDE = 8  # cells on each side of the board. A column is a lane
FLOOR = SIDE - 1
COIN_CHANCE = 0.5  # that a new row holds a coin
ROCKS = 2  # lanes drawn for rocks in each new row; they may coincide

EMPTY, COIN, ROCK, SHIP = range(4)
PALETTE = np.stack([BLACK, PRIZE, colour(150, 0, 40), PLAYER])


@dataclass(frozen=True)
class DodgeRules(Rules):
    coin_reward: float = reward(1.0, "Paid for each coin that the ship collects.")
    rock_reward: float = reward(-1.0, "Paid for each rock that hits the ship.")

    @functools.cached_property
    def pay_by_cell(self) -> np.ndarray:
        """What meeting EMPTY, COIN and ROCK pays."""
        return np.array([0.0, self.coin_reward, self.rock_reward])


class Dodge(Game):
    info = describe(
        name="dodge",
        description=(
            "Coins and rocks rain for ever: +1 a gold coin, −1 a red rock. Scored per 100 steps."
        ),
        actions=("left", "stay", "right"),
        random_return=-15.75,
        goal=20.1,  # 80% of the way from random play to the scripted player's 28.96
        budget=1_000_000,
        typical_steps=50_000,
        fps=8,
        endless=True,
    )
    rules: DodgeRules
    default_rules = DodgeRules()
    state_ranges: ClassVar = {"sky": (EMPTY, ROCK), "ship": (0, SIDE - 1)}

    def __init__(self, copies: int, rules: DodgeRules | None = None) -> None:
        super().__init__(copies, rules)
        self.sky = np.zeros((copies, FLOOR, SIDE), dtype=np.int8)  # the rows above the ship
        self.ship = self.integers()  # its lane

    def restart(self, which: np.ndarray) -> None:
        self.ship[which] = SIDE // 2
        for row in range(FLOOR):
            self._fill(which, row)

    def _fill(self, which: np.ndarray, row: int) -> None:
        self.sky[which, row] = EMPTY
        for _ in range(ROCKS):
            rock_lane = self.choose(which, SIDE)
            self.sky[which, row, rock_lane] = ROCK

        # One draw decides both whether and where: a lane past the edge means no coin.
        coin_lane = self.choose(which, round(SIDE / COIN_CHANCE))
        has_coin = coin_lane < SIDE
        self.sky[which[has_coin], row, coin_lane[has_coin]] = COIN

    def advance(self, actions: np.ndarray) -> Outcome:
        self.ship = slide(self.ship, actions, lowest=0, highest=SIDE - 1)
        above_ship = self.sky[self.every, -1, self.ship]
        rewards = self.rules.pay_by_cell[above_ship]

        self.sky[:, 1:] = self.sky[:, :-1]  # everything falls by a row
        self._fill(self.every, row=0)
        return Outcome(rewards, terminated=self.never(), timed_out=self.never())

    def draw(self, screen: np.ndarray) -> None:
        cells = np.zeros((self.copies, SIDE, SIDE), dtype=np.int8)
        cells[:, :FLOOR] = self.sky
        cells[self.every, FLOOR, self.ship] = SHIP
        enlarge(cells, PALETTE, screen)

    def scripted_actions(self) -> np.ndarray:
        """The player that sets the goal: it takes the best path through all that is on screen.

        It works back from the top row, which the ship will meet last.
        """
        best = np.zeros((self.copies, SIDE))  # the most that can be had from each lane
        for row in range(FLOOR):
            gain = self.rules.pay_by_cell[self.sky[:, row]] + best
            walled = np.pad(gain, ((0, 0), (1, 1)), constant_values=-np.inf)
            going_left = walled[:, :-2]
            going_right = walled[:, 2:]
            by_action = np.stack([going_left, gain, going_right])
            best = by_action.max(axis=0)
        return by_action[:, self.every, self.ship].argmax(axis=0)
