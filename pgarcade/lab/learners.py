"""Pairs of learners that learn from samples, and are scored exactly.

`Learners` is a softmax policy beside ε-greedy Q-learning. `Climbers` is the plain gradient beside
the natural one.
"""

import numpy as np

from pgarcade.credit import Estimator
from pgarcade.data.settings.rules import between, words
from pgarcade.lab import sample
from pgarcade.lab.exact import LARGEST_LOGIT, Solution, Solver, softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.natural import natural_gradient
from pgarcade.lab.problems import load
from pgarcade.lab.q_learning import QLearner

UPDATES = 300
EPISODES = 64  # for each update of a softmax policy
Q_STEPS = 400  # for each update of Q-learning
LAMBDA = 0.5
RATE = 0.15
CORRIDOR_RATE = 0.04
SLIGHT_HOPE = 1e-6
STRIDE = 0.03  # the length of a climber's first step, in a typical row of logits


def sampled_gradient(mdp: MDP, exact: Solution, rng: np.random.Generator) -> np.ndarray:
    """The critic is the exact V, so that this shows the gradient and not a critic's errors."""
    if mdp.is_average:
        estimator = Estimator("differential", "critic", gamma=1.0, lam=LAMBDA)
    else:
        estimator = Estimator("gae", "critic", gamma=mdp.gamma, lam=LAMBDA)
    played = sample.play(mdp, exact, EPISODES, rng)
    of_each_episode = sample.gradients(
        mdp, played, exact.policy, estimator, outer_discount=not mdp.is_average
    )
    return of_each_episode.mean(axis=0)


def step_sizes(solver: Solver) -> tuple[float, float]:
    """Step sizes for the plain and the natural gradient, which make their first steps as long."""
    logits = solver.mdp.uniform_logits()
    plain = solver.gradient(logits)
    natural = natural_gradient(solver.mdp, solver.solve(logits), plain)
    stride = STRIDE * len(logits) ** 0.5
    return _step_size(plain, stride), _step_size(natural, stride)


def _step_size(gradient: np.ndarray, stride: float) -> float:
    length = float(np.linalg.norm(gradient))
    if length == 0:
        return stride
    return stride / length


def _moved(logits: np.ndarray, step: np.ndarray) -> np.ndarray:
    return (logits + step).clip(-LARGEST_LOGIT, LARGEST_LOGIT)


def _shown_chance(policy: np.ndarray) -> float:
    """The chance of the last action in the first state, which is the one that a chart follows."""
    return float(policy[0, -1])


class Climbers:
    """The plain gradient beside the natural one, each with a fixed step size."""

    names = ("plain gradient", "natural gradient")

    def __init__(self, solver: Solver, seed: int = 0, start: np.ndarray | None = None) -> None:
        self.solver = solver
        self._rng = np.random.default_rng(seed)
        self._plain_rate, self._natural_rate = step_sizes(solver)
        if start is None:
            start = solver.mdp.uniform_logits()
        self.logits = start  # of the plain gradient's policy
        self._natural_logits = start
        self.values: list[tuple[float, ...]] = []  # of the two, after each update
        self.chances: list[tuple[float, ...]] = []
        self._score()

    def update(self) -> None:
        mdp = self.solver.mdp
        plain = sampled_gradient(mdp, self._plain, self._rng)
        before_fisher = sampled_gradient(mdp, self._natural, self._rng)
        natural = natural_gradient(mdp, self._natural, before_fisher)

        # No logit moves by more than 1: in a rare state, F⁺ magnifies the noise without limit.
        plain_step = (self._plain_rate * plain).clip(-1, 1)
        natural_step = (self._natural_rate * natural).clip(-1, 1)
        self.logits = _moved(self.logits, plain_step)
        self._natural_logits = _moved(self._natural_logits, natural_step)
        self._score()

    def _score(self) -> None:
        self._plain = self.solver.solve(self.logits)
        self._natural = self.solver.solve(self._natural_logits)
        both = (self._plain, self._natural)
        self.values.append(tuple(exact.value for exact in both))
        self.chances.append(tuple(_shown_chance(exact.policy) for exact in both))


class Learners:
    """A softmax policy that follows its gradient, beside ε-greedy Q-learning."""

    names = ("policy gradient", "ε-greedy Q-learning")

    def __init__(self, solver: Solver, seed: int = 0, start: np.ndarray | None = None) -> None:
        self.solver = solver
        self.mdp = solver.mdp
        self._rng = np.random.default_rng(seed)
        self._q_learner = QLearner(self.mdp, self._rng)
        self.logits = self.mdp.uniform_logits()
        self._rate = RATE
        self.is_corridor = self.mdp.name == "corridor"
        if self.is_corridor:
            self._rate = CORRIDOR_RATE
            # Both begin by going right one time in twenty.
            self.logits[0] = np.log([0.95, 0.05])
            self._q_learner.q[0] = (0, -1)
        if self.mdp.level:
            # With every Q at 0 it would keep to its first action. This way an action that comes to
            # nothing falls below those that it has not tried.
            self._q_learner.q[:] = SLIGHT_HOPE
        if start is not None:
            self.logits = start
        self._mean_square = 0.0  # of each row's recent gradients
        self.values: list[tuple[float, float]] = []  # of the two, after each update
        self.chances: list[tuple[float, float]] = []
        self._score()

    @property
    def finished(self) -> bool:
        return len(self.values) > UPDATES

    def update(self) -> None:
        self._follow_gradient()
        for _ in range(Q_STEPS):
            self._q_learner.step()
        self._score()

    def _score(self) -> None:
        self._exact = self.solver.solve(self.logits)
        epsilon_greedy = self._q_learner.policy
        of_q_learning = self.solver.solve(np.log(epsilon_greedy))
        self.values.append((self._exact.value, of_q_learning.value))
        self.chances.append((_shown_chance(softmax(self.logits)), _shown_chance(epsilon_greedy)))

    def _follow_gradient(self) -> None:
        gradient = sampled_gradient(self.mdp, self._exact, self._rng)
        # As in Adam, divide by the gradient's recent size, so that one rate suits every MDP.
        square = np.square(gradient).sum(axis=1, keepdims=True)
        self._mean_square = 0.9 * self._mean_square + 0.1 * square
        rate = self._rate * (1.05 - len(self.values) / UPDATES)  # it fades nearly to 0
        self.logits = _moved(self.logits, rate * gradient / np.sqrt(self._mean_square + 1e-20))


def learning_curves(mdp: str = "corridor", *, seed: int = 0) -> dict[str, np.ndarray]:
    """The exact value of each of the lab's learners, before its first update and after each."""
    solver = Solver(load(words("mdp", mdp)))
    seed = between(0, 2**32 - 1, int)("seed", seed)
    curves: dict[str, np.ndarray] = {}
    for pair in (Learners(solver, seed), Climbers(solver, seed)):
        for _ in range(UPDATES):
            pair.update()
        curves.update(zip(pair.names, np.transpose(pair.values), strict=True))
    return curves
