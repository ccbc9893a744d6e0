"""One loss serves every recipe. Only the weights differ."""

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

    Each w is a plain number, so descending the first term follows Σ w ∇log π(a|s).
    """
    error = value - target
    return torch.stack([-weight.dot(log_prob), -beta * entropy.sum(), c * error.dot(error)])
