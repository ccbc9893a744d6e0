"""The curves that tell whether a run is well. The health view draws them."""

from pgarcade.credit.estimator import weigh
from pgarcade.data.distributions.base import Distribution
from pgarcade.data.records.curves import Curve
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import UpdateStats


class Vitals:
    def __init__(self) -> None:
        self.entropy = Curve()
        self.kl = Curve()  # how far each update moved the policy, on the watched copy's steps
        self.fit = Curve()  # the share of its targets' variance that the critic explains

    def add(self, stats: UpdateStats, segment: Segment, pi: Distribution) -> None:
        self.entropy.add(stats.steps, stats.entropy)
        kl = pi.kl(segment.steps.record, segment.steps.record_after)
        self.kl.add(stats.steps, float(kl.mean()))
        self.fit.add(stats.steps, _explained_variance(segment))


def _explained_variance(segment: Segment) -> float | None:
    """None if there is no critic, or no variance to explain."""
    estimator = segment.spec.estimator
    if not estimator.uses_critic:
        return None
    experience = segment.experience
    targets = weigh(experience, estimator).value_target[experience.valid]
    if targets.var() == 0:
        return None
    errors = targets - experience.values[:-1][experience.valid]
    return float(1 - errors.var() / targets.var())
