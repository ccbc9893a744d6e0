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
from pgarcade.lab.truth.futures import State
from pgarcade.learn.policy import Policy

SHAPE = (FLOOR, SIZE - 2, SIZE)  # the fruit's row, the paddle's place and the fruit's column
STEPS = FRUIT * FLOOR
ACTIONS = len(Catch.info.actions)
COLUMNS = np.arange(SIZE)[:, None]  # as an index into [paddle, column, action]


class CatchTables(NamedTuple):
    """Arrays are [row, paddle, column], and then by action."""

    pictures: np.ndarray  # with the three axes flattened into one
    reward: np.ndarray
    next_paddle: np.ndarray
    start: np.ndarray  # [paddle, column]: the chance of beginning there


class QCells(NamedTuple):
    """Indices into Q."""

    step: np.ndarray
    paddle: np.ndarray
    column: np.ndarray
    action: np.ndarray

    def picture(self) -> np.ndarray:
        """Each cell's index into `CatchTables.pictures`."""
        return np.ravel_multi_index((self.step % FLOOR, self.paddle, self.column), SHAPE)


def place(state: State) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A state's step, paddle and column, as indices into Q. The game's paddle starts from 1."""
    step = state["landed"] * FLOOR + state["row"]
    return step, state["paddle"] - 1, state["column"]


@cache
def rules() -> CatchTables:
    """Tabulate the game, by putting a copy of it in every position and trying each action."""
    row, paddle, column = np.indices(SHAPE).reshape(3, -1)
    copies = len(row)
    game = Catch(copies)
    game.reset(0)
    start = np.zeros(SHAPE[1:])
    start[game.paddle[0] - 1] = 1 / SIZE

    every_position = game.state() | {"row": row, "paddle": paddle + 1, "column": column}
    rewards = []
    next_paddles = []
    for action in range(ACTIONS):
        pictures = game.restore(every_position)
        reward, _, _ = game.advance(np.full(copies, action))
        rewards.append(reward)
        next_paddles.append(game.paddle - 1)
    return CatchTables(
        pictures=pictures,
        reward=np.stack(rewards, axis=-1).reshape(*SHAPE, ACTIONS),
        next_paddle=np.stack(next_paddles, axis=-1).reshape(*SHAPE, ACTIONS),
        start=start,
    )


def probabilities(policy: Policy, greedy: bool = False) -> np.ndarray:
    """π in every position, as [row, paddle, column, action]."""
    log_probs = policy.judge(rules().pictures)[0].astype(np.float64)
    probs = np.exp(log_probs)
    if greedy:
        probs = np.eye(ACTIONS)[log_probs.argmax(axis=1)]
    probs /= probs.sum(axis=1, keepdims=True)
    return probs.reshape(*SHAPE, ACTIONS)


def _over_any_column(by_column: np.ndarray) -> np.ndarray:
    """Average [paddle, column] over the columns, since a new fruit may fall in any of them."""
    return by_column.mean(axis=1, keepdims=True).repeat(SIZE, axis=1)


class CatchSolution:
    """Q and V under a policy's probabilities or, if they are None, under the best policy.

    Arrays are [step, paddle, column], and then by action.
    """

    def __init__(self, probs: np.ndarray | None, gamma: float = 1.0) -> None:
        game = rules()
        self.q = np.zeros((STEPS, *SHAPE[1:], ACTIONS))
        self.v = np.zeros((STEPS + 1, *SHAPE[1:]))
        for t in reversed(range(STEPS)):
            row = t % FLOOR
            next_v = self.v[t + 1]
            if row == FLOOR - 1:
                next_v = _over_any_column(next_v)
            self.q[t] = game.reward[row] + gamma * next_v[game.next_paddle[row], COLUMNS]
            if probs is None:
                self.v[t] = self.q[t].max(axis=-1)
            else:
                self.v[t] = (probs[row] * self.q[t]).sum(axis=-1)
        self.value = float((game.start * self.v[0]).sum())

    @property
    def advantage(self) -> np.ndarray:
        return self.q - self.v[:-1, ..., None]


def exact_return(policy: Policy) -> float:
    return CatchSolution(probabilities(policy)).value


def visits(probs: np.ndarray) -> np.ndarray:
    """Pr(s_t = s, a_t = a)."""
    game = rules()
    of_state = game.start
    by_step = []
    for t in range(STEPS):
        row = t % FLOOR
        of_action = of_state[..., None] * probs[row]
        by_step.append(of_action)
        # Each action carries its chance on to the state that it leads to.
        next_state = game.next_paddle[row] * SIZE + COLUMNS
        of_state = np.bincount(next_state.ravel(), of_action.ravel(), minlength=game.start.size)
        of_state = of_state.reshape(game.start.shape)
        if row == FLOOR - 1:
            of_state = _over_any_column(of_state)
    return np.array(by_step)


class Slopes:
    """Σ w ∇log π(a|s) over the network's parameters, for any w on these cells of Q."""

    def __init__(self, policy: Policy, cells: QCells) -> None:
        # Many cells show one picture, which goes through the network only once.
        pictures, picture_of_cell = np.unique(cells.picture().ravel(), return_inverse=True)
        self._parameters = [each for each in policy.parameters() if each.requires_grad]
        self._log_probs = policy(torch.from_numpy(rules().pictures[pictures]))[0].flatten()
        self._log_prob_of_cell = picture_of_cell * ACTIONS + cells.action.ravel()

    def of(self, weights: np.ndarray) -> np.ndarray:
        summed = np.bincount(self._log_prob_of_cell, weights.ravel(), len(self._log_probs))
        parts = torch.autograd.grad(
            self._log_probs,
            self._parameters,
            grad_outputs=torch.from_numpy(summed).float(),
            retain_graph=True,
            materialize_grads=True,
        )
        return torch.cat([part.flatten() for part in parts]).detach().double().numpy()


def gradients(policy: Policy, gammas: Sequence[float]) -> list[np.ndarray]:
    """Σ Pr(s_t = s, a_t = a) A(s, a) ∇log π(a|s), with A at each γ. At 1 it is the true ∇J."""
    probs = probabilities(policy)
    chances = visits(probs)
    every_cell = QCells(*np.indices(chances.shape))
    slopes = Slopes(policy, every_cell)
    return [slopes.of(chances * CatchSolution(probs, gamma).advantage) for gamma in gammas]
