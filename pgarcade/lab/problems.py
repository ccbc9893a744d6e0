"""The lab's MDPs. All but the bandit and the maze are examples from Sutton and Barto's book."""

import contextlib
import itertools
import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.games import builtin
from pgarcade.envs.games.maze import Maze
from pgarcade.envs.outside.actions import action_names, action_values
from pgarcade.envs.outside.guard import Guard
from pgarcade.envs.outside.registry import find_spec
from pgarcade.errors import RunError, UsageError, unknown
from pgarcade.lab.maze_problem import maze
from pgarcade.lab.mdp import MDP, PossibleOutcome

GYMNASIUM_GAMMA = 0.99
READING_SECONDS = 60  # that an outside environment may take to give up its table


def corridor() -> MDP:
    """Example 13.1. Three states look alike, and in the middle one the actions are swapped."""
    exit_state = 3
    left_and_right = [(0, 1), (2, 0), (1, exit_state)]  # where they lead from each state

    def move(target: int) -> PossibleOutcome:
        if target == exit_state:
            return PossibleOutcome(chance=1.0, next_state=0, reward=-1.0, done=True)
        return PossibleOutcome(chance=1.0, next_state=target, reward=-1.0, done=False)

    table = [[[move(left)], [move(right)]] for left, right in left_and_right]
    start = np.array([1.0, 0, 0])
    mdp = MDP.from_table("corridor", table, start, actions=("left", "right"), gamma=1.0)
    labels = ("start", "swapped", "by the exit")
    return replace(mdp, observation=np.zeros(3, dtype=int), labels=labels, columns=3)


def gridworld() -> MDP:
    """Example 3.5. Two cells pay and teleport, and walking off the edge costs 1."""
    cells = list(itertools.product(range(5), range(5)))  # row and column
    teleports = {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}  # where to, and the reward
    directions = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}

    def move(cell: tuple[int, int], action: str) -> PossibleOutcome:
        row, column = cell
        down, right = directions[action]
        target = (row + down, column + right)
        reward = 0.0
        if cell in teleports:
            target, reward = teleports[cell]
        elif target not in cells:
            target = cell
            reward = -1.0
        return PossibleOutcome(
            chance=1.0, next_state=cells.index(target), reward=reward, done=False
        )

    table = [[[move(cell, action)] for action in directions] for cell in cells]
    start = np.full(len(cells), 1 / len(cells))
    mdp = MDP.from_table("gridworld", table, start, actions=tuple(directions), gamma=0.9)
    return replace(mdp, labels=tuple(f"{row},{column}" for row, column in cells))


def queue() -> MDP:
    """Example 10.2. Give a server to this customer, or keep it for one who pays more?"""
    servers = 10
    freeing = 0.06  # the chance that a busy server finishes, at each step
    pays = (1, 2, 4, 8)  # each is as likely
    states = list(itertools.product(range(servers + 1), pays))  # free servers, and the offer

    def outcomes(free: int, pay: int, accept: bool) -> list[PossibleOutcome]:
        busy = servers - free
        reward = 0.0
        if accept and free > 0:
            busy += 1
            reward = float(pay)
        found = []
        for freed, next_pay in itertools.product(range(busy + 1), pays):
            chance = math.comb(busy, freed) * freeing**freed * (1 - freeing) ** (busy - freed)
            next_state = states.index((servers - busy + freed, next_pay))
            found.append(PossibleOutcome(chance / len(pays), next_state, reward, done=False))
        return found

    table = [[outcomes(free, pay, accept) for accept in (False, True)] for free, pay in states]
    all_free = np.array([free == servers for free, _ in states])
    start = all_free / len(pays)
    mdp = MDP.from_table("queue", table, start, actions=("reject", "accept"), gamma=1.0)
    labels = tuple(f"{free} free,${pay}" for free, pay in states)
    return replace(mdp, labels=labels, form="average-reward", columns=len(pays))


def bandit() -> MDP:
    """The smallest problem: one choice. The left arm pays 1 one time in five, the right four."""

    def arm(chance: float) -> list[PossibleOutcome]:
        wins = PossibleOutcome(chance, next_state=0, reward=1.0, done=True)
        loses = PossibleOutcome(1 - chance, next_state=0, reward=0.0, done=True)
        return [wins, loses]

    table = [[arm(0.2), arm(0.8)]]
    mdp = MDP.from_table("bandit", table, np.ones(1), actions=("left", "right"), gamma=1.0)
    return replace(mdp, labels=("choose an arm",))


PROBLEMS = {"bandit": bandit, "corridor": corridor, "gridworld": gridworld, "queue": queue}


def takes_a_network(name: str) -> bool:
    """Whether the lab on it is the one for a real network. The maze fits in a table."""
    return builtin(name) not in (None, Maze)


def load(name: str, env_args: dict[str, Any] | None = None) -> MDP:
    if name.lower() in PROBLEMS:
        return PROBLEMS[name.lower()]()
    if builtin(name) is Maze:
        return maze(env_args or {})
    if builtin(name):
        raise _has_no_table(name)
    may_be_gymnasiums = ":" in name or "-" in name or f"{name}-v1" in gymnasium.registry
    if not may_be_gymnasiums:
        raise unknown("MDP", name, [*PROBLEMS, "maze", "FrozenLake-v1", "CliffWalking-v1"])
    guard = Guard(name, timeout=READING_SECONDS)
    guard.doing("reading its table")
    try:
        return guard.call(lambda: _from_gymnasium(name, env_args or {}))
    except RunError as error:
        raise UsageError(str(error)) from error
    finally:
        guard.close()


def _from_gymnasium(name: str, env_args: dict[str, Any]) -> MDP:
    with contextlib.closing(gymnasium.make(find_spec(name), **env_args)) as env:
        inner = env.unwrapped
        if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
            raise _has_no_table(name)
        values = action_values(name, env.action_space)
        table = [[inner.P[state][action] for action in values] for state in range(len(inner.P))]
        start = np.asarray(inner.initial_state_distrib, dtype=np.float64)
        mdp = MDP.from_table(name, table, start, action_names(env, values), gamma=GYMNASIUM_GAMMA)
        return replace(mdp, columns=_grid_width(inner))


def _grid_width(env: object) -> int:
    """FrozenLake has `ncol`, and CliffWalking has `shape`. It is 0 where there is no grid."""
    if hasattr(env, "ncol"):
        return int(env.ncol)
    if hasattr(env, "shape"):
        return int(env.shape[-1])
    return 0


def _has_no_table(name: str) -> UsageError:
    return UsageError(
        f"{name} has no table `P` and `initial_state_distrib`, so its gradient cannot be "
        f"computed exactly. Try {', '.join(PROBLEMS)}, maze or FrozenLake-v1."
    )
