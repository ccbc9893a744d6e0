"""Noticing a run that has gone wrong."""

import math

from torch import Tensor

from pgarcade.data.records.curves import Curve
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import DivergedError
from pgarcade.learn.collector import Reconsidered

WILD_KL = 1.0  # a sound update moves the policy by a few hundredths
# A policy's breadth is 1 when it is untrained, and 0 when it is certain of every move.
NARROW_BREADTH = 0.25
CERTAIN_BREADTH = 0.01


class HealthMonitor:
    def __init__(self, info: EnvInfo) -> None:
        self.info = info
        self.collapsed = False  # certain of itself, so it no longer explores, and yet playing badly
        self.healthy = True
        self._is_excused = False
        self._kl_of_update = 0.0
        self._breadth_after_update = 1.0

    def excuse(self) -> None:
        """A fall that a change of rules caused is no collapse. Wait until it plays well again."""
        self._is_excused = True
        self.collapsed = False

    def examine(self, theta: Tensor, trial: Reconsidered, spec: RunSpec, update: int) -> None:
        """A wrecking update shows in the returns only later, so look at the policy itself."""
        if not (trial.is_finite and math.isfinite(theta.sum())):
            cause = f"too large a learning rate (lr is {spec.lr:g})"
            if spec.advantage:
                cause += f", or vast weights from {spec.advantage}"
            raise DivergedError(
                f"Update {update} filled the network with NaN or infinity. "
                f"The usual cause is {cause}."
            )
        kl = self.info.distribution.kl(trial.records_before, trial.records)
        self._kl_of_update = float(kl.mean())
        self._breadth_after_update = trial.breadth

    def judge(self, entropy: float, curve: Curve) -> None:
        """`entropy` is that of the batch as it was played, and `curve` is the average score."""
        self._is_excused = self._is_excused and self._plays_badly(curve)
        # A painted level may leave nothing better than a sure, poor choice, such as a near coin.
        is_at_fault = not (self._is_excused or self.info.paintable)
        is_certain = is_at_fault and self.info.distribution.breadth(entropy) <= CERTAIN_BREADTH
        self.collapsed = is_certain and (self.collapsed or self._plays_badly(curve))
        has_lurched = self._kl_of_update > WILD_KL
        is_collapsing = (
            is_at_fault and self._breadth_after_update < NARROW_BREADTH and self._plays_badly(curve)
        )
        self.healthy = not (self.collapsed or has_lurched or is_collapsing)

    def _plays_badly(self, curve: Curve) -> bool:
        """Whether it is short of halfway from random play to the goal, or has no score yet."""
        if not len(curve):
            return True
        returns = curve.points[:, 1]
        floor = self.info.random_return
        if floor is None:
            floor = returns[0]
        ceiling = self.info.goal
        if ceiling is None:
            ceiling = returns.max()
        return bool(returns[-1] < (floor + ceiling) / 2)
