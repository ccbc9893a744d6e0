"""Games and texts behind one interface. This is the only place in learn/ that tells them apart."""

from typing import Protocol

import torch

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.models import check_extra
from pgarcade.learn.collector import Collector
from pgarcade.learn.games import GameDomain
from pgarcade.learn.policy import Policy
from pgarcade.learn.scores import Scored, Scoring


class Domain(Protocol):
    """A network, and the ways to play with it. The weights and the update are alike for all."""

    def build_policy(
        self, spec: RunSpec, info: EnvInfo, device: torch.device, fast: bool = True
    ) -> Policy:
        """An untrained one. With `fast` off, it is a plain torch module, for a person to read."""

    def build_collectors(self, spec: RunSpec, policy: Policy, watched: bool) -> list[Collector]:
        """One for each of the run's lanes. Only the first is watched."""

    def score(self, policy: Policy, spec: RunSpec, scoring: Scoring) -> Scored:
        """Play fresh episodes, and learn nothing from them."""


def domain_of(info: EnvInfo) -> Domain:
    if not info.is_text:
        return GameDomain()
    check_extra()
    from pgarcade.learn.language.domain import TextDomain  # only text waits for transformers

    return TextDomain()
