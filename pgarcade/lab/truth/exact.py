"""Catch, solved for a real network. The pictures, moves and rewards are the game's own.

A picture shows the fruit's row, the paddle and the fruit's column. All that it hides is how many
fruit are left, which the step's number tells. So Q and V follow by backward induction.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from pgarcade.envs.games.base import SIZE
from pgarcade.envs.games.catch import FLOOR, FRUIT, Catch
from pgarcade.learn.policy import Policy

SHAPE = (FLOOR, SIZE - 2, SIZE)
STEPS = FRUIT * FLOOR
ACTIONS = len(Catch.info.actions)
State = dict[str, np.ndarray]


class Rules(NamedTuple):
    """Arrays are [row, paddle, column], and then by action."""

    pictures: np.ndarray
    reward: np.ndarray
    paddle: np.ndarray  # where it goes
    start: np.ndarray  # [paddle, column]: the chance of beginning there


def place(state: State) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A state's step, paddle and column, as indices of Q."""
    return state["landed"] * FLOOR + state["row"], state["paddle"] - 1, state["column"]


@cache
def rules() -> Rules:
    row, paddle, column = np.indices(SHAPE).reshape(3, -1)
    game = Catch(len(row))
    game.reset(0)
    start = np.zeros(SHAPE[1:])
    start[game.paddle[0] - 1] = 1 / SIZE
    every = game.state() | {"row": row, "paddle": paddle + 1, "column": column}
    moves = []
    for action in range(ACTIONS):
        pictures = game.restore(every)
        moves.append((game.advance(np.full(len(row), action))[0], game.paddle - 1))
    reward, goes = (np.stack(each, -1).reshape(*SHAPE, -1) for each in zip(*moves, strict=True))
    return Rules(pictures, reward, goes, start)


def probabilities(policy: Policy, greedy: bool = False) -> np.ndarray:
    log_probs = policy.judge(rules().pictures)[0].astype(np.float64)
    probs = np.eye(ACTIONS)[log_probs.argmax(axis=1)] if greedy else np.exp(log_probs)
    return (probs / probs.sum(axis=1, keepdims=True)).reshape(*SHAPE, ACTIONS)


class CatchSolution:
    """Arrays are [step, paddle, column], and then by action. With no policy, the best one."""

    def __init__(self, probs: np.ndarray | None, gamma: float = 1.0) -> None:
        _, reward, goes, start = rules()
        self.q, self.v = np.zeros((STEPS, *reward.shape[1:])), np.zeros((STEPS + 1, *SHAPE[1:]))
        columns = np.arange(SIZE)[:, None]
        for t in reversed(range(STEPS)):
            row, onward = t % FLOOR, self.v[t + 1]
            if row == FLOOR - 1:  # the next fruit may fall in any column
                onward = onward.mean(axis=1, keepdims=True).repeat(SIZE, axis=1)
            self.q[t] = q = reward[row] + gamma * onward[goes[row], columns]
            self.v[t] = q.max(axis=-1) if probs is None else (probs[row] * q).sum(axis=-1)
        self.value = float((start * self.v[0]).sum())

    @property
    def advantage(self) -> np.ndarray:
        return self.q - self.v[:-1, ..., None]


def exact_return(policy: Policy) -> float:
    return CatchSolution(probabilities(policy)).value


def visits(probs: np.ndarray) -> np.ndarray:
    """Pr(s_t = s, a_t = a)."""
    _, _, goes, here = rules()
    chances, columns = [], np.arange(SIZE)[:, None]
    for t in range(STEPS):
        row = t % FLOOR
        chances.append(here[..., None] * probs[row])
        cells = (goes[row] * SIZE + columns).ravel()
        here = np.bincount(cells, chances[-1].ravel(), here.size).reshape(here.shape)
        if row == FLOOR - 1:
            here = here.mean(axis=1, keepdims=True).repeat(SIZE, axis=1)
    return np.array(chances)


class Slopes:
    """Σ w ∇log π(a|s) over the network's parameters, for any w on these cells of Q."""

    def __init__(self, policy: Policy, cells: tuple[np.ndarray, ...]) -> None:
        t, paddle, column, action = (each.ravel() for each in cells)
        shown = np.ravel_multi_index((t % FLOOR, paddle, column), SHAPE)
        pictures, which = np.unique(shown, return_inverse=True)
        self._parameters = [p for p in policy.parameters() if p.requires_grad]
        self._places = which * ACTIONS + action
        self._log_probs = policy(torch.from_numpy(rules().pictures[pictures]))[0].flatten()

    def of(self, weights: np.ndarray) -> np.ndarray:
        summed = np.bincount(self._places, weights.ravel(), len(self._log_probs))
        pushes = torch.from_numpy(summed).float()
        parts = torch.autograd.grad(
            self._log_probs, self._parameters, pushes, retain_graph=True, materialize_grads=True
        )
        return torch.cat([part.flatten() for part in parts]).detach().double().numpy()


def gradients(policy: Policy, gammas: Sequence[float]) -> list[np.ndarray]:
    """Σ Pr(s_t = s, a_t = a) A(s, a) ∇log π(a|s), with A at each γ. At 1 it is the true ∇J."""
    probs = probabilities(policy)
    chances = visits(probs)
    slopes = Slopes(policy, tuple(np.indices(chances.shape)))
    return [slopes.of(chances * CatchSolution(probs, gamma).advantage) for gamma in gammas]
