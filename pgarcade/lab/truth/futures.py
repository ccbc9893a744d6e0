"""Estimating Q by playing on from a restored state, many times for each action."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pgarcade.data.records.questions import Stretch
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.maze import MazeRules
from pgarcade.envs.games.rules import Rules
from pgarcade.learn.policy import Policy

NEGLIGIBLE = 1e-3  # a future is followed until γᵏ is this small
LONGEST = 500
State = dict[str, np.ndarray]  # a game's arrays, each with a row for each copy


class Horizon(NamedTuple):
    steps: int
    is_cut: bool  # what comes after those steps is more than negligible


def horizon(gamma: float) -> Horizon:
    """How far a future is played."""
    if gamma == 1:
        return Horizon(LONGEST, is_cut=True)
    needed = math.ceil(math.log(NEGLIGIBLE, max(gamma, 1e-9)))
    return Horizon(min(needed, LONGEST), is_cut=needed > LONGEST)


def rules_played_under(game: str, stretch: Stretch) -> Rules:
    return GAMES[game].default_rules.changed(stretch.rules)


def states_of(game: str, stretch: Stretch) -> State:
    """The state at each of the stretch's rows. A copy plays the same alone as in its batch."""
    alone = GAMES[game](1, rules_played_under(game, stretch))
    alone.restore(stretch.start)
    states = []
    for action in stretch.actions[: stretch.rows.stop]:
        states.append(alone.state())
        alone.step(action[None])
    wanted = states[stretch.rows]
    return {name: np.concatenate([state[name] for state in wanted]) for name in states[0]}


@dataclass
class Playout:
    """Futures under way. Arrays are [alternative, state, future]."""

    pictures: np.ndarray  # with those three axes flattened into one
    rewards: np.ndarray  # of the latest step
    returns: np.ndarray
    active: np.ndarray
    probs: np.ndarray  # [state, alternative], of the policy at the start


def play_out(
    policy: Policy,
    states: State,
    taken: np.ndarray,
    *,
    rules: Rules,
    futures: int,
    gamma: float,
    greedy: bool,
    rng: np.random.Generator,
) -> Iterator[Playout]:
    """Try each alternative action in each state, follow the policy, and yield at every step.

    The alternatives share their random numbers, so the differences between them are sharp.
    """
    pi = policy.distribution
    game = GAMES[policy.info.name]
    if isinstance(rules, MazeRules):  # its Q has no time limit, so no future may meet one
        rules = replace(rules, max_steps=LONGEST + 1)
        states = states | {"clock": np.zeros_like(states["clock"])}

    def choose(parameters: np.ndarray, source: np.random.Generator) -> np.ndarray:
        if greedy:
            return pi.greedy(parameters)
        return pi.sample(parameters, source)

    first_pictures = game(len(taken), rules).restore(states)
    first_parameters = policy.judge(first_pictures)[0].repeat(futures, axis=0)
    actions = pi.alternative_actions(
        taken.repeat(futures, axis=0), fresh=lambda: choose(first_parameters, rng)
    )
    probs = pi.chances(first_parameters, greedy)[::futures]
    alternatives = probs.shape[1]
    shape = (alternatives, len(taken), futures)

    env = game(math.prod(shape), rules)
    playout = Playout(
        pictures=env.restore(_copies(states, shape, rng)),
        rewards=np.zeros(shape),
        returns=np.zeros(shape),
        active=np.ones(shape, bool),
        probs=probs,
    )
    shared_seed = rng.integers(2**63)
    sources = [np.random.default_rng(shared_seed) for _ in range(alternatives)]
    parameters = np.tile(first_parameters, (alternatives, 1))
    active = playout.active.reshape(-1)  # a view, so a change to it changes the playout

    for step in range(horizon(gamma).steps):
        yield playout
        pictures, rewards, terminated, truncated, *_ = env.step(actions)
        playout.rewards = (rewards * active).reshape(shape)
        playout.returns += gamma**step * playout.rewards
        active &= ~(terminated | truncated)
        if not active.any():
            break
        playout.pictures = pictures
        parameters[active] = policy.judge(pictures[active])[0]
        by_alternative = zip(np.split(parameters, alternatives), sources, strict=True)
        actions = np.concatenate([choose(rows, source) for rows, source in by_alternative])
    yield playout


def _copies(states: State, shape: tuple[int, int, int], rng: np.random.Generator) -> State:
    """A copy of each state for each alternative and each future."""
    alternatives, count, futures = shape
    copies = {}
    for name, array in states.items():
        copies[name] = np.concatenate([array.repeat(futures, axis=0)] * alternatives)
    # A state includes its random stream, which would give the next fruit away.
    fresh_streams = rng.integers(2**63, size=count * futures, dtype=np.uint64)
    copies["streams"] = np.tile(fresh_streams, alternatives)
    return copies
