"""What the audit can say about a loss."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class AuditDiagnosis:
    kinds: tuple[str, ...]  # keys of FINDINGS, or "unknown"
    estimator: str
    expected: np.ndarray  # what each audited step's weight should be
    untested: tuple[str, ...] = ()  # the faults that this batch could not have shown
    remark: str = ""


class FaultAdvice(NamedTuple):
    mistake: str
    remedy: str


def differs(weights: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Mark the steps whose weight is wrong by more than a thousandth of the largest weight."""
    return np.abs(weights - expected) > 1e-3 * np.abs(expected).max()


FINDINGS = {
    "sign": FaultAdvice(
        "The sign is flipped, so the update makes good actions less likely.",
        "An optimiser descends, so write loss = -(log_probs * returns).sum().",
    ),
    "same-weight": FaultAdvice(
        "Every step gets the same credit, though their returns differ: the shapes were broadcast.",
        "(N, 1) × (N,) gives N × N. Flatten log_probs, returns and values before combining them.",
    ),
    "reversed": FaultAdvice(
        "The returns are in reverse order: the first step gets the last one's.",
        "They are built backwards, so turn the list round, or insert each at the front.",
    ),
    "past-rewards": FaultAdvice(
        "Each step is credited with the rewards before it, which it cannot have caused.",
        "Run the sum backwards: for r in reversed(rewards): G = r + gamma * G.",
    ),
    "off-by-one": FaultAdvice(
        "The credit is one step out: it starts a step late, or the flags for an ending do.",
        "G[t] = r[t] + gamma * (1 - done[t]) * G[t + 1], where done[t] says that step t ended it.",
    ),
    "crosses-episodes": FaultAdvice(
        "Rewards from the next episode leak into this one.",
        "Multiply what follows each step by (1 - done).",
    ),
    "probability": FaultAdvice(
        "The loss has π where it needs log π, so unlikely actions are hardly pushed.",
        "Multiply the returns by log_prob, and not by the probability.",
    ),
    "not-detached": FaultAdvice(
        "The advantage keeps its graph, so the policy's loss also moves the critic.",
        "Use advantage.detach() in the policy's loss.",
    ),
    "no-gradient": FaultAdvice(
        "The loss does not depend on these log-probabilities, so the policy gets no gradient.",
        "Look for .detach(), .item(), no_grad or torch.tensor(log_probs). A fresh torch.stack of "
        "the right tensors looks the same: pass the list, or the very stack that the loss used.",
    ),
    "clip": FaultAdvice(
        "The clip stops the wrong steps.",
        "Use torch.min(ratio * A, ratio.clamp(1 - clip, 1 + clip) * A): not max or a bare clamp.",
    ),
    "time-limit": FaultAdvice(
        "A remark: a time limit is taken for an ending, though there is a critic.",
        "At a time limit, add gamma * V(the last observation) to the reward.",
    ),
}
