"""The lab's MDPs. All but the bandit are examples from Sutton and Barto's book."""

import contextlib
import itertools
import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.games import builtin
from pgarcade.envs.outside.actions import action_names, action_values
from pgarcade.envs.outside.guard import Guard
from pgarcade.envs.outside.registry import find_spec
from pgarcade.errors import RunError, UsageError, unknown
from pgarcade.lab.mdp import MDP, Outcome

GYMNASIUM_GAMMA = 0.99


def corridor() -> MDP:
    """Example 13.1. Three states look alike, and in the middle one the actions are swapped."""
    leads_to = [(0, 1), (2, 0), (1, 3)]
    table = [[[(1.0, to % 3, -1.0, to == 3)] for to in row] for row in leads_to]
    mdp = MDP.from_table("corridor", table, np.array([1.0, 0, 0]), ("left", "right"), gamma=1.0)
    labels = ("start", "swapped", "by the exit")
    return replace(mdp, observation=np.zeros(3, dtype=int), labels=labels, columns=3)


def gridworld() -> MDP:
    """Example 3.5. Two cells pay and teleport, and walking off the edge costs 1."""
    jumps = {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}
    cells = [(row, column) for row in range(5) for column in range(5)]

    def move(cell: tuple[int, int], down: int, right: int) -> Outcome:
        target, reward = jumps.get(cell, ((cell[0] + down, cell[1] + right), 0.0))
        if target not in cells:
            target, reward = cell, -1.0
        return 1.0, cells.index(target), reward, False

    table = [[[move(cell, *way)] for way in ((-1, 0), (1, 0), (0, -1), (0, 1))] for cell in cells]
    actions = ("up", "down", "left", "right")
    mdp = MDP.from_table("gridworld", table, np.full(25, 1 / 25), actions, gamma=0.9)
    return replace(mdp, labels=tuple(f"{row},{column}" for row, column in cells))


def queue() -> MDP:
    """Example 10.2. Give a server to this customer, or keep it for one who pays more?"""
    servers, freeing, pays = 10, 0.06, (1, 2, 4, 8)
    states = [(free, pay) for free in range(servers + 1) for pay in pays]

    def outcomes(free: int, pay: int, accept: bool) -> list[Outcome]:
        served = accept and free > 0
        busy = servers - free + served
        found = []
        for freed, next_pay in itertools.product(range(busy + 1), pays):
            chance = math.comb(busy, freed) * freeing**freed * (1 - freeing) ** (busy - freed) / 4
            following = states.index((servers - busy + freed, next_pay))
            found.append((chance, following, float(pay * served), False))
        return found

    table = [[outcomes(*state, accept) for accept in (False, True)] for state in states]
    start = np.array([(free == servers) / 4 for free, _ in states])
    mdp = MDP.from_table("queue", table, start, ("reject", "accept"), gamma=1.0)
    labels = tuple(f"{free} free,${pay}" for free, pay in states)
    return replace(mdp, labels=labels, form="average-reward", columns=4)


def bandit() -> MDP:
    """The smallest problem: one choice. The left arm pays 1 one time in five, the right four."""
    arms = [[(p, 0, 1.0, True), (1 - p, 0, 0.0, True)] for p in (0.2, 0.8)]
    mdp = MDP.from_table("bandit", [arms], np.ones(1), ("left", "right"), gamma=1.0)
    return replace(mdp, labels=("choose an arm",))


PROBLEMS = {"bandit": bandit, "corridor": corridor, "gridworld": gridworld, "queue": queue}


def load(name: str, env_args: dict[str, Any] | None = None) -> MDP:
    if name.lower() in PROBLEMS:
        return PROBLEMS[name.lower()]()
    if builtin(name):
        raise _has_no_table(name)
    if ":" not in name and "-" not in name and f"{name}-v1" not in gymnasium.registry:
        raise unknown("MDP", name, [*PROBLEMS, "FrozenLake-v1", "CliffWalking-v1"])
    guard = Guard(name, timeout=60)
    guard.doing("reading its table")
    try:
        return guard.call(lambda: _from_gymnasium(name, env_args or {}))
    except RunError as error:
        raise UsageError(str(error)) from error
    finally:
        guard.close()


def _from_gymnasium(name: str, env_args: dict[str, Any]) -> MDP:
    with contextlib.closing(gymnasium.make(find_spec(name), **env_args)) as env:
        inner: Any = env.unwrapped
        if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
            raise _has_no_table(name)
        values = action_values(name, env.action_space)
        table = [[inner.P[state][action] for action in values] for state in range(len(inner.P))]
        start = np.asarray(inner.initial_state_distrib, dtype=np.float64)
        mdp = MDP.from_table(name, table, start, action_names(env, values), GYMNASIUM_GAMMA)
        return replace(mdp, columns=int(getattr(inner, "ncol", getattr(inner, "shape", [0])[-1])))


def _has_no_table(name: str) -> UsageError:
    return UsageError(
        f"{name} has no table `P` and `initial_state_distrib`, so its gradient cannot be "
        f"computed exactly. Try {', '.join(PROBLEMS)} or FrozenLake-v1."
    )
