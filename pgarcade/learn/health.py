"""Noticing a run that has gone wrong."""

import math

from pgarcade.data.records.curves import Curve
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import DivergedError
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Rollout, Trial

WILD_KL = 1.0  # a sound update moves the policy by a few hundredths


class HealthMonitor:
    def __init__(self, info: EnvInfo) -> None:
        self._info = info
        self.collapsed = False  # certain of itself, so it no longer explores, and yet playing badly
        self.healthy = True

    def examine(
        self, policy: Policy, rollout: Rollout, trial: Trial, spec: RunSpec, update: int
    ) -> None:
        """A wrecking update shows in the returns only later, so look at the policy itself."""
        size = sum(float(each.detach().sum()) for each in policy.parameters())
        if not (trial.is_finite and math.isfinite(size)):
            raise DivergedError(
                f"Update {update} filled the network with NaN or infinity. "
                f"The usual cause is too large a learning rate (lr is {spec.lr:g})"
                + (f", or vast weights from {spec.advantage}." if spec.advantage else ".")
            )
        before = rollout.records[trial.chosen]
        self._moved = float(policy.distribution.kl(before, trial.records).mean())
        self._breadth = trial.breadth

    def judge(self, entropy: float, curve: Curve) -> None:
        certain = self._info.distribution.breadth(entropy) <= 0.01
        self.collapsed = certain and (self.collapsed or self._plays_badly(curve))
        narrow = self._breadth < 0.25 and self._plays_badly(curve)
        self.healthy = not (self.collapsed or self._moved > WILD_KL or narrow)

    def _plays_badly(self, curve: Curve) -> bool:
        """It is not known to be half of the way from random play to the goal."""
        if not len(curve):
            return True
        returns, info = curve.points[:, 1], self._info
        floor = returns[0] if info.random_return is None else info.random_return
        ceiling = returns.max() if info.goal is None else info.goal
        return bool(returns[-1] < (floor + ceiling) / 2)
