"""The ladder: each recipe is a named choice of credit, baseline and update rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    lesson: str
    parts: Mapping[str, Any]


def _parts(credit: str, baseline: str, **more: Any) -> dict[str, Any]:
    on_policy = {"normalize": False, "reuse": 1, "minibatches": 1, "clip": 0.0, "average": "auto"}
    return {"credit": credit, "baseline": baseline, **on_policy, **more}


RECIPES = {
    "reinforce": Recipe("Every action shares one verdict.", _parts("episode", "none", gamma=1.0)),
    "baseline": Recipe("The same mean, with less variance.", _parts("episode", "mean", gamma=1.0)),
    "to-go": Recipe(
        "An action answers only for what follows it.", _parts("to-go", "mean", gamma=1.0)
    ),
    "discounted": Recipe(
        "Near rewards count more: less variance, some bias.", _parts("to-go", "mean")
    ),
    "advantage": Recipe("A critic judges each step, by GAE(λ).", _parts("gae", "critic")),
    "off-policy": Recipe(
        "Each batch is reused, and the ratios spread.",
        _parts("gae", "critic", normalize=True, reuse=2, minibatches=4),
    ),
    "ppo": Recipe(
        "Reuse made safe.",
        _parts("gae", "critic", normalize=True, reuse=2, minibatches=4, clip=0.2),
    ),
    "average-reward": Recipe(
        "No end and no discount.", _parts("differential", "critic", gamma=1.0)
    ),
    "group": Recipe(
        "Copies share one start, and each is judged against the others.",
        _parts("episode", "group", gamma=1.0),
    ),
    "grpo": Recipe(
        "A group again, divided by its spread and by each episode's length.",
        _parts(
            "episode", "group-mean", gamma=1.0, normalize=True, clip=0.2, average="each-episode"
        ),
    ),
}
