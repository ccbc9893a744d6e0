"""Policies that no longer learn: a saved one at play, and a live run's recent ones."""

import copy
from collections import deque
from dataclasses import replace

from torch import Tensor

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.records.steps import Batch
from pgarcade.learn.evaluate import EVALUATION_STREAM
from pgarcade.learn.fast.optimizer import as_views
from pgarcade.learn.policy import Policy
from pgarcade.learn.resume import current_info, load_weights
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.trainer import Trainer

BUILTIN_COPIES = 16


class Replayer:
    """Copy 0 is the one on show. The others are there for the grid and for the baseline."""

    def __init__(self, saved: Snapshot, by_hand: bool = False, watched: bool = True) -> None:
        self.saved = saved
        spec = saved.spec.at(saved.progress.updates)
        if by_hand:
            spec = replace(spec, credit="gae", baseline="none", advantage="", rollout=1)
        spec = replace(spec, batch_steps=0 if by_hand else min(spec.batch_steps, 1))
        copies = BUILTIN_COPIES if saved.info.cheap else 1 + (spec.baseline == "mean")
        copies += -copies % spec.sharing
        spec = replace(spec, envs=copies, lanes=1, threads=1, device="cpu", precision="float32")
        self.trainer = Trainer(spec, current_info(saved), watched)
        self.trainer.progress.rho = saved.progress.rho
        self.trainer.progress.reward_scale = saved.progress.reward_scale
        self.collector = self.trainer.collectors[0]

    def begin(self, milestone: int, seed: int, greedy: bool = False) -> None:
        """Start a new episode. One seed deals the same game to every policy, and to a person."""
        there = self.saved.milestones[milestone]
        load_weights(self.trainer.policy, there.weights)
        self.trainer.progress.updates = there.updates
        self.trainer.log.ledger.abandon()
        self.collector.reseed([seed, EVALUATION_STREAM])
        self.collector.choose = self.trainer.policy.distribution.greedy if greedy else None

    def advance(self) -> tuple[Batch, Rollout]:
        """One batch, weighed as the recipe would weigh it. No update applies those weights."""
        rollout = self.trainer.play()
        return self.trainer.log.add_batch(
            self.trainer.settings, rollout, *self.trainer.weigh(rollout)
        ), rollout

    def close(self) -> None:
        self.trainer.close()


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
