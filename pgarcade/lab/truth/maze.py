"""The maze, solved for a real network.

A state is the walker's place, and the treasure's if the level draws it. One forward pass over their
pictures gives π everywhere. With P the transitions under π, in which an ending leads nowhere:

    V = (I − γP)⁻¹ r      Q(s, a) = r(s, a) + γ V(s′)      d = μᵀ (I − γP)⁻¹

r is the mean reward under π, and μ the distribution of starts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.envs.games.base import SIZE
from pgarcade.envs.games.level import SIDE
from pgarcade.envs.games.maze import NOWHERE, Board, MazeRules, board_of, cell_at, place_of
from pgarcade.errors import UsageError
from pgarcade.lab.maze_moves import PLACES, finds_treasure, standing_places, start_chances
from pgarcade.learn.policy import Policy

# At γ = 1, a walker that is walled in would make I − γP singular. Its true d(s) is infinite.
LARGEST_GAMMA = 1 - 1e-9


@dataclass(frozen=True)
class MazeSolution:
    """One policy, with the treasure in one place. Arrays are by place, and then by action."""

    board: Board
    treasure: int
    probs: np.ndarray  # 0 wherever the walker cannot stand
    critic: np.ndarray

    @classmethod
    def of(
        cls, policy: Policy, board: Board, treasure: int, greedy: bool = False
    ) -> "MazeSolution":
        places = standing_places(board, treasure)
        log_probs, values = policy.judge(pictures(board, treasure))
        chances = policy.distribution.chances(log_probs, greedy)
        probs = np.zeros(board.next_place.shape)
        probs[places] = chances / chances.sum(axis=1, keepdims=True)
        critic = np.zeros(PLACES)
        critic[places] = values
        return cls(board, treasure, probs, critic)

    @cached_property
    def transitions(self) -> np.ndarray:
        """P(s′|s) under π."""
        next_place, _, ends = self.board.every_move(self.treasure)
        transitions = np.zeros((PLACES, PLACES))
        np.add.at(transitions, (np.arange(PLACES)[:, None], next_place), self.probs * ~ends)
        return transitions

    def _resolvent(self, gamma: float) -> np.ndarray:
        """I − γP."""
        return np.eye(PLACES) - min(gamma, LARGEST_GAMMA) * self.transitions

    def value(self, gamma: float) -> np.ndarray:
        _, rewards, _ = self.board.every_move(self.treasure)
        mean_reward = (self.probs * rewards).sum(axis=1)
        return np.linalg.solve(self._resolvent(gamma), mean_reward)

    def q(self, gamma: float) -> np.ndarray:
        next_place, rewards, ends = self.board.every_move(self.treasure)
        next_value = np.where(ends, 0.0, self.value(gamma)[next_place])
        can_stand = self.probs.any(axis=1, keepdims=True)
        return can_stand * (rewards + gamma * next_value)

    def starts(self, scatter: float) -> np.ndarray:
        """μ."""
        return start_chances(self.board, self.treasure, scatter)

    def visits(self, gamma: float, scatter: float = 0.0) -> np.ndarray:
        """d(s). It sums to an episode's discounted length, and not to 1."""
        return np.linalg.solve(self._resolvent(gamma).T, self.starts(scatter))

    def _steps_in_each_place(self, scatter: float) -> np.ndarray:
        """Like d(s), but with the time limit and no discount."""
        where = self.starts(scatter)
        steps = np.zeros(PLACES)
        for _ in range(self.board.rules.max_steps):
            steps += where
            where = where @ self.transitions
        return steps

    @cached_property
    def steps_from_starts(self) -> np.ndarray:
        return self._steps_in_each_place(scatter=0.0)

    def total(self, of_move: np.ndarray, scatter: float = 0.0) -> float:
        """The expected sum of a number for each [place, action], up to the time limit."""
        of_step = (self.probs * of_move).sum(axis=1)
        if scatter:
            return float(self._steps_in_each_place(scatter) @ of_step)
        return float(self.steps_from_starts @ of_step)

    def score(self) -> float:
        _, rewards, _ = self.board.every_move(self.treasure)
        return self.total(rewards)

    def reaches_treasure(self, scatter: float = 0.0) -> float:
        return self.total(finds_treasure(self.board, self.treasure), scatter)

    def ends_in_time(self) -> float:
        """The chance that an episode ends before the time limit cuts it off."""
        _, _, ends = self.board.every_move(self.treasure)
        return self.total(ends)


def pictures(board: Board, treasure: int) -> np.ndarray:
    """What the policy sees from each of the `standing_places`."""
    places = standing_places(board, treasure)
    screen = np.zeros((len(places), SIZE, SIZE, 3), np.uint8)
    board.draw(places, np.full(len(places), treasure), screen)
    return screen


def solutions(policy: Policy, rules: MazeRules, greedy: bool = False) -> list[MazeSolution]:
    """One for each place in which the treasure may lie. They are equally likely."""
    board = board_of(rules)
    return [MazeSolution.of(policy, board, treasure, greedy) for treasure in board.treasures]


def policy_map(
    policy: Policy,
    rules: MazeRules,
    *,
    gamma: float,
    has_critic: bool,
    treasure: tuple[int, int] | None = None,
) -> PolicyMap:
    solved = solutions(policy, rules)
    return map_of(solved, gamma=gamma, has_critic=has_critic, treasure=treasure)


def map_of(
    solved: list[MazeSolution], *, gamma: float, has_critic: bool, treasure: tuple[int, int] | None
) -> PolicyMap:
    board = solved[0].board
    rules = board.rules
    shown = solved[board.treasures.index(_treasure_place(board, treasure))]

    score = None
    reaches_treasure = None
    visits = np.zeros(PLACES)
    if len(board.starts):
        score = float(np.mean([each.score() for each in solved]))
        reaches_treasure = float(np.mean([each.reaches_treasure() for each in solved]))
        visits = shown.visits(gamma)
    return PolicyMap(
        level=rules.level,
        treasure=None if shown.treasure == NOWHERE else cell_at(shown.treasure),
        gamma=gamma,
        scatter=rules.scatter,
        probs=_by_cell(shown.probs),
        q=_by_cell(shown.q(gamma)),
        value=_by_cell(shown.value(gamma)),
        visits=_by_cell(visits),
        training_visits=_by_cell(shown.visits(gamma, rules.scatter)),
        critic=_by_cell(shown.critic) if has_critic else None,
        score=score,
        reaches_treasure=reaches_treasure,
    )


def treasure_to_show(board: Board, wanted: tuple[int, int] | None) -> tuple[int, int] | None:
    """The wanted place, or else the first ?, since a person may have painted over the other."""
    if not len(board.hiding_places):
        return None
    if wanted is not None and place_of(wanted) in board.treasures:
        return wanted
    return cell_at(board.treasures[0])


def _treasure_place(board: Board, treasure: tuple[int, int] | None) -> int:
    if treasure is None and len(board.treasures) == 1:
        return board.treasures[0]
    if not len(board.hiding_places):
        raise UsageError("This level has no ?, so its treasure cannot move. Leave out treasure.")
    allowed = [tuple(cell_at(place)) for place in board.treasures]
    if treasure is None or tuple(treasure) not in allowed:
        raise UsageError(
            f"This level draws its treasure from its ?s. Give one of them, as in "
            f"treasure={allowed[0]}, counting rows and columns from 0."
        )
    return place_of(treasure)


def _by_cell(by_place: np.ndarray) -> np.ndarray:
    return by_place.reshape(SIDE, SIDE, *by_place.shape[1:])
