"""What an update did with each step. The screens show these very numbers."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor


class Usage(NamedTuple):
    """How some steps entered one gradient."""

    steps: np.ndarray  # their places in the batch
    ratio: np.ndarray  # π(a|s) / π′(a|s)
    weight: np.ndarray  # what multiplied ∇log π: w times that ratio, or 0 where PPO clipped it
    loss: Tensor  # the three terms of their loss


class MeanLoss(NamedTuple):
    """The loss's terms, averaged over an update's gradient steps."""

    policy: float
    entropy: float
    critic: float


class Applied:
    """For each step, the ratio and the weight of its last use."""

    def __init__(self, steps: int) -> None:
        self.ratio = np.ones(steps)
        self.weight = np.zeros(steps)
        self.pushes = np.zeros(steps)  # in how many gradient steps its weight was not 0
        self.separate_critic_loss: float | None = None
        self._losses: list[Tensor] = []

    @classmethod
    def nothing(cls, steps: int) -> Self:
        """While learning is frozen, no gradient uses any step."""
        applied = cls(steps)
        applied.ratio[:] = np.nan
        applied.weight[:] = np.nan
        applied._losses.append(torch.zeros(len(MeanLoss._fields)))
        return applied

    def add_gradient_step(self, usages: list[Usage]) -> None:
        loss = torch.zeros_like(usages[0].loss)
        for usage in usages:
            self.ratio[usage.steps] = usage.ratio
            self.weight[usage.steps] = usage.weight
            self.pushes[usage.steps] += usage.weight != 0
            loss += usage.loss
        self._losses.append(loss)

    def mean_loss(self) -> MeanLoss:
        mean = MeanLoss(*torch.stack(self._losses).mean(dim=0).tolist())
        if self.separate_critic_loss is None:
            return mean
        return mean._replace(critic=self.separate_critic_loss)

    def columns(self, valid: np.ndarray) -> dict[str, np.ndarray]:
        """As [step, copy] columns of the `Steps` table, with NaN in the padding."""
        flat = {"ratio": self.ratio, "applied_weight": self.weight, "pushes": self.pushes}
        columns = {}
        for name, values in flat.items():
            columns[name] = np.full(valid.shape, np.nan)
            columns[name][valid] = values
        return columns
