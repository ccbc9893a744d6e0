"""The one record of a step, and the figures of an update."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from pgarcade.credit import Credit, Experience, reward_to_go
from pgarcade.settings.spec import RunSpec

ENDS = ("", "terminated", "truncated")


@dataclass(frozen=True)
class Steps:
    """Consecutive steps of one copy, as columns. NaN means that no update gave a number."""

    update: np.ndarray
    episode: np.ndarray
    step: np.ndarray
    action: np.ndarray  # an index into the environment's actions
    log_probs: np.ndarray  # [step, action], under the policy that acted
    reward: np.ndarray
    paid_reward: np.ndarray
    gamma: np.ndarray
    credit: np.ndarray
    baseline: np.ndarray
    weight: np.ndarray
    ratio: np.ndarray
    applied_weight: np.ndarray
    pushes: np.ndarray  # in how many passes it moved the policy
    probs_after: np.ndarray  # [step, action], once the update was made
    end: np.ndarray  # an index into ENDS

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        names = [each.name for each in fields(cls)]
        return cls(**{n: np.concatenate([getattr(part, n) for part in parts]) for n in names})

    @property
    def log_prob(self) -> np.ndarray:
        return self.log_probs[np.arange(len(self)), self.action]

    @property
    def entropy(self) -> np.ndarray:
        return entropy(self.log_probs)

    def by_episode(self) -> list[slice]:
        edges = [0, *(np.flatnonzero(np.diff(self.episode)) + 1).tolist(), len(self)]
        return [slice(edges[i], edges[i + 1]) for i in range(len(edges) - 1)]


def observed_to_go(rewards: np.ndarray, gammas: np.ndarray) -> np.ndarray:
    """One episode's reward-to-go, each step under the γ that was in force when it was played."""
    to_go = np.zeros(len(rewards))
    for gamma in set(gammas.tolist()):
        to_go = np.where(gammas == gamma, reward_to_go(rewards, gamma), to_go)
    return to_go


def entropy(log_probs: np.ndarray) -> np.ndarray:
    """H = −Σ_a π(a) log π(a)."""
    return -(np.exp(log_probs) * log_probs).sum(axis=-1)


@dataclass(frozen=True)
class Batch:
    """One batch, from play to gradient. Every array is [step, copy]."""

    update: int  # how many updates the acting policy had had
    spec: RunSpec  # the settings in force
    experience: Experience
    episode: np.ndarray
    step: np.ndarray
    actions: np.ndarray
    log_probs: np.ndarray
    rewards: np.ndarray  # the environment's own
    credit: Credit
    ratio: np.ndarray  # at each step's last use
    applied_weight: np.ndarray
    pushes: np.ndarray

    def steps(self, copy: int, probs_after: np.ndarray | None = None) -> Steps:
        length = int(self.experience.valid[:, copy].sum())

        def column(array: np.ndarray) -> Any:
            return array[:length, copy].copy()

        return Steps(
            update=np.full(length, self.update),
            episode=column(self.episode),
            step=column(self.step),
            action=column(self.actions),
            log_probs=column(self.log_probs),
            reward=column(self.rewards),
            paid_reward=column(self.experience.rewards),
            gamma=np.full(length, self.spec.gamma),
            credit=column(self.credit.credit),
            baseline=column(self.credit.baseline),
            weight=column(self.credit.weight),
            ratio=column(self.ratio),
            applied_weight=column(self.applied_weight),
            pushes=column(self.pushes),
            probs_after=column(self.log_probs) * np.nan if probs_after is None else probs_after,
            end=column(self.experience.terminated) + 2 * column(self.experience.truncated),
        )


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
    seconds: float
    entropy: float
    policy_loss: float  # the loss's three parts, apart
    entropy_loss: float
    critic_loss: float | None
    rho: float | None
    reuse: ReuseStats | None
    steps_to_goal: int | None
