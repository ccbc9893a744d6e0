"""The loss that every recipe minimises:  −Σ w log π(a|s)  −  c₁ Σ H  +  c₂ Σ (V(s) − target)².

Each sum is over steps. A step's weight w comes from credit/, and H is the entropy of π(·|s).
"""

from typing import NamedTuple

from torch import Tensor


class Loss(NamedTuple):
    policy: Tensor
    entropy: Tensor
    critic: Tensor

    def total(self) -> Tensor:
        return self.policy + self.entropy + self.critic


def policy_loss(log_prob: Tensor, weight: Tensor) -> Tensor:
    """−Σ w log π(a|s).

    No gradient flows through w, so going downhill moves the parameters along Σ w ∇log π(a|s).
    That is the policy gradient.
    """
    return -weight.dot(log_prob)


def entropy_loss(entropy: Tensor, coefficient: float) -> Tensor:
    """−c₁ Σ H, a bonus for keeping π spread out, so that the policy explores."""
    return -coefficient * entropy.sum()


def critic_loss(value: Tensor, target: Tensor, coefficient: float) -> Tensor:
    """c₂ Σ (V(s) − target)², which teaches the critic to predict the reward-to-go."""
    error = value - target
    return coefficient * error.dot(error)
