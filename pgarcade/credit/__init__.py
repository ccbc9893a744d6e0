"""From rewards to the weight on each step's ∇log π. Pure NumPy.

Arrays are time-major: axis 0 is the step, and an optional axis 1 is the copy of the game.
"""

from pgarcade.credit.baselines import group_leave_one_out, leave_one_out, normalized
from pgarcade.credit.custom import Episode
from pgarcade.credit.estimator import Credit, Estimator, Experience, weigh
from pgarcade.credit.ratios import (
    applied_weight,
    effective_sample_size,
    importance_ratio,
    is_clipped,
    kl_divergence,
)
from pgarcade.credit.returns import (
    differential_advantage,
    discounted_sum,
    gae,
    reward_to_go,
    whole_return,
)

__all__ = [
    "Credit",
    "Episode",
    "Estimator",
    "Experience",
    "applied_weight",
    "differential_advantage",
    "discounted_sum",
    "effective_sample_size",
    "gae",
    "group_leave_one_out",
    "importance_ratio",
    "is_clipped",
    "kl_divergence",
    "leave_one_out",
    "normalized",
    "reward_to_go",
    "weigh",
    "whole_return",
]
