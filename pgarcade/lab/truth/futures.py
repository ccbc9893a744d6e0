"""Q by playing on from a restored state, many times for each action."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pgarcade.data.records.questions import Stretch
from pgarcade.envs.games import GAMES
from pgarcade.learn.policy import Policy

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
    rewards: np.ndarray  # of the latest step
    returns: np.ndarray
    active: np.ndarray
    probs: np.ndarray  # [state, action], of the policy at the start


def play_out(
    policy: Policy,
    states: State,
    taken: np.ndarray,
    futures: int,
    gamma: float,
    greedy: bool,
    rng: np.random.Generator,
) -> Iterator[Playout]:
    """Yields at every step. All actions share their random numbers, so differences are sharp."""
    pi, count, game = policy.distribution, len(taken), GAMES[policy.info.name]
    first = policy.judge(game(count).restore(states))[0].repeat(futures, 0)
    fresh = partial(pi.greedy, first) if greedy else partial(pi.sample, first, rng)
    actions = pi.alternative_actions(taken.repeat(futures, 0), fresh)
    probs = pi.chances(first, greedy)
    kinds = probs.shape[1]
    shape = (kinds, count, futures)
    copies = {name: np.concatenate([a.repeat(futures, 0)] * kinds) for name, a in states.items()}
    # A state includes its random stream, which would give the next fruit away.
    copies["streams"] = np.tile(rng.integers(2**63, size=len(first), dtype=np.uint64), kinds)
    env = game(math.prod(shape))
    playing = np.ones(shape, bool)
    out = Playout(env.restore(copies), np.zeros(shape), np.zeros(shape), playing, probs[::futures])
    seed = rng.integers(2**63)
    dice = [np.random.default_rng(seed) for _ in range(kinds)]
    parameters, active = np.tile(first, (kinds, 1)), out.active.reshape(-1)
    for step in range(horizon(gamma)[0]):
        yield out
        pictures, rewards, terminated, truncated, _ = env.step(actions)
        out.rewards = (rewards * active).reshape(shape)
        out.returns += gamma**step * out.rewards
        active &= ~(terminated | truncated)
        if not active.any():
            break
        out.pictures = pictures
        parameters[active] = policy.judge(pictures[active])[0]
        blocks = zip(np.split(parameters, kinds), dice, strict=True)
        actions = np.concatenate([pi.greedy(p) if greedy else pi.sample(p, d) for p, d in blocks])
    yield out
