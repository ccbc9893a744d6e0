"""Each way of turning rewards into credit that people write, rightly or wrongly."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.lab.audit.inputs import AuditedBatch

STEP_COUNTS = (*range(2, 21), 25, 30, 32, 40, 50, 64, 100, 128)  # of an n-step return


@dataclass(frozen=True)
class Guess:
    credit: str = "to-go"  # or whole, undiscounted, critic (GAE) or n-step
    fault: str = ""  # a key of FAULTS
    gamma: float = 1.0
    lam: float = 1.0
    steps: int = 0
    bootstraps_limits: bool = True

    @property
    def kind(self) -> str:
        return self.fault.partition(":")[0]

    def words(self) -> str:
        gamma = f"γ = {self.gamma:.4g}"
        if self.credit == "critic" and self.lam == 1:
            return f"reward-to-go at {gamma}, with V standing in where play was cut"
        return {
            "to-go": f"reward-to-go at {gamma}",
            "whole": f"the whole return at {gamma}",
            "undiscounted": "the whole return",
            "critic": f"GAE at {gamma}, λ = {self.lam:.4g}"
            if self.lam
            else f"the TD error at {gamma}",
            "n-step": f"the {self.steps}-step return at {gamma}",
        }[self.credit]


def scan(terms: np.ndarray, discounts: np.ndarray) -> np.ndarray:
    """`credit.discounted_sum`, by doubling. Hundreds of guesses must fit in a second."""
    sums, factors, reach = terms.copy(), discounts.copy(), 1
    while reach < len(sums):
        sums[:-reach] += factors[:-reach] * sums[reach:]
        factors[:-reach] = factors[:-reach] * factors[reach:]
        reach *= 2
    return sums


def _later(array: np.ndarray, by: int = 1) -> np.ndarray:
    return np.vstack([array[by:], np.zeros_like(array[:by])])


def _credit(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    goes_on, gamma = ~batch.ended, 1.0 if guess.credit == "undiscounted" else guess.gamma
    if guess.credit in ("critic", "n-step"):
        assert batch.values is not None
        finals = batch.final_values if guess.bootstraps_limits else 0
        next_values = np.where(goes_on, batch.values[1:], finals)
        surprises = batch.rewards + gamma * next_values - batch.values[:-1]
        surprises[-1] *= not batch.skips_last
        sums = scan(surprises, gamma * guess.lam * goes_on)
        if guess.credit == "critic":
            return sums
        same_episode = _later(batch.episode + 1, guess.steps) == batch.episode + 1
        return sums - np.where(same_episode, gamma**guess.steps * _later(sums, guess.steps), 0)
    to_go = scan(batch.rewards, gamma * goes_on)
    if guess.credit == "to-go":
        return to_go
    return np.take_along_axis(to_go, np.arange(len(to_go))[:, None] - batch.age, 0)


def _turned(array: np.ndarray, batch: AuditedBatch) -> np.ndarray:
    """Each episode back to front."""
    places = np.arange(len(array))[:, None] + batch.length - 1 - 2 * batch.age
    return np.take_along_axis(array, places, 0)


def _with_endings(guess: Guess, batch: AuditedBatch, ended: np.ndarray) -> np.ndarray:
    return _credit(guess, replace(batch, ended=ended, final_values=batch.final_values * ended))


def _forwards(guess: Guess, batch: AuditedBatch, goes_on: np.ndarray) -> np.ndarray:
    return scan(batch.rewards[::-1], guess.gamma * goes_on[::-1])[::-1]


def _unmasked(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    """GAE whose surprises are right, but whose sum runs on past an ending."""
    surprises = _credit(replace(guess, lam=0), batch)
    return scan(surprises, np.full(surprises.shape, guess.gamma * guess.lam))


FAULTS: dict[str, Callable[[Guess, AuditedBatch], np.ndarray]] = {
    "": _credit,
    "reversed": lambda guess, batch: _turned(_credit(guess, batch), batch),
    "reversed:batch": lambda guess, batch: _credit(guess, batch)[::-1],
    "past-rewards": lambda guess, batch: _forwards(guess, batch, batch.age > 0),
    "past-rewards:batch": lambda guess, batch: _forwards(guess, batch, batch.age >= 0),
    "off-by-one": lambda guess, batch: _later(_credit(guess, batch)) * ~batch.ended,
    "off-by-one:rolled": lambda guess, batch: _later(_credit(guess, batch)),
    "off-by-one:late": lambda g, b: _with_endings(
        g, b, np.vstack([b.ended[:1] & False, b.ended[:-1]])
    ),
    "off-by-one:late-start": lambda guess, batch: _with_endings(guess, batch, batch.age == 0),
    "off-by-one:early": lambda guess, batch: _with_endings(guess, batch, _later(batch.ended)),
    "crosses-episodes": lambda guess, batch: _with_endings(guess, batch, batch.ended & False),
    "crosses-episodes:sum": _unmasked,
}


def credit_of(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return FAULTS[guess.fault](guess, batch)


def sound_guesses(batch: AuditedBatch) -> list[Guess]:
    """The commonest first. γ, and a λ of NaN, are yet to be filled in."""
    guesses = [Guess(), Guess("undiscounted"), Guess("whole")]
    if batch.values is None:
        return guesses
    for limits in (True, False) if batch.final_values.any() else (True,):
        guesses += [Guess("critic", lam=lam, bootstraps_limits=limits) for lam in (1, math.nan, 0)]
    return guesses


def n_step_guesses(batch: AuditedBatch) -> list[Guess]:
    counts = (n for n in STEP_COUNTS if n < len(batch.rewards) and batch.values is not None)
    return [Guess("n-step", steps=n) for n in counts]


def faulty(guess: Guess) -> list[Guess]:
    """Each mistake that can be made in writing this estimator."""
    others = {"to-go": "crosses-episodes:sum", "critic": "past-rewards"}
    if guess.credit not in others:
        return []
    return [replace(guess, fault=f) for f in FAULTS if f and not f.startswith(others[guess.credit])]
