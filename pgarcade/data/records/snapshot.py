"""A run at rest: everything that a checkpoint holds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pgarcade.data.records.curves import UNKNOWN, Curves
from pgarcade.data.records.progress import Milestone, Progress
from pgarcade.data.records.segment import Segment, answers_of
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import estimator_name
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError


@dataclass(frozen=True)
class Fingerprints:
    """Hashes of what a language run reads from outside its checkpoint. "" where there is none."""

    model: str = ""
    prompts: str = ""


@dataclass(frozen=True)
class Snapshot:
    spec: RunSpec
    info: EnvInfo
    progress: Progress
    curves: Curves
    milestones: list[Milestone]  # from untrained to latest
    state: dict[str, np.ndarray]  # the optimiser, the games and the open episodes
    generators: list[dict[str, Any]]  # the random streams
    fingerprints: Fingerprints = Fingerprints()

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self.milestones[-1].weights

    @property
    def recipe(self) -> str:
        """The one in force at the end."""
        return self.spec.at(self.progress.updates).recipe

    @property
    def title(self) -> str:
        return f"{self.info.title} · {estimator_name(self.spec.at(self.progress.updates))}"

    @property
    def is_exact(self) -> bool:
        """Whether carrying on matches a run that never stopped."""
        return bool(under("game0", self.state))

    def answers(self, milestone: int, greedy: bool = False) -> list[Segment]:
        """What a language model wrote at a milestone."""
        if greedy:
            raise UsageError("A text run replays its recorded answers, which were not greedy.")
        if not (group := self.milestones[milestone].group):
            raise UsageError("This run has made no update, so it has recorded no answers.")
        return answers_of(group, self.spec)

    def curve_against(self, axis: str) -> np.ndarray:
        """The average score. Where an older curve does not know this axis, the milestones do."""
        points = self.curves.mean.against(axis)
        if (self.curves.mean.column(axis) != UNKNOWN).all():
            return points
        start = points[0, 0] if len(points) else np.inf
        rows = [(getattr(each, axis), each.mean_return) for each in self.milestones]
        earlier = [(x, mean) for x, mean in rows if 0 < x < start and mean is not None]
        return np.array([*earlier, *points], dtype=np.float64).reshape(-1, 2)

    def rewound(self, index: int) -> "Snapshot":
        """The run as it stood at a milestone, to carry on with new episodes and a new optimiser."""
        there = self.milestones[index]
        if there is self.milestones[-1] and self.state:
            return self
        reached = self.progress.steps_to_goal
        seconds = self.progress.seconds * there.steps / max(self.progress.steps, 1)
        progress = Progress(there.steps, there.updates, there.episodes, seconds)
        progress.steps_to_goal = reached if reached and reached <= there.steps else None
        progress.reward_scale = self.progress.reward_scale
        changes = tuple(each for each in self.spec.changes if each["update"] <= there.updates)
        spec, curves = replace(self.spec, changes=changes), self.curves.up_to(there.steps)
        milestones = [each for each in self.milestones if each.updates <= there.updates]
        return replace(
            self,
            spec=spec,
            progress=progress,
            curves=curves,
            milestones=milestones,
            state={},
            generators=[],
        )


def under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays named `prefix/…`, without the prefix."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def prefixed(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}
