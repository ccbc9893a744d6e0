"""Policies that no longer learn: a saved one at play, and a live run's recent ones."""

import copy
import math
from collections import deque
from dataclasses import replace

from torch import Tensor

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.records.steps import Batch
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.live_rules import for_scoring
from pgarcade.learn.evaluate import EVALUATION_STREAM
from pgarcade.learn.fast.flat import keep_parameters_in
from pgarcade.learn.policy import Policy
from pgarcade.learn.resume import current_info, load_weights
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.trainer import Trainer

BUILTIN_COPIES = 16
MOST_BYTES = 8 * 2**20  # of past policies


class Replayer:
    """Copy 0 is the one on show. The others are there for the grid and for the baseline."""

    def __init__(self, saved: Snapshot, by_hand: bool = False, watched: bool = True) -> None:
        self.saved = saved
        self.trainer = Trainer(_replay_settings(saved, by_hand), current_info(saved), watched)
        self.trainer.progress.rho = saved.progress.rho
        self.trainer.progress.reward_scale = saved.progress.reward_scale
        self.collector = self.trainer.collectors[0]

    def begin(self, milestone: int, seed: int, greedy: bool = False) -> None:
        """Start a new episode. One seed deals the same game to every policy, and to a person."""
        chosen = self.saved.milestones[milestone]
        load_weights(self.trainer.policy, chosen.weights)
        self.trainer.progress.updates = chosen.updates
        self.trainer.log.ledger.abandon()
        self.collector.reseed([seed, EVALUATION_STREAM])
        self.collector.choose = self.trainer.policy.distribution.greedy if greedy else None

    def advance(self) -> tuple[Batch, Rollout]:
        """One batch, weighed as the recipe would weigh it. No update applies those weights."""
        trainer = self.trainer
        rollout = trainer.play()
        experience, credit = trainer.weigh(rollout)
        batch = trainer.log.add_batch(trainer.settings, rollout, experience, credit)
        return batch, rollout

    def close(self) -> None:
        self.trainer.close()


def _replay_settings(saved: Snapshot, by_hand: bool) -> RunSpec:
    """The run's last settings, on the CPU, with no more copies than are needed."""
    spec = for_scoring(saved.spec.at(saved.progress.updates))
    if by_hand:  # a person's moves come one at a time
        spec = replace(spec, credit="gae", baseline="none", advantage="", rollout=1, batch_steps=0)

    if saved.info.cheap:
        copies = BUILTIN_COPIES
    elif spec.baseline == "mean":
        copies = 2
    else:
        copies = 1
    groups = math.ceil(copies / spec.sharing)
    return replace(
        spec,
        envs=groups * spec.sharing,
        batch_steps=min(spec.batch_steps, 1),
        lanes=1,
        threads=1,
        cores=1,
        device="cpu",
        precision="float32",
    )


class PastPolicies:
    """The parameters before each of the latest updates, to explain a step that they played."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        room = max(1, MOST_BYTES // trainer.optimizer.theta.nbytes)
        self._kept: deque[tuple[int, Tensor]] = deque(maxlen=room)

    def remember(self) -> None:
        theta = self._trainer.optimizer.theta.clone()
        self._kept.append((self._trainer.progress.updates, theta))

    def at(self, update: int) -> tuple[Policy, int]:
        """The policy of that update or, if it is gone, the latest; and which it is."""
        theta = dict(self._kept).get(update)
        if theta is None:
            return self._trainer.policy, self._trainer.progress.updates
        policy = copy.deepcopy(self._trainer.policy)
        keep_parameters_in(policy, theta)
        return policy, update
