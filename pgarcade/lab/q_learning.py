"""Tabular Q-learning with an ε-greedy policy, which the lab sets beside the policy gradient."""

import numpy as np

from pgarcade.lab.mdp import MDP

EPSILON = 0.1
RATE = 0.05
RHO_RATE = 0.002  # of the average reward's estimate


class QLearner:
    def __init__(self, mdp: MDP, rng: np.random.Generator) -> None:
        self._mdp = mdp
        self._rng = rng
        self.q = np.zeros(mdp.policy_shape)  # [observation, action]
        self._rho = 0.0
        self._cumulative_chance = mdp.chance.cumsum(axis=2)
        self._state = self._start()

    @property
    def policy(self) -> np.ndarray:
        """The ε-greedy policy's probabilities, as [observation, action]."""
        actions = self.q.shape[1]
        greedy = np.eye(actions)[self.q.argmax(axis=1)]
        return (1 - EPSILON) * greedy + EPSILON / actions

    def step(self) -> None:
        """Play one step, and move its Q toward the reward plus the best Q that follows."""
        mdp = self._mdp
        q = self.q[mdp.observation[self._state]]
        action = self._choose(q)
        outcome = (self._state, action, self._draw_outcome(action))
        reward = mdp.reward[outcome]
        done = mdp.done[outcome]
        if done:
            self._state = self._start()
        else:
            self._state = int(mdp.next_state[outcome])

        best_next = self.q[mdp.observation[self._state]].max()
        if mdp.is_average:
            td_error = reward - self._rho + best_next - q[action]
            self._rho += RHO_RATE * td_error
        elif done:
            td_error = reward - q[action]
        else:
            td_error = reward + mdp.gamma * best_next - q[action]
        q[action] += RATE * td_error

    def _start(self) -> int:
        return int(self._rng.choice(self._mdp.states, p=self._mdp.start))

    def _choose(self, q: np.ndarray) -> int:
        if self._rng.random() < EPSILON:
            return int(self._rng.integers(len(q)))
        return int(q.argmax())

    def _draw_outcome(self, action: int) -> int:
        cumulative = self._cumulative_chance[self._state, action]
        return int(cumulative.searchsorted(self._rng.random() * cumulative[-1], side="right"))
