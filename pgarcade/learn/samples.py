"""A batch's steps as the update takes them: in one flat list, with no padding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pgarcade.credit import Credit
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.policy import Inputs, Policy
from pgarcade.learn.rollout import Rollout


@dataclass(frozen=True)
class Samples:
    """Some of a batch's steps. Each array has one entry for each of them."""

    rollout: Rollout  # the whole batch
    all_inputs: Inputs  # its observations, as tensors
    steps: np.ndarray  # each step's place in the whole batch's flat list
    rows: np.ndarray  # where its observation is in `rollout.observations`
    action: np.ndarray
    acting_log_prob: np.ndarray  # log π′(a|s), where π′ is the policy that played it
    weight: np.ndarray  # w, from credit/
    value_target: np.ndarray  # what the critic should have predicted
    episode_length: np.ndarray  # where the batch is of whole episodes
    leash: np.ndarray  # the part of w that is a language model's leash, or 0
    drift: np.ndarray  # log π′ − log π_ref for a language model, or 0

    @classmethod
    def of(cls, rollout: Rollout, credit: Credit, policy: Policy, spec: RunSpec) -> Self:
        valid = rollout.valid
        episode_length = np.broadcast_to(valid.sum(axis=0), valid.shape)
        return cls(
            rollout=rollout,
            all_inputs=policy.inputs(rollout.observations),
            steps=np.arange(valid.sum()),
            rows=rollout.rows[valid],
            action=rollout.actions[valid],
            acting_log_prob=rollout.log_prob[valid],
            weight=credit.weight[valid],
            value_target=credit.value_target[valid],
            episode_length=episode_length[valid],
            leash=np.broadcast_to(credit.leash, valid.shape)[valid],
            drift=rollout.drift[valid],
        )

    def __len__(self) -> int:
        return len(self.steps)

    def take(self, places: np.ndarray) -> Self:
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return replace(self, **{name: array[places] for name, array in arrays.items()})

    def minibatches(self, spec: RunSpec, rng: np.random.Generator) -> Iterator[Self]:
        """One for each gradient step. The batch is dealt out afresh, `spec.reuse` times."""
        count = min(spec.minibatches, len(self))
        for _ in range(spec.reuse):
            if count == 1:
                yield self
                continue
            for places in np.array_split(rng.permutation(len(self)), count):
                yield self.take(places)

    def divisor(self, spec: RunSpec) -> float:
        """What a minibatch's summed loss is divided by: its share of the steps or episodes."""
        average = spec.average
        if average == "auto":
            # Dividing whole episodes by their steps would favour the batches that have short ones.
            average = "episodes" if spec.estimator.whole_episodes else "steps"
        minibatches = min(spec.minibatches, len(self))
        if average == "steps":
            return len(self) / minibatches
        episodes = self.rollout.valid.shape[1]
        return episodes / minibatches

    def parts(self, policy: Policy, spec: RunSpec) -> list[Self]:
        """Pieces that are each small enough for one forward pass."""
        wanted = self
        if policy.has_costly_steps and spec.on_policy and not spec.entropy:
            wanted = self._with_a_gradient()
        passes = policy.passes(self.rollout.observations, wanted.rows)
        if len(passes) == 1:
            return [wanted]
        return [wanted.take(places) for places in passes]

    def _with_a_gradient(self) -> Self:
        """The steps whose weight is not 0. If there are none, any one stands for them all."""
        places = np.flatnonzero(self.weight)
        if not len(places):
            places = np.array([0])
        return self.take(places)

    def inputs(self) -> Inputs:
        """Their observations, as the network takes them."""
        return self.all_inputs.take(self.rows)
