"""Adam or plain gradient descent, used as torch.optim's classes are: zero_grad, backward, step.

Those classes import torch's compiler, which adds seconds to start-up. This one also keeps all the
parameters in one flat vector, which makes a step a single call.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from pgarcade.learn.fast.flat import flattened, keep_gradients_in, keep_parameters_in
from pgarcade.learn.fast.replicas import Part, Replicas, Result
from pgarcade.learn.policy import Policy

COUNTS = ("count", "critic_count")  # a checkpoint's names for each group's number of steps
ADAM_BETA_2 = 0.999
ADAM_EPSILON = 1e-8


class _Group(NamedTuple):
    """Parameters that are stepped together. Each field is a view of the optimiser's own."""

    theta: Tensor
    gradient: Tensor
    mean: Tensor  # Adam's running average of the gradient
    square: Tensor  # and of its square
    steps_taken: Tensor


class Optimizer:
    def __init__(self, policy: Policy, kind: str, momentum: float) -> None:
        self._policy = policy
        self._kind = kind
        self._momentum = momentum
        self._replicas: Replicas | None = None

        self.theta = flattened(policy)
        self.gradient = torch.zeros_like(self.theta)
        keep_parameters_in(policy, self.theta)
        keep_gradients_in(policy, self.gradient)

        self.moments = {
            "mean": torch.zeros_like(self.theta),
            "square": torch.zeros_like(self.theta),
        }
        self._groups: list[_Group] = []
        start = 0
        for parameters, count in zip(policy.groups(), COUNTS, strict=False):
            stretch = slice(start, start + sum(each.numel() for each in parameters))
            self.moments[count] = self.theta.new_zeros(())
            group = _Group(
                theta=self.theta[stretch],
                gradient=self.gradient[stretch],
                mean=self.moments["mean"][stretch],
                square=self.moments["square"][stretch],
                steps_taken=self.moments[count],
            )
            self._groups.append(group)
            start = stretch.stop

    def share_among(self, pool: Executor, threads: int) -> None:
        """Let `for_each` use these threads."""
        self._replicas = Replicas(self._policy, self.theta, pool, threads)

    def zero_grad(self) -> None:
        self.gradient.zero_()

    def for_each(
        self, backward: Callable[[Policy, Part], Result], parts: list[Part]
    ) -> list[Result]:
        """Call `backward` with the network and each part: in turn, or on threads if it has any."""
        if self._replicas and len(parts) > 1:
            return self._replicas.add_gradients(backward, parts)
        return [backward(self._policy, part) for part in parts]

    def step(self, lr: float, max_grad_norm: float) -> None:
        """Move every parameter downhill, apart from those of a separate critic."""
        self._step(self._groups[0], lr, max_grad_norm)

    def step_critic(self, lr: float, max_grad_norm: float) -> None:
        """Move only the parameters of a separate critic."""
        self._step(self._groups[1], lr, max_grad_norm)

    def _step(self, group: _Group, lr: float, max_grad_norm: float) -> None:
        gradient = group.gradient
        if max_grad_norm:
            norm = gradient.dot(gradient).sqrt()
            gradient *= (max_grad_norm / norm).clamp(max=1)
        if self._kind == "sgd":
            group.theta.sub_(lr * gradient)
            return
        adam(
            params=[group.theta],
            grads=[gradient],
            exp_avgs=[group.mean],
            exp_avg_sqs=[group.square],
            max_exp_avg_sqs=[],
            state_steps=[group.steps_taken],
            lr=lr,
            beta1=self._momentum,
            beta2=ADAM_BETA_2,
            eps=ADAM_EPSILON,
            weight_decay=0,
            fused=True,
            amsgrad=False,
            maximize=False,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: moment.cpu().numpy().copy() for name, moment in self.moments.items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        for name, moment in self.moments.items():
            moment.copy_(torch.tensor(arrays[name]))
