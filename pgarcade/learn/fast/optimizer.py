"""Gradient steps on all the parameters as one flat vector, which makes a step a single call."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.optim.adam import adam


class Optimizer:
    """torch.optim's classes import the compiler, which adds seconds to start-up."""

    def __init__(self, policy: nn.Module, kind: str, momentum: float) -> None:
        self.kind, self.momentum = kind, momentum
        self.parameters = list(policy.parameters())
        self.theta = parameters_to_vector(self.parameters).detach()
        vector_to_parameters(self.theta, self.parameters)  # each is now a view of theta
        self.moments = {
            "mean": torch.zeros_like(self.theta),
            "square": torch.zeros_like(self.theta),
            "count": torch.zeros((), device=self.theta.device),
        }

    def gradient(self, loss: Tensor) -> Tensor:
        parts = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        return torch.cat([part.reshape(-1) for part in parts])

    def step(self, gradient: Tensor, lr: float, max_norm: float) -> None:
        if max_norm:
            gradient *= (max_norm / gradient.dot(gradient).sqrt()).clamp(max=1)
        if self.kind == "sgd":
            self.theta -= lr * gradient
            return
        mean, square, count = self.moments.values()
        adam(
            [self.theta],
            [gradient],
            [mean],
            [square],
            [],
            [count],
            fused=True,
            lr=lr,
            beta1=self.momentum,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy().copy() for name, value in self.moments.items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        """With no arrays, start afresh."""
        for name, value in self.moments.items():
            value.copy_(torch.tensor(arrays[name] if arrays else 0.0))
