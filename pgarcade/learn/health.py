"""Noticing a run that has gone wrong."""

import math

import numpy as np

from pgarcade.data.records.curves import Curve
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import DivergedError
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Rollout

TRIAL_STEPS = 16
WILD_KL = 1.0  # a sound update moves the policy by a few hundredths


class HealthMonitor:
    def __init__(self, info: EnvInfo) -> None:
        self._info = info
        self.collapsed = False  # certain of itself, so it no longer explores, and yet playing badly
        self.healthy = True

    def try_out(self, policy: Policy, rollout: Rollout, spec: RunSpec, update: int) -> None:
        """A wrecking update shows in the returns only later, so look at the policy itself."""
        few = slice(None, None, len(rollout.observations) // TRIAL_STEPS + 1)
        after, values = policy.judge(rollout.observations[rollout.rows[rollout.valid][few]])
        size = sum(float(each.detach().sum()) for each in policy.parameters())
        if not (np.isfinite(after).all() and np.isfinite(values).all() and math.isfinite(size)):
            raise DivergedError(
                f"Update {update} filled the network with NaN or infinity. "
                f"The usual cause is too large a learning rate (lr is {spec.lr:g})"
                + (f", or vast weights from {spec.advantage}." if spec.advantage else ".")
            )
        pi = policy.distribution
        before, actions = (each[rollout.valid][few] for each in (rollout.records, rollout.actions))
        self._moved = float(pi.kl(before, pi.record(after, actions, before)).mean())
        self._breadth = pi.breadth(float(pi.entropy(after).mean()))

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
