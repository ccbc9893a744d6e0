"""All that a host can be asked to do with an outside environment."""

import numpy as np
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import Transition
from pgarcade.envs.outside.copies import Copies
from pgarcade.envs.outside.guard import Doing
from pgarcade.envs.outside.survey import Survey, survey


class Keeper:
    """Keeps one host's copies, in the process where they run."""

    def __init__(self, doing: Doing) -> None:
        self._doing = doing
        self._copies: Copies | None = None

    @property
    def copies(self) -> Copies:
        assert self._copies, "`hold` comes first"
        return self._copies

    def survey_alone(self, settings: EnvSettings, spec: EnvSpec | None) -> Survey:
        return survey(settings, spec=spec, in_company=False, doing=self._doing)

    def hold(self, kind: type[Copies], found: Survey, numbers: range, watched: bool) -> None:
        self._copies = kind(found, numbers=numbers, watched=watched, doing=self._doing)

    def open(self) -> None:
        self.copies.open()

    def reset(self, seeds: list[int] | None) -> np.ndarray:
        return self.copies.reset(seeds)

    def step(self, actions: np.ndarray, active: np.ndarray | None) -> Transition:
        return self.copies.step(actions, active)

    def render(self, most: int) -> list[np.ndarray]:
        return self.copies.render(most)

    def close(self) -> None:
        if self._copies:
            self._copies.close()
