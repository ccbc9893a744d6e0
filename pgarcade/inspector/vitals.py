"""The curves that tell whether a run is well."""

from pgarcade.credit import weigh
from pgarcade.data.records.curves import Curve
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.env_info import EnvInfo


class Vitals:
    def __init__(self) -> None:
        self.entropy, self.kl, self.fit = Curve(), Curve(), Curve()

    def add(self, stats: UpdateStats, segment: Segment, info: EnvInfo | None) -> None:
        assert info
        steps, seen, estimator = segment.steps, segment.experience, segment.spec.estimator
        self.entropy.add(stats.steps, stats.entropy)
        kl = info.distribution.kl(steps.parameters, steps.parameters_after)
        self.kl.add(stats.steps, float(kl.mean()))
        if estimator.uses_critic:
            target = weigh(seen, estimator).value_target[seen.valid]
            if target.var():  # the share of the targets' variance that V explains
                unexplained = (target - seen.values[:-1][seen.valid]).var() / target.var()
                self.fit.add(stats.steps, float(1 - unexplained))
