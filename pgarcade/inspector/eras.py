"""The stretches of a run between changes of its rules. Each has its own goal and random line."""

from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.curves import Curves
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games.rules import Rules
from pgarcade.envs.live_rules import info_under, rules_of
from pgarcade.inspector.rule_words import change_in_words
from pgarcade.render.chart import LevelStretch


@dataclass(frozen=True)
class Era:
    start: float  # in steps
    rules: Rules
    info: EnvInfo
    words: str  # for the change that began it


class Eras:
    """Of a built-in game."""

    def __init__(self, spec: RunSpec, info: EnvInfo, curves: Curves, updates: int) -> None:
        """Those of a run that has made this many updates."""
        first = spec.at(0)
        self._eras = [Era(0, rules_of(first), info_under(first, info), words="")]
        for change in spec.changes:
            if "env_args" in change and change["update"] <= updates:
                steps = change.get("step", _steps_at(curves, change["update"]))
                self.follow(spec.at(change["update"]), steps)

    @property
    def info(self) -> EnvInfo:
        """Under the rules now in force."""
        return self._eras[-1].info

    def follow(self, settings: RunSpec, steps: float) -> None:
        """Begin an era at this many steps, if these settings have other rules than the last."""
        rules = rules_of(settings)
        if rules == self._eras[-1].rules:
            return
        info = info_under(settings, self.info)
        if self._eras[-1].start == steps:  # no step was played under it
            self._eras.pop()
        if not self._eras:
            self._eras.append(Era(steps, rules, info, words=""))
        elif rules != self._eras[-1].rules:
            self._eras.append(Era(steps, rules, info, self._words_for(rules)))

    def _words_for(self, rules: Rules) -> str:
        if len(self._eras) > 1 and rules == self._eras[-2].rules:
            return "undone"
        return change_in_words(self._eras[-1].rules, rules)

    def marks(self) -> dict[float, str]:
        return {era.start: era.words for era in self._eras[1:]}

    def stretches(self) -> tuple[LevelStretch, ...]:
        ends = [era.start for era in self._eras[1:]] + [np.inf]
        return tuple(
            LevelStretch(height, name, start=era.start, end=end)
            for era, end in zip(self._eras, ends, strict=True)
            for height, name in era.info.levels
        )


def _steps_at(curves: Curves, update: int) -> float:
    """A change from a settings file names only its update."""
    if not len(curves.batch):
        return 0
    updates = [0, *curves.batch.column("updates")]
    steps = [0, *curves.batch.column("steps")]
    return float(np.interp(update, updates, steps))
