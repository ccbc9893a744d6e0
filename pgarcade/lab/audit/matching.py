"""Holding the weights against each guess, up to a scale, a shift and any multiple of V.

So a sum, a mean, normalising and such baselines all match. A wrong sign is a negative scale.
"""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pgarcade.lab.audit.credits import Guess, credit_of
from pgarcade.lab.audit.inputs import AuditedBatch

MATCHES = 1e-3  # the share of the weights that a match may leave unexplained
ROUNDING = 2e-6  # of single precision
SAMPLE = 2000
GAMMAS, LAMBDAS = (0.5, 0.9, 0.95, 0.99, 1.0), (0.5, 0.9, 0.95)
# What else a script may do to each step's credit, and what to call it. All but the last are sound.
FORMS = {
    "": "",
    "discount": "times γᵗ",
    "length": "averaged over each episode's length",
    "each-step": "less a baseline for each step",
    "others": "less the other episodes' mean at each step",
    "each-episode": "normalised within each episode",
    "centred": "less each episode's mean",
    "entropy": "with an entropy term",
    "probability": "",
}


@dataclass(frozen=True)
class Match:
    guess: Guess
    form: str
    error: float  # what is left unexplained
    scale: float
    critic: float  # how many times V is taken off the credit
    shift: float
    fitted: np.ndarray  # for each of the audited steps, before any ratio
    left: np.ndarray

    @property
    def kinds(self) -> tuple[str, ...]:
        signs = {"sign": self.scale < 0, self.guess.kind: bool(self.guess.kind)}
        signs["probability"] = self.form == "probability"
        return tuple(kind for kind, shows in signs.items() if shows)


class Matcher:
    def __init__(
        self,
        batch: AuditedBatch,
        places: np.ndarray,
        weights: np.ndarray,
        log_probs: np.ndarray | None,
        used: np.ndarray,
    ) -> None:
        """`places` are the audited steps' in the flattened batch. Only the `used` are fitted."""
        self.batch, self.weights, self._places, self._used = batch, weights, places, used
        self._log_probs, self._age = log_probs, self.at(batch.age)
        # Beside a scale and a shift, a multiple of V would fit any three steps.
        values = batch.values if np.count_nonzero(used) > 3 else None
        self.values = 0 * weights if values is None else self.at(values[:-1])
        self._noise, self.forms = ROUNDING * np.linalg.norm(weights[used]), ["", "discount"]
        if batch.episode.max():
            self.forms += ["length", "each-step", "others", "each-episode", "centred"]
        if log_probs is not None:
            self.forms += ["entropy", "probability"]

    def at(self, array: np.ndarray) -> np.ndarray:
        return array.ravel()[self._places]

    def shaped(self, credit: np.ndarray, form: str, gamma: float) -> tuple[np.ndarray, np.ndarray]:
        """The credit of the audited steps, and the factor that this form gives each."""
        batch, factor = self.batch, np.ones(len(self._places))
        if form in ("each-episode", "centred"):
            credit = credit - _means(credit, batch.episode)
        if form == "each-episode":
            variance = _means(credit**2, batch.episode)
            credit = credit / (np.sqrt(variance) + 1e-12)
        elif form == "others":
            counts = np.bincount(batch.age.ravel())[batch.age]
            others = _means(credit, batch.age) * counts - credit
            credit = credit - others / np.maximum(counts - 1, 1)
        elif form == "discount":
            factor = gamma**self._age
        elif form == "length":
            factor = 1 / self.at(batch.length)
        elif form == "probability" and self._log_probs is not None:
            factor = np.exp(self._log_probs)
        return self.at(credit), factor

    def match(self, guess: Guess, form: str, credit: np.ndarray | None = None) -> Match:
        whole = credit_of(guess, self.batch) if credit is None else credit
        own, factor = self.shaped(whole, form, guess.gamma)
        columns = [own * factor, self.values * factor, np.ones_like(own), factor]
        if form == "entropy" and self._log_probs is not None:
            columns[3] = np.exp(self._log_probs) * (1 + self._log_probs)
        elif form == "each-episode":  # torch's spread divides by n − 1, and NumPy's by n
            columns[3] = own * np.sqrt(1 - 1 / self.at(self.batch.length)) - own
        every = np.array([*columns, self.weights])
        spare = np.count_nonzero(self._used)
        table = every if spare == len(own) else every.compress(self._used, axis=1)
        if form == "each-step":
            ages = self._age[self._used]
            table = table - [_means(row, ages) for row in table]
            spare -= np.count_nonzero(np.bincount(ages))
        products = np.array([table @ row for row in table])
        sizes = np.sqrt(np.where(products.diagonal() > 1e-24, products.diagonal(), np.inf))[:-1]
        gram, reach = products[:-1, :-1] / np.outer(sizes, sizes), products[-1, :-1] / sizes
        fit, _, rank, _ = np.linalg.lstsq(gram, reach, rcond=1e-12)
        scale, critic, shift, last = fit = fit / sizes
        left = table[-1] - fit @ table[:-1]
        # What the credit has to explain is what the baselines alone leave.
        baselines = np.linalg.lstsq(gram[1:, 1:], reach[1:], rcond=1e-12)[0] / sizes[1:]
        rest, noise = np.linalg.norm(table[-1] - baselines @ table[1:-1]), self._noise
        error = float(np.linalg.norm(left) / (rest + 1e-300))
        is_whole = form in ("discount", "entropy") and not guess.fault and not np.ptp(own)
        if form == "discount" and abs(shift) > noise:  # c − γᵗ is even rewards' returns in reverse
            is_whole &= (scale * own[0] + last) * own[0] > 0
        if is_whole and np.linalg.norm(left) < noise and spare - rank >= 3:
            return Match(guess, form, ROUNDING, 1, 0, 0, self.weights, left)  # of one episode
        if rest < 10 * noise or spare - rank < (3 if form else 1):
            error = math.inf  # anything would match
        elif np.linalg.norm(left) < noise:
            error = min(error, ROUNDING)
        taken_off = -critic / (scale or 1)
        return Match(guess, form, error, scale, taken_off, shift, fit @ every[:-1], left)

    def explains_nothing(self, credit: np.ndarray) -> bool:
        """These numbers are only a shift and a multiple of V."""
        given, basis = credit[self._used], np.c_[self.values, np.ones(len(credit))][self._used]
        left = given - basis @ np.linalg.lstsq(basis, given, rcond=None)[0]
        return bool(np.linalg.norm(left) <= 10 * ROUNDING * np.linalg.norm(given))

    def search(
        self, guesses: Iterable[Guess], gamma: float | None, lam: float | None
    ) -> list[Match]:
        """Every guess in every form. Where γ or λ is not given, the nearest few are refined."""
        found, rough = [], self._thinned()
        open_lambdas = LAMBDAS if lam is None else [lam]
        for guess in guesses:
            lambdas = open_lambdas if math.isnan(guess.lam) else [guess.lam]
            for rate, blend in itertools.product(GAMMAS if gamma is None else [gamma], lambdas):
                credit = credit_of(one := replace(guess, gamma=rate, lam=blend), self.batch)
                is_plain = gamma is None and (guess.fault or guess.steps)
                forms = [f for f in self.forms if not is_plain or f in ("", "probability")]
                free = ["gamma"] if gamma is None else []
                free += ["lam"] if lam is None and math.isnan(guess.lam) else []
                found += [(rough.match(one, form, credit), free) for form in forms]
        nearest = sorted((each for each in found if each[1]), key=lambda each: each[0].error)
        starts = {
            (m.guess.credit, m.guess.fault, m.guess.steps, m.form, *free): (m, free)
            for m, free in nearest[:24][::-1]
        }
        is_found = any(match.error <= ROUNDING * 10 for match, _ in found)
        best = [] if is_found else sorted(starts.values(), key=lambda each: each[0].error)[:6]
        every = [match for match, _ in found] + [rough._refined(*each) for each in best]
        limit = max(10 * MATCHES, min((each.error for each in every), default=0))
        near = (m for m in every if m.error <= limit or not (m.form or m.kinds or m.guess.steps))
        return every if rough is self else [self.match(each.guess, each.form) for each in near]

    def _thinned(self) -> "Matcher":
        """A sample of a long batch's steps, on which most guesses can be ruled out quickly."""
        if np.count_nonzero(self._used) <= SAMPLE:
            return self
        kept = np.random.default_rng(0).choice(np.flatnonzero(self._used), SAMPLE, replace=False)
        chances = None if self._log_probs is None else self._log_probs[kept]
        return Matcher(self.batch, self._places[kept], self.weights[kept], chances, kept >= 0)

    def _refined(self, match: Match, free: list[str]) -> Match:
        """Gauss–Newton steps on γ or λ, and then the nearest round values if they match too."""

        def moved(to: np.ndarray) -> Match:
            named: Any = dict(zip(free, to.clip(0, 1).tolist(), strict=True))
            return self.match(replace(match.guess, **named), match.form)

        if len(match.left) < 6 + len(free):
            return match
        for _ in range(10):
            here = np.array([getattr(match.guess, name) for name in free])
            nudged = (moved(here - 1e-6 * way) for way in np.eye(len(free)))
            slopes = [(match.left - each.left) / 1e-6 for each in nudged]
            step = np.linalg.lstsq(np.transpose(slopes), -match.left, rcond=None)[0]
            tries = (moved(here + share * step) for share in (1, 0.3))
            better = next((each for each in tries if each.error < 0.95 * match.error), None)
            if better is None:
                break
            match = better
        rounded = moved(np.round([getattr(match.guess, name) for name in free], 3))
        return rounded if rounded.error < max(3 * match.error, ROUNDING * 10) else match


def _means(array: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each entry's group's mean."""
    flat = groups.ravel()
    return (np.bincount(flat, array.ravel()) / np.maximum(np.bincount(flat), 1))[groups]
