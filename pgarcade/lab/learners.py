"""A softmax policy learning from samples, beside ε-greedy Q-learning. Both are scored exactly."""

import numpy as np

from pgarcade.credit import Estimator
from pgarcade.data.settings.rules import between, words
from pgarcade.lab import sample
from pgarcade.lab.exact import Solution, Solver, softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.natural import natural_gradient
from pgarcade.lab.problems import load

EPISODES = 64  # for each update
EPSILON = 0.1
Q_STEPS = 400  # for each update
UPDATES = 300
STRIDE = 0.03


def sampled_gradient(mdp: MDP, exact: Solution, rng: np.random.Generator) -> np.ndarray:
    """The critic is the exact V, so that this shows the gradient and not a critic's errors."""
    credit = "differential" if mdp.is_average else "gae"
    estimator = Estimator(credit, "critic", 1.0 if mdp.is_average else mdp.gamma, lam=0.5)
    played = sample.play(mdp, exact, EPISODES, rng)
    return sample.gradients(mdp, played, exact.policy, estimator, not mdp.is_average).mean(axis=0)


def step_sizes(solver: Solver) -> tuple[float, float]:
    """Of the plain and the natural gradient, whose steps are then equal at the uniform policy."""
    logits = solver.mdp.uniform_logits()
    plain = solver.gradient(logits)
    natural = natural_gradient(solver.mdp, solver.solve(logits), plain)
    stride = STRIDE * len(logits) ** 0.5
    first, second = (stride / (np.linalg.norm(g) or 1) for g in (plain, natural))
    return float(first), float(second)


class Climbers:
    """The plain gradient beside the natural one, each with a fixed step size."""

    names = ("plain gradient", "natural gradient")

    def __init__(self, solver: Solver, seed: int = 0, start: np.ndarray | None = None) -> None:
        self.solver, self._rates = solver, step_sizes(solver)
        self._rng = np.random.default_rng(seed)
        self._both = [solver.mdp.uniform_logits() if start is None else start] * 2
        self.values: list[tuple[float, ...]] = []
        self.chances: list[tuple[float, ...]] = []
        self._score()

    @property
    def logits(self) -> np.ndarray:
        return self._both[0]

    def update(self) -> None:
        mdp = self.solver.mdp
        plain, other = (sampled_gradient(mdp, each, self._rng) for each in self._exact)
        natural = natural_gradient(mdp, self._exact[1], other)
        moves = zip(self._both, self._rates, (plain, natural), strict=True)
        # No logit moves by more than 1: in a rare state, F⁺ magnifies the noise without limit.
        self._both = [(logits + (rate * g).clip(-1, 1)).clip(-10, 10) for logits, rate, g in moves]
        self._score()

    def _score(self) -> None:
        self._exact = [self.solver.solve(logits) for logits in self._both]
        self.values.append(tuple(each.value for each in self._exact))
        self.chances.append(tuple(float(each.policy[0, -1]) for each in self._exact))


class Learners:
    names = ("policy gradient", "ε-greedy Q-learning")

    def __init__(self, solver: Solver, seed: int = 0, start: np.ndarray | None = None) -> None:
        self.solver, self.mdp = solver, solver.mdp
        self._rng = np.random.default_rng(seed)
        self.logits, self.q = self.mdp.uniform_logits(), self.mdp.uniform_logits()
        self.is_corridor = self.mdp.name == "corridor"
        if self.is_corridor:  # both begin by going right one time in twenty
            self.logits[0], self.q[0] = np.log([0.95, 0.05]), (0, -1)
        self.logits = self.logits if start is None else start
        self._square = 0.0
        self._state, self._rho = self._start(), 0.0
        self.values: list[tuple[float, float]] = []  # of the two, after each update
        self.chances: list[tuple[float, float]] = []  # of the last action in the first state
        self._score()

    @property
    def finished(self) -> bool:
        return len(self.values) > UPDATES

    @property
    def epsilon_greedy(self) -> np.ndarray:
        best = np.eye(self.q.shape[1])[self.q.argmax(axis=1)]
        return (1 - EPSILON) * best + EPSILON / self.q.shape[1]

    def update(self) -> None:
        self._follow_gradient()
        for _ in range(Q_STEPS):
            self._q_step()
        self._score()

    def _score(self) -> None:
        self._exact, greedy = self.solver.solve(self.logits), self.epsilon_greedy
        self.values.append((self._exact.value, self.solver.solve(np.log(greedy)).value))
        self.chances.append((float(softmax(self.logits)[0, -1]), float(greedy[0, -1])))

    def _follow_gradient(self) -> None:
        gradient = sampled_gradient(self.mdp, self._exact, self._rng)
        # As in Adam, divide by the gradient's recent size, so that one rate suits every MDP.
        self._square = 0.9 * self._square + 0.1 * np.square(gradient).sum(axis=1, keepdims=True)
        rate = (0.04 if self.is_corridor else 0.15) * (1.05 - len(self.values) / UPDATES)
        self.logits = (self.logits + rate * gradient / np.sqrt(self._square + 1e-20)).clip(-10, 10)

    def _start(self) -> int:
        return int(self._rng.choice(self.mdp.states, p=self.mdp.start))

    def _q_step(self) -> None:
        mdp, rng, state = self.mdp, self._rng, self._state
        row = self.q[mdp.observation[state]]
        action = rng.integers(len(row)) if rng.random() < EPSILON else row.argmax()
        chances = mdp.chance[state, action].cumsum()
        outcome = (state, action, chances.searchsorted(rng.random() * chances[-1], "right"))
        self._state = self._start() if mdp.done[outcome] else int(mdp.next_state[outcome])
        onward = self.q[mdp.observation[self._state]].max()
        if mdp.is_average:
            error = mdp.reward[outcome] - self._rho + onward - row[action]
            self._rho += 0.002 * error
        else:
            later = 0 if mdp.done[outcome] else mdp.gamma * onward
            error = mdp.reward[outcome] + later - row[action]
        row[action] += 0.05 * error


def learning_curves(mdp: str = "corridor", *, seed: int = 0) -> dict[str, np.ndarray]:
    """The exact value of each of the lab's learners, before its first update and after each."""
    solver = Solver(load(words("mdp", mdp)))
    seed = between(0, 2**32 - 1, int)("seed", seed)
    curves: dict[str, np.ndarray] = {}
    for pair in (Learners(solver, seed), Climbers(solver, seed)):
        for _ in range(UPDATES):
            pair.update()
        curves |= dict(zip(pair.names, np.transpose(pair.values), strict=True))
    return curves
