"""A goal for MiniGrid and BabyAI, which state none. Success pays 1 − 0.9 · steps / max_steps."""

import math
import statistics
from collections import deque
from typing import TYPE_CHECKING, NamedTuple, cast

import gymnasium

if TYPE_CHECKING:  # it needs the extra
    from minigrid.core.world_object import WorldObj
    from minigrid.minigrid_env import MiniGridEnv

TIME_COST = 0.9  # what MiniGrid takes off for using every step
HIGHEST_GOAL = 0.9
LAYOUTS = 16
SLACK = 0.5  # of a walk, for not knowing the way
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # (dx, dy) for each of MiniGrid's directions


class Pose(NamedTuple):
    x: int
    y: int
    heading: int

    def turned(self, quarters: int) -> "Pose":
        return Pose(self.x, self.y, (self.heading + quarters) % len(HEADINGS))

    def forward(self) -> "Pose":
        dx, dy = HEADINGS[self.heading]
        return Pose(self.x + dx, self.y + dy, self.heading)


def minigrid_goal(env: gymnasium.Env) -> float:
    """What success pays in the steps that a layout calls for, averaged over some layouts."""
    mean = statistics.mean(_fair_pay(env, seed) for seed in range(LAYOUTS))
    return math.floor(100 * mean) / 100


def _fair_pay(env: gymnasium.Env, seed: int) -> float:
    env.reset(seed=seed)
    world = cast("MiniGridEnv", env.unwrapped)
    time_limit = world.max_steps
    if env.spec and env.spec.max_episode_steps:
        time_limit = min(time_limit, env.spec.max_episode_steps)

    steps = _allowance(world)
    if steps > time_limit or not _can_be_won(world):
        return 0.0
    return min(HIGHEST_GOAL, 1 - TIME_COST * steps / world.max_steps)


def _things(world: "MiniGridEnv") -> list["WorldObj"]:
    return [thing for thing in world.grid.grid if thing]


def _is_locked_door(thing: "WorldObj") -> bool:
    return thing.type == "door" and getattr(thing, "is_locked", False)


def _can_be_won(world: "MiniGridEnv") -> bool:
    """Some have no mission, and in some a ball is laid over the box that holds a key."""
    things = _things(world)
    if world.carrying:
        things.append(world.carrying)
    contents: list[WorldObj | None] = [thing.contains for thing in things]
    things += [thing for thing in contents if thing]
    keys = {thing.color for thing in things if thing.type == "key"}
    locks = {thing.color for thing in things if _is_locked_door(thing)}
    return bool(world.mission) and locks <= keys


def _allowance(world: "MiniGridEnv") -> float:
    """A walk to the farthest thing, another if anything can be carried, another for any lock."""
    walks = 1 + SLACK
    if any(thing.can_pickup() for thing in _things(world)):
        walks += 1
    if any(_is_locked_door(thing) for thing in _things(world)):
        walks += 1
    return _farthest(world) * walks


def _farthest(world: "MiniGridEnv") -> int:
    """The fewest turns and moves to the farthest thing, by a breadth-first search."""
    x, y = world.agent_pos
    start = Pose(int(x), int(y), int(world.agent_dir))
    steps_to_pose = {start: 0}
    steps_to_thing: dict[tuple[int, int], int] = {}
    waiting = deque([start])
    while waiting:
        here = waiting.popleft()
        steps = steps_to_pose[here] + 1
        onward = [here.turned(-1), here.turned(1)]
        ahead = here.forward()
        if _can_enter(world, ahead):
            onward.append(ahead)
            if world.grid.get(ahead.x, ahead.y):
                steps_to_thing.setdefault((ahead.x, ahead.y), steps)
        for there in onward:
            if there not in steps_to_pose:
                steps_to_pose[there] = steps
                waiting.append(there)
    return max(steps_to_thing.values(), default=0)


def _can_enter(world: "MiniGridEnv", pose: Pose) -> bool:
    """As if only walls and lava barred the way."""
    if not (0 <= pose.x < world.width and 0 <= pose.y < world.height):
        return False
    thing = world.grid.get(pose.x, pose.y)
    return not thing or thing.type not in ("wall", "lava")
