"""Maze: walk to the treasure, on a level that a person can paint."""

import functools
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pgarcade.data.settings.rules import between
from pgarcade.envs.games import level as cells
from pgarcade.envs.games.base import (
    BLACK,
    DANGER,
    PLAYER,
    PRIZE,
    Game,
    Outcome,
    between_random_and_best,
    colour,
    describe,
    enlarge,
)
from pgarcade.envs.games.level import MOVES, SIDE, Cell, Level, every_cell, level_text
from pgarcade.envs.games.rules import Preset, Rules, reward, rule
from pgarcade.envs.games.shipped_levels import DEFAULT_LEVEL, LEVELS
from pgarcade.errors import UsageError

NOWHERE = -1  # the drawn treasure's place, on a level with no ?
GOAL_SHARE = 0.9  # of the way from random play to the best
WALL_COLOUR = colour(56, 56, 56)  # dim, so that a new wall does not drown out the walker
COIN_COLOUR = colour(255, 255, 255)
PAD_COLOUR = colour(40, 200, 90)
# What the policy sees of each kind of cell. Starts and the places of ? look like any floor.
COLOURS = {
    cells.WALL: WALL_COLOUR,
    cells.TREASURE: PRIZE,
    cells.COIN: COIN_COLOUR,
    cells.LAVA: DANGER,
    cells.PAD: PAD_COLOUR,
}
PALETTE = np.array([BLACK, *COLOURS.values(), PLAYER])
_COLOUR_OF = {kind: index for index, kind in enumerate(COLOURS, start=1)}
_WALKER = len(PALETTE) - 1


@dataclass(frozen=True)
class MazeRules(Rules):
    level: str = rule(
        LEVELS[DEFAULT_LEVEL].text,
        level_text,
        "A shipped level's name, a file, or the text itself.",
    )
    treasure_reward: float = reward(1.0, "Paid for reaching the treasure, which ends the episode.")
    coin_reward: float = reward(0.3, "Paid for reaching a coin, which ends the episode.")
    pad_reward: float = reward(0.2, "Paid each time that a pad is entered.")
    lava_reward: float = reward(-1.0, "Paid for stepping into lava, which ends the episode.")
    step_reward: float = reward(0.0, "Paid for every step.")
    scatter: float = rule(
        0.9, between(0, 1), "The share of training's episodes that start on any floor cell."
    )
    max_steps: int = rule(64, between(1, 1000, int), "The time limit of an episode.")

    presets: ClassVar = (
        Preset("pay it to cheat", {"step_reward": 0.05}),
        Preset("charge for each step", {"step_reward": -0.02}),
        Preset("pay it to burn", {"lava_reward": 2.0}),
        Preset("make the treasure worthless", {"treasure_reward": 0.0}),
        Preset("always start at S", {"scatter": 0.0}),
    )

    def check_can_be_scored(self) -> None:
        if cells.START not in self.level:
            raise UsageError(f"The level has no start. Put an {cells.START} in it.")

    def for_scoring(self) -> "MazeRules":
        return replace(self, scatter=0.0)


def place_of(cell: tuple[int, int]) -> int:
    """A cell as one number, which indexes the arrays here."""
    row, column = cell
    return row * SIDE + column


def cell_at(place: int) -> Cell:
    return Cell(*divmod(place, SIDE))


class Board:
    """A level under its rules, as arrays by place. The game and its exact solution both read it."""

    def __init__(self, rules: MazeRules) -> None:
        self.rules = rules
        self.level = level = Level.parse(rules.level)
        kinds = [level[cell] for cell in every_cell()]
        paid_for = {
            cells.TREASURE: rules.treasure_reward,
            cells.COIN: rules.coin_reward,
            cells.PAD: rules.pad_reward,
            cells.LAVA: rules.lava_reward,
        }
        self.entry_reward = np.array([paid_for.get(kind, 0.0) for kind in kinds])
        self.is_ending = np.array([kind in cells.ENDINGS for kind in kinds])
        self.is_treasure = np.array([kind == cells.TREASURE for kind in kinds])
        self.is_start = np.array([kind == cells.START for kind in kinds])
        self.colours = np.array([_COLOUR_OF.get(kind, 0) for kind in kinds], np.uint8)
        # [place, action]
        self.next_place = np.array(
            [
                [place_of(level.after(cell, move)) for move in MOVES.values()]
                for cell in every_cell()
            ]
        )
        self.starts = self._places(cells.START)
        self.floor = self._places(cells.STANDING)
        self.hiding_places = self._places(cells.MAYBE_TREASURE)

    def _places(self, kinds: str) -> np.ndarray:
        return np.array([place_of(cell) for cell in self.level.cells_of(kinds)], int)

    @property
    def treasures(self) -> list[int]:
        """Where the drawn treasure may lie, each as likely as the others."""
        return self.hiding_places.tolist() or [NOWHERE]

    def move(
        self, place: np.ndarray, treasure: np.ndarray | int, action: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the next place, the reward, and whether the episode ends."""
        next_place = self.next_place[place, action]
        has_moved = next_place != place
        finds_treasure = next_place == treasure
        rewards = self.rules.step_reward + has_moved * self.entry_reward[next_place]
        rewards = rewards + finds_treasure * self.rules.treasure_reward
        return next_place, rewards, self.is_ending[next_place] | finds_treasure

    def every_move(self, treasure: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same, as [place, action]."""
        place = np.arange(SIDE * SIDE)[:, None]
        action = np.arange(len(MOVES))
        return self.move(place, treasure, action)

    def draw(self, place: np.ndarray, treasure: np.ndarray, screen: np.ndarray) -> None:
        copies = np.arange(len(place))
        colours = np.tile(self.colours, (len(place), 1))
        if len(self.hiding_places):
            colours[copies, treasure] = _COLOUR_OF[cells.TREASURE]
        colours[copies, place] = _WALKER
        enlarge(colours.reshape(-1, SIDE, SIDE), PALETTE, screen)

    def score(self, best: bool) -> float:
        """The expected score from a start, within the time limit: at best, or by random play."""
        scores = []
        for treasure in self.treasures:
            next_place, rewards, ends = self.every_move(treasure)
            value = np.zeros(SIDE * SIDE)
            for _ in range(self.rules.max_steps):
                q = rewards + np.where(ends, 0.0, value[next_place])
                value = q.max(axis=1) if best else q.mean(axis=1)
            scores.append(value[self.starts].mean())
        return float(np.mean(scores))


@functools.lru_cache(maxsize=16)
def board_of(rules: MazeRules) -> Board:
    return Board(rules)


class Maze(Game):
    info = describe(
        name="maze",
        description="Walk to the treasure for +1. Paint walls, lava and pads while it learns.",
        actions=tuple(MOVES),
        random_return=-0.11,
        goal=0.89,
        budget=2_000_000,
        typical_steps=50_000,
        fps=10,
        solvable=True,
        paintable=True,
    )
    rules: MazeRules
    default_rules = MazeRules()
    state_ranges: ClassVar = {
        "place": (0, SIDE * SIDE - 1),
        "treasure": (NOWHERE, SIDE * SIDE - 1),
        "clock": (0, 1000),
        "scattered": (0, 1),
    }

    def __init__(self, copies: int, rules: MazeRules | None = None) -> None:
        super().__init__(copies, rules)
        self.place = self.integers()  # the walker's
        self.treasure = self.integers()  # the place of the one that was drawn from the ?s
        self.clock = self.integers()
        self.scattered = self.never()  # the episode did not begin on a start

    @property
    def board(self) -> Board:
        return board_of(self.rules)

    @classmethod
    def random_and_goal(cls, rules: MazeRules) -> tuple[float | None, float | None]:
        board = board_of(rules)
        if not len(board.starts):
            return None, None
        return between_random_and_best(board.score(best=False), board.score(best=True), GOAL_SHARE)

    def restart(self, which: np.ndarray) -> None:
        board = self.board
        self.clock[which] = 0
        treasure = np.array(board.treasures)[self.choose(which, len(board.treasures))]

        # Any floor cell but the treasure's: skip over that one in the ordered list.
        has_drawn_treasure = len(board.hiding_places) > 0
        index = self.choose(which, len(board.floor) - has_drawn_treasure)
        if has_drawn_treasure:
            index += board.floor[index] >= treasure
        place = board.floor[index]

        if len(board.starts):
            is_scattered = self.random(which) < self.rules.scatter
            start = board.starts[self.choose(which, len(board.starts))]
            place = np.where(is_scattered, place, start)
        self.treasure[which] = treasure
        self.place[which] = place
        self.scattered[which] = ~board.is_start[place]

    def advance(self, actions: np.ndarray) -> Outcome:
        self.place, rewards, terminated = self.board.move(self.place, self.treasure, actions)
        self.clock += 1
        return Outcome(rewards, terminated, timed_out=self.clock >= self.rules.max_steps)

    def unscored(self) -> np.ndarray:
        return self.scattered.copy()

    def draw(self, screen: np.ndarray) -> None:
        self.board.draw(self.place, self.treasure, screen)
