"""A goal for MiniGrid and BabyAI, which state none. Success pays 1 − 0.9 · steps / max_steps."""

import math
import statistics
from collections import deque
from typing import Any

import gymnasium

HIGHEST = 0.9
LAYOUTS = 16
SLACK = 0.5  # of a walk, for not knowing the way
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))


def minigrid_goal(env: gymnasium.Env) -> float:
    """What success pays in the steps that a layout calls for, averaged over some layouts."""
    world: Any = env.unwrapped
    time_limit = (env.spec and env.spec.max_episode_steps) or math.inf
    paid = [0.0] * LAYOUTS
    for seed in range(LAYOUTS):
        env.reset(seed=seed)
        steps = _allowance(world)
        if _can_be_won(world) and steps <= min(world.max_steps, time_limit):
            paid[seed] = min(HIGHEST, 1 - 0.9 * steps / world.max_steps)
    return math.floor(100 * statistics.mean(paid)) / 100


def _can_be_won(world: Any) -> bool:
    """Some have no mission, and in some a ball is laid over the box that holds a key."""
    things = [thing for thing in (*world.grid.grid, world.carrying) if thing]
    things += [thing.contains for thing in things if thing.contains]
    keys = {thing.color for thing in things if thing.type == "key"}
    locks = {thing.color for thing in things if thing.type == "door" and thing.is_locked}
    return bool(world.mission) and locks <= keys


def _allowance(world: Any) -> float:
    """A walk to the farthest thing, another if anything can be carried, another for any lock."""
    things = [thing for thing in world.grid.grid if thing]
    carries = any(thing.can_pickup() for thing in things)
    unlocks = any(thing.type == "door" and thing.is_locked for thing in things)
    return _farthest(world) * (1 + SLACK + carries + unlocks)


def _farthest(world: Any) -> int:
    """The fewest turns and moves to the farthest thing, as if only walls and lava barred them."""
    start = (*map(int, world.agent_pos), int(world.agent_dir))
    steps, waiting = {start: 0}, deque([start])
    to_things: dict[tuple[int, int], int] = {}
    while waiting:
        x, y, heading = here = waiting.popleft()
        ahead = (x + HEADINGS[heading][0], y + HEADINGS[heading][1])
        onward = [(x, y, (heading + turn) % 4) for turn in (-1, 1)]
        if 0 <= ahead[0] < world.width and 0 <= ahead[1] < world.height:
            thing = world.grid.get(*ahead)
            if not thing or thing.type not in ("wall", "lava"):
                onward.append((*ahead, heading))
                if thing:
                    to_things.setdefault(ahead, steps[here] + 1)
        for there in onward:
            if there not in steps:
                steps[there] = steps[here] + 1
                waiting.append(there)
    return max(to_things.values(), default=0)
