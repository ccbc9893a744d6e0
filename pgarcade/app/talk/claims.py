"""What a scene says of its own numbers, so that a rehearsal can check it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.app.modes.commands import LEARNING, Kind
from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.lab import LabMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.network_lab import NetworkLabMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.rewards import RewardsMode
from pgarcade.data.settings.rules import between, words
from pgarcade.errors import UsageError, unknown
from pgarcade.inspector.watched_run import WatchedRun


def _runs(measure: Callable[[Any], float]) -> Callable[[GameMode, str], float]:
    """In a race, the mean over the seeds of the variant named."""

    def of(mode: GameMode, name: str) -> float:
        runs: list[WatchedRun] = [run for run in mode.runners.all if run.label == name or not name]
        return sum(map(measure, runs)) / len(runs)

    return of


def _step(column: str) -> Callable[[Any, str], float]:
    return lambda mode, _: getattr(mode.inspection.reading.steps, column)[mode.run.playhead.row]


def _figure(read: Callable[[Any], float]) -> Callable[[Mode, str], float]:
    return lambda mode, _: read(mode.view().figure)


def _total(run: Any) -> float:
    return float(run.playhead.episode.score(run.playhead.episode.last))


def _ratio_spread(run: Any) -> float:
    return float(run.stats.reuse.ratio_high - run.stats.reuse.ratio_low)


def _lab_angle(mode: LabMode, name: str) -> float:
    return mode.study.tallies[name].angle  # type: ignore[return-value]


# For each quantity, the modes that have it and how to read it. `name` is what follows a dot.
QUANTITIES: dict[str, dict[Kind, Callable[[Any, str], Any]]] = {
    "mean_return": {
        LEARNING: _runs(lambda run: run.stats.mean_return),
        ReplayMode: lambda mode, _: mode.mark.mean_return,
    },
    "drift": {GameMode: lambda mode, _: mode.run.curves.kl.points[-5:, 1].mean()},
    "kl": {LEARNING: _runs(lambda run: run.vitals.kl.points[:, 1].mean())},
    "ratio_spread": {LEARNING: _runs(_ratio_spread)},
    "critic_fit": {LEARNING: _runs(lambda run: run.vitals.fit.points[-5:, 1].mean())},
    "rho": {LEARNING: _runs(lambda run: run.stats.rho)},
    "score": {GameMode: lambda mode, _: _total(mode.shown[-1])},
    "weight": {
        GameMode: _step("weight"),
        RewardsMode: lambda mode, t: [*mode.estimators().values()][mode.revealed - 1][int(t)],
    },
    "credit": {GameMode: _step("credit")},
    "entropy": {GameMode: _step("entropy")},
    "true_advantage": {
        GameMode: lambda mode, _: mode.view().figure.advantages[mode.run.playhead.row]
    },
    "injustice": {
        GameMode: lambda mode, _: (
            -np.sign(
                mode.view().figure.advantages[mode.run.playhead.row] * mode.view().figure.weight
            )
        )
    },
    "futures_error": {
        GameMode: _figure(lambda f: np.abs(f.futures.returns.mean(axis=1) - f.futures.q).max())
    },
    "rise": {GameMode: _figure(lambda pushes: pushes.rise)},
    "fall": {GameMode: _figure(lambda pushes: pushes.fall)},
    "cosine": {NetworkLabMode: lambda mode, name: mode.scores.estimators[name].cosine},
    "right_sign": {NetworkLabMode: lambda mode, name: mode.scores.estimators[name].right_sign},
    "best_gamma": {
        NetworkLabMode: lambda mode, _: mode.scores.trade[mode.scores.trade[:, 1].argmax(), 0]
    },
    "variance": {
        NetworkLabMode: lambda mode, name: mode.scores.estimators[name].variance,
        LabMode: lambda mode, name: mode.study.tallies[name].variance,
    },
    "angle": {LabMode: _lab_angle},
    "theorem_error": {LabMode: lambda mode, _: mode.theorem_error()},
    "value": {LabMode: lambda mode, learner: mode.values[-1, int(learner or 0)]},
    "chance": {LabMode: lambda mode, learner: mode.chances[-1, int(learner or 0)]},
}


@dataclass(frozen=True)
class Claim:
    of: str  # a quantity, or one less another
    at_least: float | None = None
    at_most: float | None = None

    @property
    def terms(self) -> list[tuple[str, str]]:
        parts = (each.strip().partition(".") for each in re.split(r" [-−] ", self.of, maxsplit=1))
        return [(quantity.lower(), name) for quantity, _, name in parts]

    def check(self, mode: Mode) -> dict[str, Any]:
        """A quantity that does not exist at this moment has no value, so its claim is false."""
        try:
            first, *other = (float(_reader(type(mode), q)(mode, name)) for q, name in self.terms)
            value = first - sum(other)
        except (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError, UsageError):
            value = np.nan
        low = -np.inf if self.at_least is None else self.at_least
        high = np.inf if self.at_most is None else self.at_most
        known = value if np.isfinite(value) else None
        return {**vars(self), "value": known, "holds": bool(low <= value <= high)}


def _reader(kind: type, quantity: str) -> Callable[[Any, str], Any]:
    known = {
        q: read for q, ways in QUANTITIES.items() for k, read in ways.items() if issubclass(kind, k)
    }
    if quantity not in known:
        raise unknown("quantity for this kind of scene", quantity, known)
    return known[quantity]


def read_claim(table: dict[str, Any], kind: type) -> Claim:
    bounds = {k: between(-1e12, 1e12)(k, table[k]) for k in ("at_least", "at_most") if k in table}
    if "of" not in table or not bounds:
        raise UsageError('A claim is written { of = "mean_return", at_least = 7 }, or at_most.')
    claim = Claim(words("of", table["of"]), **bounds)
    for quantity, _ in claim.terms:
        _reader(kind, quantity)
    return claim
