"""The natural gradient (Kakade, 2001), and the compatible critic that gives the same answer.

With ψ = ∇log π(a|s), which for a softmax is 1 at a less π(·|s), each row of logits is a problem
of its own.
"""

import numpy as np

from pgarcade.lab.exact import Solution
from pgarcade.lab.mdp import MDP


def _scores(exact: Solution) -> np.ndarray:
    """ψ, as [state, action, logit]."""
    return np.eye(exact.policy.shape[1]) - exact.policy[:, None]


def natural_gradient(mdp: MDP, exact: Solution, gradient: np.ndarray) -> np.ndarray:
    """F⁺∇ρ, with F = Σ_s d(s) Σ_a π ψψᵀ."""
    psi, fisher = _scores(exact), np.zeros((*gradient.shape, gradient.shape[1]))
    by_state = np.einsum("s,sa,sai,saj->sij", exact.d, exact.policy, psi, psi)
    np.add.at(fisher, mdp.observation, by_state)
    return np.einsum("oij,oj->oi", np.linalg.pinv(fisher, rcond=1e-10), gradient)


def compatible_critic(mdp: MDP, exact: Solution) -> tuple[np.ndarray, np.ndarray]:
    """Fit f = wᵀψ to Q by least squares, weighted by dπ. Returns w, and f(s, a)."""
    psi, root = _scores(exact), np.sqrt(exact.d.clip(0)[:, None] * exact.policy)
    w = mdp.uniform_logits()
    for row in range(len(w)):
        own = mdp.observation == row
        features = (root[own, :, None] * psi[own]).reshape(-1, w.shape[1])
        w[row] = np.linalg.lstsq(features, (root * exact.q)[own].ravel(), rcond=1e-8)[0]
    return w, np.einsum("sai,si->sa", psi, w[mdp.observation])
