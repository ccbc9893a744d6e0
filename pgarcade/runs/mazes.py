"""What a policy does in the maze, worked out exactly under a run's settings."""

import statistics
from typing import cast

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.data.records.questions import AskMap
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games.maze import MazeRules
from pgarcade.envs.live_rules import check_can_be_scored, rules_of
from pgarcade.errors import UsageError
from pgarcade.lab.truth.exact import whole_map
from pgarcade.lab.truth.maze import policy_map, solutions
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


def why_not_learning(policy: Policy, update: int, settings: RunSpec, run: RunSpec) -> str:
    """The remark of its map under `settings`, or "". `run` had trained it for `update` updates."""
    solved = whole_map(policy, AskMap(update, settings), run)
    return cast("PolicyMap", solved).remark


def can_be_scored(settings: RunSpec) -> bool:
    """A level that is being painted may have no start."""
    try:
        check_can_be_scored(settings)
    except UsageError:
        return False
    return True
