"""Exact answers about a real network, on whichever solvable game it plays, under given rules."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgarcade.data.records.policy_map import CatchMap, PolicyMap
from pgarcade.data.records.questions import AskMap
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games.catch import FLOOR, CatchRules
from pgarcade.envs.games.maze import MazeRules, board_of
from pgarcade.envs.games.rules import Rules
from pgarcade.envs.live_rules import rules_of
from pgarcade.lab.truth import catch, maze
from pgarcade.lab.truth.futures import State
from pgarcade.lab.truth.maze_remarks import Schooling, remark
from pgarcade.learn.policy import Policy


class Values(NamedTuple):
    q: np.ndarray  # [state, action]
    v: np.ndarray


def has_exact_return(settings: RunSpec) -> bool:
    """Of a solvable game. While a person paints, a level may have no start to score from."""
    rules = rules_of(settings)
    return not isinstance(rules, MazeRules) or len(board_of(rules).starts) > 0


def exact_return(policy: Policy, settings: RunSpec) -> float:
    """The expected, undiscounted return from the game's starts, within its time limit."""
    rules = rules_of(settings)
    rules.check_can_be_scored()
    if isinstance(rules, MazeRules):
        return float(np.mean([each.score() for each in maze.solutions(policy, rules)]))
    assert isinstance(rules, CatchRules)
    return catch.CatchSolution(catch.probabilities(policy), rules).value


def values_at(policy: Policy, rules: Rules, states: State, *, gamma: float, greedy: bool) -> Values:
    """Q and V in some states of the game. On the maze they have no time limit."""
    if isinstance(rules, MazeRules):
        return _maze_values_at(policy, rules, states, gamma=gamma, greedy=greedy)
    assert isinstance(rules, CatchRules)
    solution = catch.CatchSolution(catch.probabilities(policy, greedy), rules, gamma)
    place = catch.place(states)
    return Values(solution.q[place], solution.v[place])


def _maze_values_at(
    policy: Policy, rules: MazeRules, states: State, *, gamma: float, greedy: bool
) -> Values:
    """The states are of one episode, so they share one place of the treasure."""
    treasure = int(states["treasure"][0])
    solution = maze.MazeSolution.of(policy, board_of(rules), treasure, greedy)
    place = states["place"]
    return Values(solution.q(gamma)[place], solution.value(gamma)[place])


def whole_map(policy: Policy, asked: AskMap, run: RunSpec | None = None) -> PolicyMap | CatchMap:
    """`run` has the changes that led to the policy of `asked.update`, if there were any."""
    settings = asked.settings
    rules = rules_of(settings)
    if isinstance(rules, MazeRules):
        return _maze_map(policy, rules, asked, run or settings)
    assert isinstance(rules, CatchRules)
    probs = catch.probabilities(policy)
    solution = catch.CatchSolution(probs, rules, settings.gamma)
    return CatchMap(probs=probs, value=solution.v[:FLOOR], gamma=settings.gamma)


def _maze_map(policy: Policy, rules: MazeRules, asked: AskMap, run: RunSpec) -> PolicyMap:
    settings = asked.settings
    solved = maze.solutions(policy, rules)
    found = maze.map_of(
        solved,
        gamma=settings.gamma,
        has_critic=settings.estimator.uses_critic,
        treasure=maze.treasure_to_show(board_of(rules), asked.treasure),
    )
    return replace(found, remark=remark(solved, _schooling(rules, asked, run)))


def _schooling(rules: MazeRules, asked: AskMap, run: RunSpec) -> Schooling:
    trained_under = rules_of(run.at(asked.update))
    assert isinstance(trained_under, MazeRules)
    changed_at = [change["update"] for change in run.changes if change["update"] <= asked.update]
    updates = asked.update - max(changed_at, default=0)
    if trained_under.for_scoring() != rules.for_scoring():  # it has yet to learn under these
        updates = 0
    return Schooling(
        gamma=asked.settings.gamma,
        scatter=trained_under.scatter,  # a replay's own settings have none
        frozen=asked.settings.frozen,
        updates=updates,
    )
