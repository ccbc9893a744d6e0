"""Each way of turning rewards into credit that people write, rightly or wrongly."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.lab.audit import blocks
from pgarcade.lab.audit.inputs import AuditedBatch

STEP_COUNTS = (*range(2, 21), 25, 30, 32, 40, 50, 64, 100, 128)  # of an n-step return


@dataclass(frozen=True)
class Guess:
    """An estimator that a script may have used, and a mistake that it may have made."""

    credit: str = "to-go"  # or whole, undiscounted, critic (GAE) or n-step
    fault: str = ""  # a key of FAULTS
    gamma: float = 1.0
    lam: float = 1.0  # NaN if it is yet to be filled in
    steps: int = 0  # the n of an n-step return
    bootstraps_limits: bool = True

    @property
    def kind(self) -> str:
        """The fault's name in a report, which leaves out its variant."""
        return self.fault.partition(":")[0]

    @property
    def uses_critic(self) -> bool:
        return self.credit in ("critic", "n-step")

    def words(self) -> str:
        gamma = f"γ = {self.gamma:.4g}"
        if self.credit == "to-go":
            return f"reward-to-go at {gamma}"
        if self.credit == "whole":
            return f"the whole return at {gamma}"
        if self.credit == "undiscounted":
            return "the whole return"
        if self.credit == "n-step":
            return f"the {self.steps}-step return at {gamma}"
        if self.lam == 1:
            return f"reward-to-go at {gamma}, with V standing in where play was cut"
        if self.lam == 0:
            return f"the TD error at {gamma}"
        return f"GAE at {gamma}, λ = {self.lam:.4g}"


def _later(array: np.ndarray, by: int = 1) -> np.ndarray:
    """Give each step the entry of a later step, or 0 past the batch's end."""
    return np.vstack([array[by:], np.zeros_like(array[:by])])


def _sound(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    """The credit with no mistake in it."""
    if guess.credit == "to-go":
        return _reward_to_go(batch, guess.gamma)
    if guess.credit == "whole":
        return _whole_return(batch, guess.gamma)
    if guess.credit == "undiscounted":
        return _whole_return(batch, gamma=1.0)
    if guess.credit == "n-step":
        return _n_step_advantage(guess, batch)
    return _advantage(guess, batch)


def _reward_to_go(batch: AuditedBatch, gamma: float) -> np.ndarray:
    return blocks.discounted_sum(batch.rewards, gamma * ~batch.ended)


def _whole_return(batch: AuditedBatch, gamma: float) -> np.ndarray:
    first_step = np.arange(batch.steps)[:, None] - batch.age
    return np.take_along_axis(_reward_to_go(batch, gamma), first_step, axis=0)


def _advantage(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    assert batch.values is not None
    # A last step that only lends its V has no advantage, and adds nothing to the earlier ones.
    steps = batch.steps
    if batch.skips_last:
        steps -= 1
    bootstrap = np.zeros_like(batch.rewards)
    if guess.bootstraps_limits:
        bootstrap = batch.final_values
    advantage = np.zeros_like(batch.rewards)
    advantage[:steps] = blocks.gae(
        batch.rewards[:steps],
        batch.values[: steps + 1],
        gamma=guess.gamma,
        lam=guess.lam,
        ended=batch.ended[:steps],
        bootstrap=bootstrap[:steps],
    )
    return advantage


def _n_step_advantage(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    """Sum all the TD errors from a step on, and take off those that come after the first n."""
    sums = _advantage(guess, batch)
    episode = batch.episode + 1  # so that 0 means "past the batch's end"
    same_episode = _later(episode, guess.steps) == episode
    tail = guess.gamma**guess.steps * _later(sums, guess.steps)
    return sums - np.where(same_episode, tail, 0)


def _with_endings(guess: Guess, batch: AuditedBatch, ended: np.ndarray) -> np.ndarray:
    misread = replace(batch, ended=ended, final_values=batch.final_values * ended)
    return _sound(guess, misread)


def _summed_forwards(guess: Guess, batch: AuditedBatch, goes_on: np.ndarray) -> np.ndarray:
    return blocks.discounted_sum(batch.rewards[::-1], guess.gamma * goes_on[::-1])[::-1]


def _each_episode_reversed(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    mirrored_step = np.arange(batch.steps)[:, None] + batch.length - 1 - 2 * batch.age
    return np.take_along_axis(_sound(guess, batch), mirrored_step, axis=0)


def _whole_batch_reversed(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _sound(guess, batch)[::-1]


def _past_rewards_of_episode(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _summed_forwards(guess, batch, goes_on=batch.age > 0)


def _past_rewards_of_batch(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _summed_forwards(guess, batch, goes_on=np.ones_like(batch.ended))


def _next_steps_credit(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _later(_sound(guess, batch)) * ~batch.ended


def _next_rows_credit(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _later(_sound(guess, batch))


def _endings_a_step_late(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    late = np.vstack([np.zeros_like(batch.ended[:1]), batch.ended[:-1]])
    return _with_endings(guess, batch, late)


def _starts_taken_for_endings(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _with_endings(guess, batch, batch.age == 0)


def _endings_a_step_early(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _with_endings(guess, batch, _later(batch.ended))


def _endings_ignored(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    return _with_endings(guess, batch, np.zeros_like(batch.ended))


def _td_errors_summed_past_endings(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    td_errors = _advantage(replace(guess, lam=0), batch)
    return blocks.discounted_sum(td_errors, np.full(td_errors.shape, guess.gamma * guess.lam))


# A key is the kind of fault and then, after a colon, its variant.
FAULTS: dict[str, Callable[[Guess, AuditedBatch], np.ndarray]] = {
    "reversed": _each_episode_reversed,
    "reversed:batch": _whole_batch_reversed,
    "past-rewards": _past_rewards_of_episode,
    "past-rewards:batch": _past_rewards_of_batch,
    "off-by-one": _next_steps_credit,
    "off-by-one:rolled": _next_rows_credit,
    "off-by-one:late": _endings_a_step_late,
    "off-by-one:late-start": _starts_taken_for_endings,
    "off-by-one:early": _endings_a_step_early,
    "crosses-episodes": _endings_ignored,
    "crosses-episodes:sum": _td_errors_summed_past_endings,
}


def credit_of(guess: Guess, batch: AuditedBatch) -> np.ndarray:
    """The credit that this guess gives each step, as [step, copy]."""
    if guess.fault:
        return FAULTS[guess.fault](guess, batch)
    return _sound(guess, batch)


def sound_guesses(batch: AuditedBatch) -> list[Guess]:
    """The commonest come first. The search fills in γ, and any λ that is NaN."""
    guesses = [Guess("to-go"), Guess("undiscounted"), Guess("whole")]
    if batch.values is None:
        return guesses
    with_critic = [Guess("critic", lam=lam) for lam in (1, math.nan, 0)]
    guesses += with_critic
    if batch.final_values.any():
        guesses += [replace(guess, bootstraps_limits=False) for guess in with_critic]
    return guesses


def n_step_guesses(batch: AuditedBatch) -> list[Guess]:
    if batch.values is None:
        return []
    return [Guess("n-step", steps=count) for count in STEP_COUNTS if count < batch.steps]


def faulty(guess: Guess) -> list[Guess]:
    """Each mistake that can be made in writing this estimator."""
    if guess.credit == "to-go":
        faults = [fault for fault in FAULTS if fault != "crosses-episodes:sum"]
    elif guess.credit == "critic":
        faults = [fault for fault in FAULTS if not fault.startswith("past-rewards")]
    else:
        faults = []
    return [replace(guess, fault=fault) for fault in faults]
