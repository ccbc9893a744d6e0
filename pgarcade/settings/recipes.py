"""The ladder: each recipe is a named choice of credit, baseline and update rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    formula: str
    lesson: str
    parts: Mapping[str, Any]


def _parts(credit: str, baseline: str, **more: Any) -> dict[str, Any]:
    on_policy = {"normalize": False, "reuse": 1, "minibatches": 1, "clip": 0.0}
    return {"credit": credit, "baseline": baseline, **on_policy, **more}


RECIPES = {
    "reinforce": Recipe(
        "w = R", "Every action shares one verdict.", _parts("episode", "none", gamma=1.0)
    ),
    "baseline": Recipe(
        "w = R − b", "The same mean, with less variance.", _parts("episode", "mean", gamma=1.0)
    ),
    "to-go": Recipe(
        "w = Σ r − b",
        "An action answers only for what follows it.",
        _parts("to-go", "mean", gamma=1.0),
    ),
    "discounted": Recipe(
        "w = Σ γᵏ r − b",
        "Near rewards count more: less variance, some bias.",
        _parts("to-go", "mean"),
    ),
    "advantage": Recipe(
        "w = A(s, a)", "A critic judges each step, by GAE(λ).", _parts("gae", "critic")
    ),
    "off-policy": Recipe(
        "w = (π/π′) A",
        "Each batch is reused, and the ratios spread.",
        _parts("gae", "critic", normalize=True, reuse=2, minibatches=4),
    ),
    "ppo": Recipe(
        "w = (π/π′) A, or 0 if clipped",
        "Reuse made safe.",
        _parts("gae", "critic", normalize=True, reuse=2, minibatches=4, clip=0.2),
    ),
    "average-reward": Recipe(
        "w = Σ λᵏ (r − ρ + V′ − V)",
        "No end and no discount.",
        _parts("differential", "critic", gamma=1.0),
    ),
    "group": Recipe(
        "w = R − the group's other R",
        "Copies share one start, and each is judged against the others.",
        _parts("episode", "group", gamma=1.0),
    ),
}
