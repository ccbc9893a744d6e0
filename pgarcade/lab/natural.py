"""The natural gradient (Kakade, 2001), and the compatible critic that gives the same answer.

Both are built from ψ = ∇log π(a|s). For a softmax, ψ is the one-hot vector of a, minus π(·|s). It
touches only the logits of its own observation, so each row of logits is solved on its own.
"""

import numpy as np

from pgarcade.lab.exact import Solution
from pgarcade.lab.mdp import MDP


def _psi(exact: Solution) -> np.ndarray:
    """ψ, as [state, action, logit]."""
    actions = exact.policy.shape[1]
    return np.eye(actions) - exact.policy[:, None]


def natural_gradient(mdp: MDP, exact: Solution, gradient: np.ndarray) -> np.ndarray:
    """F⁺∇ρ, where F⁺ is the pseudo-inverse of the Fisher matrix F = Σ_s d(s) Σ_a π ψψᵀ."""
    psi = _psi(exact)
    by_state = np.einsum("s,sa,sai,saj->sij", exact.d, exact.policy, psi, psi)
    observations, actions = mdp.policy_shape
    fisher = np.zeros((observations, actions, actions))
    np.add.at(fisher, mdp.observation, by_state)
    inverse = np.linalg.pinv(fisher, rcond=1e-10)
    return np.einsum("oij,oj->oi", inverse, gradient)


def compatible_critic(mdp: MDP, exact: Solution) -> tuple[np.ndarray, np.ndarray]:
    """Fit f = wᵀψ to Q by least squares, weighted by dπ. Return w, and f(s, a)."""
    psi = _psi(exact)
    # Scaling both sides by √(dπ) turns weighted least squares into the ordinary kind.
    scale = np.sqrt(exact.d.clip(0)[:, None] * exact.policy)
    observations, actions = mdp.policy_shape
    w = np.zeros((observations, actions))
    for observation in range(observations):
        states = mdp.observation == observation
        features = (scale[states, :, None] * psi[states]).reshape(-1, actions)
        targets = (scale * exact.q)[states].ravel()
        w[observation] = np.linalg.lstsq(features, targets, rcond=1e-8)[0]
    fitted = np.einsum("sai,si->sa", psi, w[mdp.observation])
    return w, fitted
