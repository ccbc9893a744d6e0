"""Q by playing on from a restored state, many times for each action."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pgarcade.envs.games import GAMES
from pgarcade.learn.policy import Policy
from pgarcade.records.questions import Stretch

NEGLIGIBLE = 1e-3  # a future is followed until γᵏ is this small
LONGEST = 500
State = dict[str, np.ndarray]


def horizon(gamma: float) -> tuple[int, bool]:
    """How far to play, and whether that leaves out more than is negligible."""
    needed = math.inf if gamma == 1 else math.ceil(math.log(NEGLIGIBLE, max(gamma, 1e-9)))
    return int(min(needed, LONGEST)), needed > LONGEST


def states_of(game: str, stretch: Stretch) -> State:
    """The state at each of its rows. A copy plays the same alone as it did in its batch."""
    alone, states = GAMES[game](1), []
    alone.restore(stretch.start)
    for action in stretch.actions[: stretch.rows.stop]:
        states.append(alone.state())
        alone.step(action[None])
    return {name: np.concatenate([s[name] for s in states[stretch.rows]]) for name in states[0]}


@dataclass
class Playout:
    """Futures under way. Arrays are [action, state, future]."""

    pictures: np.ndarray
    returns: np.ndarray
    active: np.ndarray
    probs: np.ndarray  # [state, action], of the policy at the start


def play_out(
    game: str,
    policy: Policy,
    states: State,
    futures: int,
    gamma: float,
    greedy: bool,
    rng: np.random.Generator,
) -> Iterator[Playout]:
    """Yields at every step. Each action meets the same luck, so their differences are sharp."""
    pi, count = policy.distribution, len(states["streams"])
    shape = (pi.outputs, count, futures)
    copies = {
        name: np.concatenate([a.repeat(futures, 0)] * pi.outputs) for name, a in states.items()
    }
    # A state includes its random stream, which would give the next fruit away.
    copies["streams"] = np.tile(
        rng.integers(2**63, size=count * futures, dtype=np.uint64), shape[0]
    )
    env = GAMES[game](math.prod(shape))
    pictures = env.restore(copies)
    first = policy.judge(pictures[: count * futures : futures])[0]
    probs = np.eye(pi.outputs)[pi.greedy(first)] if greedy else np.exp(first.astype(np.float64))
    out = Playout(pictures, np.zeros(shape), np.ones(shape, bool), probs)
    seed, actions = rng.integers(2**63), np.arange(pi.outputs).repeat(count * futures)
    dice = [np.random.default_rng(seed) for _ in range(pi.outputs)]
    parameters, active = np.zeros((len(actions), pi.outputs), np.float32), out.active.reshape(-1)
    for step in range(horizon(gamma)[0]):
        yield out
        pictures, rewards, terminated, truncated, _ = env.step(actions)
        out.returns += gamma**step * (rewards * active).reshape(shape)
        active &= ~(terminated | truncated)
        if not active.any():
            break
        out.pictures = pictures
        parameters[active] = policy.judge(pictures[active])[0]
        blocks = zip(np.split(parameters, pi.outputs), dice, strict=True)
        actions = np.concatenate([pi.greedy(p) if greedy else pi.sample(p, d) for p, d in blocks])
    yield out
