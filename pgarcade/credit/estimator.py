"""An estimator is a choice of credit and baseline. `weigh` applies one to a batch."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real

import numpy as np

from pgarcade.credit import baselines
from pgarcade.credit.returns import differential_advantage, gae, reward_to_go, whole_return
from pgarcade.errors import UsageError, unknown

CREDITS = ("episode", "to-go", "gae", "differential")
BASELINES = ("none", "mean", "critic", "group", "group-mean")


@dataclass(frozen=True)
class Estimator:
    credit: str = "to-go"  # one of CREDITS
    baseline: str | float = "mean"  # one of BASELINES, or a constant
    gamma: float = 1.0
    lam: float = 0.9
    normalize: bool = False
    group: int = 8  # the episodes in a group, if the baseline is "group" or "group-mean"

    def __post_init__(self) -> None:
        if self.credit not in CREDITS:
            raise unknown("credit", self.credit, CREDITS)
        is_constant = isinstance(self.baseline, Real) and math.isfinite(self.baseline)
        if not is_constant and self.baseline not in BASELINES:
            raise unknown("baseline (which may also be a number)", self.baseline, BASELINES)
        for name, value in (("gamma", self.gamma), ("lam", self.lam)):
            if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise UsageError(f"{name} must be a number from 0 to 1, not {value!r}.")
        if not isinstance(self.group, Integral) or self.group < 2:
            raise UsageError(f"group must be a whole number from 2 up, not {self.group!r}.")

    @property
    def whole_episodes(self) -> bool:
        """Whether the credit needs finished episodes. If not, a batch has a fixed length."""
        return self.credit in ("episode", "to-go")

    @property
    def in_groups(self) -> bool:
        return self.baseline in ("group", "group-mean")

    @property
    def uses_critic(self) -> bool:
        return self.baseline == "critic" or not self.whole_episodes

    @property
    def adds_leash_to_weight(self) -> bool:
        """As in GRPO. In the reward, a leash would be divided by its own spread, and lose β."""
        return self.normalize or self.baseline == "group-mean"


@dataclass(frozen=True)
class Experience:
    """All that an estimator may know about a batch, as arrays of [step, copy].

    In a batch of whole episodes, each column is one episode, padded with zeros after its end.
    """

    rewards: np.ndarray  # after any clipping, offset, leash and scaling
    terminated: np.ndarray
    truncated: np.ndarray  # stopped by a time limit
    valid: np.ndarray  # False in the padding
    values: np.ndarray  # V(s_t), with one more row for the state after the last step
    final_values: np.ndarray  # V(last observation) where truncated, else 0
    rho: float = 0.0  # the running average reward
    reward_scale: float = 1.0  # what the environment's rewards were divided by
    leash: float | np.ndarray = 0.0  # the part of each weight that is the leash's: see leash.py

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated


@dataclass(frozen=True)
class Credit:
    """weight = (credit − baseline − shift) / scale + leash. Normalising gives shift and scale."""

    credit: np.ndarray
    baseline: np.ndarray
    weight: np.ndarray
    value_target: np.ndarray  # what the critic learns to predict
    shift: float = 0.0
    scale: float | np.ndarray = 1.0
    leash: float | np.ndarray = 0.0


def weigh(experience: Experience, estimator: Estimator, custom: np.ndarray | None = None) -> Credit:
    """Compute each step's weight w. If given, `custom` is used in place of credit − baseline."""
    if estimator.in_groups and experience.rewards.shape[1] % estimator.group:
        raise UsageError(f"The episodes do not divide into groups of {estimator.group}.")
    credit, value_target = _credit(experience, estimator)
    if custom is None:
        baseline = _baseline(credit, experience, estimator)
    else:
        credit = custom
        baseline = np.zeros_like(custom)

    weight = np.where(experience.valid, credit - baseline, 0.0)
    result = Credit(credit, baseline, weight, value_target)
    if estimator.normalize:
        result = _normalized(result, experience.valid, estimator)
    return replace(result, weight=result.weight + experience.leash, leash=experience.leash)


def _normalized(raw: Credit, valid: np.ndarray, estimator: Estimator) -> Credit:
    if estimator.baseline == "group":
        spread = baselines.group_spread(raw.credit, estimator.group)
        return replace(raw, weight=raw.weight / spread, scale=spread)
    if estimator.baseline == "group-mean":
        spread = baselines.group_sample_spread(raw.credit, estimator.group)
        return replace(raw, weight=raw.weight / spread, scale=spread)
    weight = raw.weight.copy()
    standardised, shift, scale = baselines.normalized(weight[valid])
    weight[valid] = standardised
    return replace(raw, weight=weight, shift=shift, scale=scale)


def _credit(seen: Experience, estimator: Estimator) -> tuple[np.ndarray, np.ndarray]:
    """Each step's credit, and the critic's target."""
    gamma = estimator.gamma
    lam = estimator.lam
    if estimator.whole_episodes:
        # Rewards would have gone on after a time limit, but only a critic can estimate them.
        bootstrap = seen.final_values if estimator.uses_critic else 0.0
        to_go = reward_to_go(seen.rewards, gamma, seen.ended, bootstrap)
        if estimator.credit == "episode":
            return whole_return(seen.rewards, gamma, bootstrap), to_go
        return to_go, to_go

    if estimator.credit == "gae":
        advantage = gae(
            seen.rewards,
            seen.values,
            gamma=gamma,
            lam=lam,
            ended=seen.ended,
            bootstrap=seen.final_values,
        )
    else:
        advantage = differential_advantage(seen.rewards, seen.values, seen.rho * seen.valid, lam)
    # A_t + V(s_t) is the λ-return, an estimate of the reward-to-go. If the baseline is the critic,
    # V(s_t) is subtracted again, which leaves the advantage A_t as the weight.
    lambda_return = np.where(seen.valid, advantage + seen.values[:-1], 0.0)
    return lambda_return, lambda_return


def _baseline(credit: np.ndarray, seen: Experience, estimator: Estimator) -> np.ndarray:
    match estimator.baseline:
        case "none":
            return np.zeros_like(credit)
        case "mean":
            return baselines.leave_one_out(credit)
        case "group":
            return baselines.group_leave_one_out(credit, estimator.group)
        case "group-mean":
            return baselines.group_mean(credit, estimator.group)
        case "critic":
            return seen.values[:-1].astype(np.float64)
        case constant:  # it is in the environment's reward units, so scale it like the rewards
            return np.full_like(credit, float(constant) / seen.reward_scale)
