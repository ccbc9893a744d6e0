"""The policy gradient theorem (Sutton, McAllester, Singh and Mansour), by linear algebra:

∂ρ/∂θ = Σ_s d(s) Σ_a ∂π(s,a)/∂θ · Q(s,a)
"""

from dataclasses import dataclass

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.lab.mdp import MDP

NEARLY_CERTAIN = 21.0  # a logit that leaves 1e-9 for the rest, which keeps the chain connected


@dataclass(frozen=True)
class Solution:
    policy: np.ndarray  # π(s, a)
    value: float  # ρ
    d: np.ndarray
    v: np.ndarray
    q: np.ndarray


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _reach(leads_to: np.ndarray) -> np.ndarray:
    """[s, t]: whether t can follow s, given which states can follow in one step."""
    reach = leads_to | np.eye(len(leads_to), dtype=bool)
    for _ in range(len(reach).bit_length()):
        reach = reach.astype(np.float32) @ reach.astype(np.float32) > 0
    return reach


def _has_paying_loop(mdp: MDP, live: np.ndarray) -> bool:
    """Whether some policy collects reward without end.

    This is policy iteration for a player who never risks the ending but may stop at any time.
    Only such a loop can make it better never to stop.
    """
    rewards = np.where(live[:, None] & (mdp.ending == 0), mdp.mean_reward, -np.inf)
    v, paid = np.zeros((2, mdp.states))
    chain = np.zeros((mdp.states, mdp.states))  # a row of zeros stops
    while True:
        q = rewards + mdp.transitions @ v
        better = q.max(axis=1) > v + 1e-10 * (v.max() + rewards.max(initial=0))
        if not better.any():
            return False
        chosen = (better, q.argmax(axis=1)[better])
        chain[better], paid[better] = mdp.transitions[chosen], rewards[chosen]
        if not _reach(chain > 0)[:, ~chain.any(axis=1)].any(axis=1).all():
            return True
        v[:] = np.linalg.solve(np.eye(mdp.states) - chain, paid)


def restricted(mdp: MDP) -> np.ndarray:
    """The states that play can come to, once the objective is known to be defined on them."""
    reach = _reach(mdp.transitions.sum(axis=1) > 0)  # the same under every softmax policy
    live = np.asarray(reach[mdp.start > 0].any(axis=0))
    if mdp.is_average:
        recurrent = live & ~(reach & ~reach.T).any(axis=1)
        if (classes := len(np.unique(reach[recurrent], axis=0))) > 1:
            raise UsageError(
                f"The average-reward form is undefined on {mdp.name}: it has {classes} recurrent "
                "classes, so the long run depends on the start. Use --form start-state with a "
                "--gamma below 1."
            )
    elif mdp.gamma == 1 and not reach[live][:, mdp.ending.any(axis=1)].any(axis=1).all():
        raise UsageError(
            f"The start-state form is undefined on {mdp.name} at γ = 1: play can go on with no "
            "ending, so the return has no limit. Use a --gamma below 1, or --form average-reward."
        )
    elif mdp.gamma == 1 and _has_paying_loop(mdp, live):
        raise UsageError(
            f"{mdp.name} has no best policy at γ = 1: play can avoid the ending in a loop that "
            "pays, so the return has no limit. Use a --gamma below 1, or --form average-reward."
        )
    return live


class Solver:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.live = restricted(mdp)

    def solve(self, logits: np.ndarray) -> Solution:
        mdp, live = self.mdp, self.live
        policy = softmax(logits)[mdp.observation]
        chain = np.einsum("sa,sat->st", policy, mdp.transitions)[live][:, live]
        rewards = (policy * mdp.mean_reward).sum(axis=1)[live]
        identity, start = np.eye(len(chain)), mdp.start[live]
        d, v = np.zeros((2, mdp.states))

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
        return Solution(policy, value, d, v, q * live[:, None])

    def theorem(self, d: np.ndarray, policy: np.ndarray, q: np.ndarray) -> np.ndarray:
        """For a softmax, Σ_a ∂π(s,a)/∂θ_b · Q(s,a) = π(s,b) (Q(s,b) − Σ_a π(s,a) Q(s,a))."""
        advantage = q - (policy * q).sum(axis=1, keepdims=True)
        gradient = self.mdp.uniform_logits()
        np.add.at(gradient, self.mdp.observation, d[:, None] * policy * advantage)
        return gradient

    def gradient(self, logits: np.ndarray) -> np.ndarray:
        exact = self.solve(logits)
        return self.theorem(exact.d, exact.policy, exact.q)

    def finite_difference(self, logits: np.ndarray, row: int, action: int) -> float:
        """The same slope with no theorem: nudge one logit and solve again."""
        nudge = np.zeros_like(logits)
        nudge[row, action] = size = 1e-4
        return (self.solve(logits + nudge).value - self.solve(logits - nudge).value) / (2 * size)

    def optimum(self) -> tuple[float, np.ndarray]:
        """The best value of a policy with these observations, and its logits."""
        logits = self.mdp.uniform_logits()
        if len(logits) < self.mdp.states:
            return self._climb(logits)
        best = -np.inf
        # Policy iteration.
        while (exact := self.solve(logits)).value > best + 1e-13:
            best = exact.value
            greedy = exact.q >= exact.q.max(axis=1, keepdims=True) - 1e-12
            logits = NEARLY_CERTAIN * greedy
        return best, logits

    def _climb(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """States that look alike can make a mixed policy the best, which only ascent finds."""
        best, rate = self.solve(logits).value, 0.1
        for _ in range(300):
            trial = (logits + rate * self.gradient(logits)).clip(-10, 10)
            if (value := self.solve(trial).value) > best:
                best, logits, rate = value, trial, rate * 2
            else:
                rate /= 4
        return best, logits

    def off_policy_errors(self, logits: np.ndarray, old_logits: np.ndarray) -> dict[str, float]:
        """The length of the error from each of off-policy's two approximations, alone."""
        new, old = self.solve(logits), self.solve(old_logits)
        true = self.theorem(new.d, new.policy, new.q)
        state_ratio = np.linalg.norm(self.theorem(old.d, new.policy, new.q) - true)
        old_advantage = np.linalg.norm(self.theorem(new.d, new.policy, old.q) - true)
        return {"state_ratio": float(state_ratio), "old_advantage": float(old_advantage)}
