"""What an update did with each step. The screens show these very numbers."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Usage(NamedTuple):
    """How some steps entered one gradient."""

    steps: np.ndarray  # their places in the batch
    ratio: Tensor  # π(a|s) / π′(a|s)
    weight: Tensor  # what multiplied ∇log π: w times that ratio, or 0 where PPO clipped it
    loss: Tensor  # the three terms of their loss


class MeanLoss(NamedTuple):
    """The loss's terms, averaged over an update's gradient steps."""

    policy: float
    entropy: float
    critic: float


class Applied:
    """What each gradient step used. It stays on the network's device until the update is over."""

    def __init__(self) -> None:
        self.separate_critic_loss: Tensor | None = None
        self._usages: list[Usage] = []
        self._gradient_steps = 0

    def add_gradient_step(self, usages: list[Usage]) -> None:
        self._usages += usages
        self._gradient_steps += 1

    def mean_loss(self) -> MeanLoss:
        if not self._usages:  # learning is frozen
            return MeanLoss(policy=0.0, entropy=0.0, critic=0.0)
        total = torch.stack([usage.loss for usage in self._usages]).sum(dim=0)
        mean = MeanLoss(*(total / self._gradient_steps).tolist())
        if self.separate_critic_loss is None:
            return mean
        return mean._replace(critic=self.separate_critic_loss.item())

    def columns(self, valid: np.ndarray) -> dict[str, np.ndarray]:
        """As [step, copy] columns of the `Steps` table, with NaN in the padding."""
        columns = {}
        for name, values in self._last_uses(steps=int(valid.sum())).items():
            columns[name] = np.full(valid.shape, np.nan)
            columns[name][valid] = values
        return columns

    def _last_uses(self, steps: int) -> dict[str, np.ndarray]:
        """For each step, the ratio and the weight of its last use."""
        ratio = np.ones(steps)
        weight = np.zeros(steps)
        pushes = np.zeros(steps)  # in how many gradient steps its weight was not 0
        if not self._usages:  # learning is frozen, so no gradient used any step
            ratio[:] = np.nan
            weight[:] = np.nan
        for usage in self._usages:
            ratio[usage.steps] = usage.ratio.numpy(force=True)
            weight[usage.steps] = usage.weight.numpy(force=True)
            pushes[usage.steps] += weight[usage.steps] != 0
        return {"ratio": ratio, "applied_weight": weight, "pushes": pushes}
