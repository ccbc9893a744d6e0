"""The one record of a step, and the figures of an update."""

import itertools
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from pgarcade.credit import Credit, Experience, reward_to_go
from pgarcade.data.settings.spec import RunSpec

ENDS = ("", "terminated", "truncated")


@dataclass(frozen=True)
class Steps:
    """What the trace, the inspector, export and the API all read, as columns.

    In a Batch a column is [step, copy]. Elsewhere it holds one copy's consecutive steps.
    NaN means that no update gave a number.
    """

    update: np.ndarray  # how many updates the acting policy had had
    episode: np.ndarray
    step: np.ndarray
    record: np.ndarray  # what the Distribution keeps of π(·|s), under the policy that acted
    action: np.ndarray
    log_prob: np.ndarray
    ref_log_prob: np.ndarray  # under a language model as it was at the start
    entropy: np.ndarray
    reward: np.ndarray  # the environment's own
    # (the reward, clipped if asked, + the offset + the leash, if it is a reward) / reward_scale
    paid_reward: np.ndarray
    reward_scale: np.ndarray
    end: np.ndarray  # an index into ENDS
    gamma: np.ndarray
    value: np.ndarray  # the critic's V(s)
    credit: np.ndarray
    baseline: np.ndarray
    shift: np.ndarray  # weight = (credit − baseline − shift) / scale + leash
    scale: np.ndarray
    leash: np.ndarray
    weight: np.ndarray
    ratio: np.ndarray  # at the step's last use
    applied_weight: np.ndarray
    pushes: np.ndarray  # in how many passes it moved the policy
    record_after: np.ndarray  # once the update was made
    log_prob_after: np.ndarray

    @classmethod
    def of(cls, seen: Experience, credit: Credit, spec: RunSpec, **columns: np.ndarray) -> Self:
        """A batch that has been weighed. Any column that is not given is NaN."""
        shape = seen.rewards.shape
        unknown = np.full(shape, np.nan)
        every = {field.name: unknown for field in fields(cls)}
        every.update(credit_columns(credit))
        every["paid_reward"] = seen.rewards
        every["reward_scale"] = np.full(shape, seen.reward_scale)
        every["end"] = _end_column(seen)
        every["gamma"] = np.full(shape, spec.gamma)
        every["record_after"] = np.zeros_like(columns["record"])  # a record cannot be NaN
        if spec.estimator.uses_critic:
            every["value"] = seen.values[:-1]
        every.update(columns)
        return cls(**every)

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, rows: slice | tuple[slice, int | slice]) -> Self:
        return type(self)(**{name: column[rows].copy() for name, column in vars(self).items()})

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        columns = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(cls)
        }
        return cls(**columns)

    def was_learned_from(self, row: int) -> bool:
        """Whether an update used this step. None uses a replay's."""
        return not np.isnan(self.ratio[row])

    def record_once_updated(self, row: int) -> np.ndarray | None:
        if not self.was_learned_from(row):
            return None
        return self.record_after[row]

    def by_episode(self) -> list[slice]:
        """The rows of each episode."""
        later_starts = (np.flatnonzero(np.diff(self.episode)) + 1).tolist()
        edges = [0, *later_starts, len(self)]
        return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def _end_column(seen: Experience) -> np.ndarray:
    end = np.where(seen.truncated, ENDS.index("truncated"), ENDS.index(""))
    return np.where(seen.terminated, ENDS.index("terminated"), end)


def task_reward(rewards: np.ndarray, spec: RunSpec) -> np.ndarray:
    """What the learner is paid for the environment's rewards, before any leash or scaling."""
    if spec.clip_rewards:
        rewards = rewards.clip(-1, 1)
    return rewards + spec.reward_offset


def leash_prices(steps: Steps, spec: RunSpec) -> np.ndarray:
    """What the leash added to each step's reward. It is 0 where the leash joined the weight."""
    unleashed = task_reward(steps.reward, spec) / steps.reward_scale
    return (steps.paid_reward - unleashed) * steps.reward_scale


def observed_to_go(rewards: np.ndarray, gammas: np.ndarray) -> np.ndarray:
    """One episode's reward-to-go, each step under the γ that was in force when it was played."""
    to_go = np.zeros(len(rewards))
    for gamma in set(gammas.tolist()):
        to_go = np.where(gammas == gamma, reward_to_go(rewards, gamma), to_go)
    return to_go


def credit_columns(credit: Credit) -> dict[str, np.ndarray]:
    """The columns of Steps that an estimator gives, each with a number for every step."""
    names = ("credit", "baseline", "shift", "scale", "leash", "weight")
    return {name: np.broadcast_to(getattr(credit, name), credit.weight.shape) for name in names}


@dataclass(frozen=True)
class Batch:
    steps: Steps
    spec: RunSpec  # the settings in force
    experience: Experience  # what the estimator was given
    returns: list[float]  # of the episodes that ended in it

    def of_copy(self, copy: int) -> Steps:
        """One copy's steps, without the padding."""
        length = int(self.experience.valid[:, copy].sum())
        return self.steps[:length, copy]


@dataclass(frozen=True)
class ReuseStats:
    """How far the policy had moved from the one that acted, at each step's last use."""

    ratio_low: float  # the 5th percentile
    ratio_high: float  # the 95th
    histogram: tuple[int, ...]  # ratios from 0 to 2 in equal bins; the last takes all above
    effective_share: float  # the effective sample size, over the batch's size
    kl: float
    clip_fraction: float


@dataclass(frozen=True)
class UpdateStats:
    updates: int
    steps: int
    episodes: int
    mean_return: float | None  # of recent training episodes
    batch_return: float  # of the episodes that ended in this batch. NaN if none did
    seconds: float
    entropy: float
    policy_loss: float  # the loss's three parts, apart
    entropy_loss: float
    critic_loss: float | None
    rho: float | None
    reuse: ReuseStats | None
    steps_to_goal: int | None
    kl: float | None = None  # from the starting model: the mean over answers of Σ log(π/π_ref)
    eval_return: float | None = None  # after the updates that --eval-every asks for
