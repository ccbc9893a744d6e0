"""A run's recent policies, so that saliency can ask the one that acted."""

import copy
from collections import deque

from torch import Tensor

from pgarcade.learn.fast.optimizer import as_views
from pgarcade.learn.policy import Policy
from pgarcade.learn.trainer import Trainer

MOST_BYTES = 8 * 2**20


class PastPolicies:
    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        room = max(1, MOST_BYTES // trainer.optimizer.theta.nbytes)
        self._kept: deque[tuple[int, Tensor]] = deque(maxlen=room)

    def remember(self) -> None:
        self._kept.append((self._trainer.progress.updates, self._trainer.optimizer.theta.clone()))

    def at(self, update: int) -> tuple[Policy, int]:
        """The policy of that update or, if it is gone, the latest; and which it is."""
        if (theta := dict(self._kept).get(update)) is None:
            return self._trainer.policy, self._trainer.progress.updates
        policy = copy.deepcopy(self._trainer.policy)
        as_views(policy, theta)
        return policy, update
