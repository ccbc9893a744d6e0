"""An episode's credit: as the loss used it, or as another estimator would have had it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pgarcade.data.distributions.base import Distribution
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector.watched_episode import WatchedEpisode


@dataclass(frozen=True)
class Reading:
    info: EnvInfo
    episode: WatchedEpisode
    steps: Steps  # the episode's own or, in a what-if, a copy with other credit and weights
    reward_to_go: np.ndarray
    supposed: RunSpec | None = None  # set if the numbers are hypothetical

    @cached_property
    def pi(self) -> Distribution:
        return self.info.distribution

    def row_of(self, step: int) -> int:
        """The step's index in the columns, which lack any steps that the history has dropped."""
        return step - self.episode.first

    def spec_at(self, step: int) -> RunSpec:
        if self.supposed:
            return self.supposed
        return self.episode.segment_at(step).spec

    def is_weighed(self, step: int) -> bool:
        """False of a person's moves."""
        return not np.isnan(self.steps.weight[self.row_of(step)])

    @cached_property
    def first_difference(self) -> int | None:
        """The first row where the credit is not the reward-to-go."""
        differs = ~np.isclose(self.steps.credit, self.reward_to_go, rtol=1e-5, atol=1e-6)
        if not differs.any():
            return None
        return int(differs.argmax())


def actual(episode: WatchedEpisode, info: EnvInfo) -> Reading:
    return Reading(info, episode, episode.steps, episode.reward_to_go)
