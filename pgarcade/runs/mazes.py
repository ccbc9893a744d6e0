"""What a policy does in the maze, worked out exactly under a run's settings."""

import statistics
from typing import cast

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games.maze import MazeRules, board_of
from pgarcade.envs.live_rules import check_can_be_scored, rules_of
from pgarcade.errors import UsageError
from pgarcade.lab.truth.maze import policy_map, solutions, treasure_to_show
from pgarcade.learn.policy import Policy


def maze_rules(settings: RunSpec) -> MazeRules:
    return cast("MazeRules", rules_of(settings))


def map_under(policy: Policy, settings: RunSpec, treasure: tuple[int, int] | None) -> PolicyMap:
    return policy_map(
        policy,
        maze_rules(settings),
        gamma=settings.gamma,
        has_critic=settings.estimator.uses_critic,
        treasure=treasure,
    )


def reaches_treasure(policy: Policy, settings: RunSpec, greedy: bool = False) -> float | None:
    """The chance of it from a start, within the time limit. None on a level with no start."""
    if not can_be_scored(settings):
        return None
    solved = solutions(policy, maze_rules(settings), greedy)
    return statistics.fmean(each.reaches_treasure() for each in solved)


def exact_score(policy: Policy, settings: RunSpec) -> float:
    """The expected score from a start, within the time limit."""
    return statistics.fmean(each.score() for each in solutions(policy, maze_rules(settings)))


def why_not_learning(policy: Policy, settings: RunSpec) -> str:
    """The map's remark, or "" if it has none."""
    treasure = treasure_to_show(board_of(maze_rules(settings)), wanted=None)
    return map_under(policy, settings, treasure).remark


def can_be_scored(settings: RunSpec) -> bool:
    """A level that is being painted may have no start."""
    try:
        check_can_be_scored(settings)
    except UsageError:
        return False
    return True
