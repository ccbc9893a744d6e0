"""Gradient steps on all the parameters as one flat vector, which makes a step a single call."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from pgarcade.learn.policy import Policy

COUNTS = ("count", "critic_count")  # of the steps that each group has taken
Loss = Callable[[np.ndarray], tuple[Tensor, np.ndarray]]  # its terms, and notes on each step


def as_views(policy: Policy, theta: Tensor) -> None:
    """Make each parameter a view of its stretch of `theta`."""
    parameters = list(itertools.chain(*policy.groups()))
    for each, stretch in zip(parameters, theta.split([p.numel() for p in parameters]), strict=True):
        each.data = policy.from_stored(stretch.view(policy.as_stored(each).shape))


class Optimizer:
    """torch.optim's classes import the compiler, which adds seconds to start-up."""

    def __init__(self, policy: Policy, kind: str, momentum: float) -> None:
        self.kind, self.momentum = kind, momentum
        self.map: Callable[..., Iterator[Any]] = map  # or a pool's, to share chunks among cores
        self._groups, self._as_stored = policy.groups(), policy.as_stored
        sizes = [sum(each.numel() for each in group) for group in self._groups]
        flat = [self._as_stored(each).flatten() for each in itertools.chain(*self._groups)]
        self.theta = torch.cat(flat).detach()
        as_views(policy, self.theta)
        self.moments = {
            "mean": torch.zeros_like(self.theta),
            "square": torch.zeros_like(self.theta),
            **{name: self.theta.new_zeros(()) for name in COUNTS[: len(self._groups)]},
        }
        whole = (self.theta, self.moments["mean"], self.moments["square"])
        self._stretches = list(zip(*(each.split(sizes) for each in whole), strict=True))

    def gradient(
        self, loss_on: Loss, passes: list[np.ndarray], group: int = 0
    ) -> tuple[Tensor, Tensor, np.ndarray]:
        """The loss's gradient and its terms, summed over the passes, and all of their notes."""
        run = self.map if len(passes) > 1 else map
        results = run(lambda steps: self._one_pass(loss_on, steps, group), passes)
        gradient, terms, notes = next(results)
        noted = [notes]
        for more, more_terms, notes in results:  # in order, so that the sum repeats exactly
            gradient, terms = gradient.add_(more), terms + more_terms
            noted.append(notes)
        return gradient, terms, np.concatenate(noted, axis=-1)

    def _one_pass(
        self, loss_on: Loss, steps: np.ndarray, group: int
    ) -> tuple[Tensor, Tensor, np.ndarray]:
        terms, notes = loss_on(steps)
        parts = torch.autograd.grad(terms.sum(), self._groups[group], materialize_grads=True)
        return torch.cat([self._as_stored(part).flatten() for part in parts]), terms.detach(), notes

    def step(self, gradient: Tensor, lr: float, max_norm: float, group: int = 0) -> None:
        (theta, mean, square), count = self._stretches[group], self.moments[COUNTS[group]]
        if max_norm:
            gradient *= (max_norm / gradient.dot(gradient).sqrt()).clamp(max=1)
        if self.kind == "sgd":
            theta -= lr * gradient
            return
        usual: dict[str, Any] = {"beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
        usual |= {"fused": True, "amsgrad": False, "maximize": False}
        adam(
            [theta], [gradient], [mean], [square], [], [count], lr=lr, beta1=self.momentum, **usual
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy().copy() for name, value in self.moments.items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        """With no arrays, start afresh."""
        for name, value in self.moments.items():
            value.copy_(torch.tensor(arrays[name] if arrays else 0.0))
