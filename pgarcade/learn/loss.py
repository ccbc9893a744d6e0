"""Every recipe uses this loss. Recipes differ mainly in how they compute each step's weight w."""

import torch
from torch import Tensor


def loss(
    log_prob: Tensor,
    weight: Tensor,
    entropy: Tensor,
    value: Tensor,
    target: Tensor,
    beta: float,
    c: float,
) -> Tensor:
    """The three terms of  −Σ w log π(a|s)  −  β Σ H  +  c Σ (V(s) − target)².

    H is the policy's entropy, and the last term is the critic's squared error. No gradient flows
    through w, so descending the first term moves the parameters along Σ w ∇log π(a|s).
    """
    error = value - target
    return torch.stack([-weight.dot(log_prob), -beta * entropy.sum(), c * error.dot(error)])
