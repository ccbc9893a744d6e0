"""The policy gradient theorem (Sutton, McAllester, Singh and Mansour), by linear algebra:

∂ρ/∂θ = Σ_s d(s) Σ_a ∂π(s,a)/∂θ · Q(s,a)
"""

from dataclasses import dataclass

import numpy as np

from pgarcade.lab.mdp import MDP
from pgarcade.lab.reachability import reachable_states

NEARLY_CERTAIN = 21.0  # a logit that leaves 1e-9 for the rest, which keeps the chain connected
LARGEST_LOGIT = 10  # where gradient ascent stops, so that every action stays possible
NUDGE = 1e-4  # of a logit, for a finite difference
ASCENT_STEPS = 300
SLIGHT_GAIN = 1e-7  # of the largest Q: more than a nearly certain policy leaves on the table


@dataclass(frozen=True)
class Solution:
    policy: np.ndarray  # π(s, a)
    value: float  # ρ
    d: np.ndarray  # how much play visits each state
    v: np.ndarray
    q: np.ndarray


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _can_improve_somewhere(exact: Solution) -> bool:
    """A better action far away may take several more rounds to raise the value of the start."""
    gain = exact.q.max(axis=1) - (exact.policy * exact.q).sum(axis=1)
    return bool(gain.max() > SLIGHT_GAIN * np.abs(exact.q).max())


class Solver:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.live = reachable_states(mdp)  # d, V and Q are 0 at the others

    def solve(self, logits: np.ndarray) -> Solution:
        mdp = self.mdp
        live = self.live
        policy = softmax(logits)[mdp.observation]
        chain = np.einsum("sa,sat->st", policy, mdp.transitions)[live][:, live]  # P
        rewards = (policy * mdp.mean_reward).sum(axis=1)[live]
        identity = np.eye(len(chain))
        start = mdp.start[live]

        d = np.zeros(mdp.states)
        v = np.zeros(mdp.states)
        if mdp.is_average:
            # d P = d with Σ d = 1, and V = r − ρ + P V with d·V = 0.
            d[live] = np.linalg.solve((identity - chain + start).T, start)
            value = float(d[live] @ rewards)
            v[live] = np.linalg.solve(identity - chain + d[live], rewards - value)
            q = mdp.mean_reward - value + mdp.transitions @ v
        else:
            # d = Σ_t γ^t Pr(s_t = s), and V = r + γ P V.
            d[live] = np.linalg.solve((identity - mdp.gamma * chain).T, start)
            v[live] = np.linalg.solve(identity - mdp.gamma * chain, rewards)
            value = float(mdp.start @ v)
            q = mdp.mean_reward + mdp.gamma * mdp.transitions @ v
        return Solution(policy=policy, value=value, d=d, v=v, q=q * live[:, None])

    def theorem(self, d: np.ndarray, policy: np.ndarray, q: np.ndarray) -> np.ndarray:
        """For a softmax, Σ_a ∂π(s,a)/∂θ_b · Q(s,a) = π(s,b) (Q(s,b) − Σ_a π(s,a) Q(s,a))."""
        advantage = q - (policy * q).sum(axis=1, keepdims=True)
        by_state = d[:, None] * policy * advantage
        # States that look alike share a row of logits, so their terms add up.
        gradient = np.zeros(self.mdp.policy_shape)
        np.add.at(gradient, self.mdp.observation, by_state)
        return gradient

    def gradient(self, logits: np.ndarray) -> np.ndarray:
        exact = self.solve(logits)
        return self.theorem(exact.d, exact.policy, exact.q)

    def finite_difference(self, logits: np.ndarray, row: int, action: int) -> float:
        """The same slope with no theorem: nudge one logit and solve again."""
        nudge = np.zeros_like(logits)
        nudge[row, action] = NUDGE
        above = self.solve(logits + nudge).value
        below = self.solve(logits - nudge).value
        return (above - below) / (2 * NUDGE)

    def optimum(self) -> tuple[float, np.ndarray]:
        """The best value of a policy with these observations, and its logits."""
        logits = self.mdp.uniform_logits()
        some_states_look_alike = len(logits) < self.mdp.states
        if some_states_look_alike:
            return self._gradient_ascent(logits)
        return self._policy_iteration(logits)

    def _policy_iteration(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        best = -np.inf
        exact = self.solve(logits)
        while exact.value > best + 1e-13 or _can_improve_somewhere(exact):
            best = exact.value
            is_greedy = exact.q >= exact.q.max(axis=1, keepdims=True) - 1e-12
            logits = np.where(is_greedy, NEARLY_CERTAIN, 0.0)
            exact = self.solve(logits)
        return best, logits

    def _gradient_ascent(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """States that look alike can make a mixed policy the best, which only ascent finds."""
        best = self.solve(logits).value
        rate = 0.1
        for _ in range(ASCENT_STEPS):
            trial = (logits + rate * self.gradient(logits)).clip(-LARGEST_LOGIT, LARGEST_LOGIT)
            value = self.solve(trial).value
            if value > best:
                best = value
                logits = trial
                rate *= 2
            else:
                rate /= 4
        return best, logits

    def off_policy_errors(self, logits: np.ndarray, old_logits: np.ndarray) -> dict[str, float]:
        """The length of the error from each of off-policy's two approximations, alone."""
        new = self.solve(logits)
        old = self.solve(old_logits)
        true = self.theorem(new.d, new.policy, new.q)
        with_old_states = self.theorem(old.d, new.policy, new.q)
        with_old_advantage = self.theorem(new.d, new.policy, old.q)
        return {
            "state_ratio": float(np.linalg.norm(with_old_states - true)),
            "old_advantage": float(np.linalg.norm(with_old_advantage - true)),
        }
