"""The arithmetic behind one step's weight. The terminal, the window and the page all show this."""

from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.steps import leash_prices
from pgarcade.data.settings.formula import (
    baseline_symbol,
    credit_symbol,
    has_leash_term,
    weight_symbols,
)
from pgarcade.inspector.reading import Reading
from pgarcade.render.figures import Term
from pgarcade.text import number, score

BY_HAND = "No estimator weighed this move: it was played by hand."
MONTE_CARLO_NAMES = {"episode": "whole return", "to-go": "reward-to-go"}
ROUNDING = 1e-9  # two sums that are this close are the same sum


@dataclass(frozen=True)
class Share:
    """One reward's part in a step's credit."""

    step: int
    reward: float
    factor: float

    @property
    def amount(self) -> float:
        return self.reward * self.factor


@dataclass(frozen=True)
class _CountedRewards:
    """The paid rewards that enter a step's credit."""

    first_step: int
    rewards: np.ndarray
    cut_after: int | None = None  # the rollout's last step, if the episode goes on past it


def _counted_rewards(reading: Reading, step: int) -> _CountedRewards:
    episode = reading.episode
    spec = reading.spec_at(step)
    if spec.advantage or not reading.is_weighed(step):
        return _CountedRewards(step, np.zeros(0))
    if spec.credit == "episode":
        return _CountedRewards(episode.first, reading.steps.paid_reward)
    if spec.credit == "to-go":
        return _CountedRewards(step, reading.steps.paid_reward[reading.row_of(step) :])

    # With a critic, credit stops where its rollout does.
    segment, row = episode.locate(step)
    rewards = segment.experience.rewards[row:, 0]
    rollout_end = step + len(rewards) - 1
    cut_after = None
    if rollout_end < episode.last or not episode.end:
        cut_after = rollout_end
    if spec.credit == "gae":  # average-reward credit runs on into the next episode
        rewards = rewards[: episode.last + 1 - step]
    return _CountedRewards(step, rewards, cut_after)


def _are_the_same(value: float, reference: float) -> bool:
    return abs(value - reference) <= ROUNDING * (1 + abs(reference))


class Working:
    """credit = Σ factor × reward + the critic's part, and w = (credit − baseline − μ)/σ."""

    def __init__(self, reading: Reading, step: int) -> None:
        self.reading = reading
        self.step = step
        self.spec = reading.spec_at(step)
        self.is_weighed = reading.is_weighed(step)
        self._row = reading.row_of(step)
        self.credit = float(reading.steps.credit[self._row])

        self._is_monte_carlo = self.spec.credit in MONTE_CARLO_NAMES
        self.decay = self.spec.gamma  # of a reward's factor, for each step that it is later
        if not self._is_monte_carlo:
            self.decay *= self.spec.lam
        self._counted = _counted_rewards(reading, step)
        rewards = self._counted.rewards
        self._amounts = rewards * self.decay ** np.arange(len(rewards))
        self._paying_delays = np.flatnonzero(rewards)
        self._from_rewards = float(self._amounts.sum())
        self.from_critic = self._critics_part()

    def _critics_part(self) -> float:
        """Whatever of the credit the rewards do not account for."""
        if not self.is_weighed or self.spec.advantage:
            return 0.0
        if _are_the_same(self._from_rewards, self.credit):
            return 0.0
        return self.credit - self._from_rewards

    def _written(self, column: np.ndarray) -> str:
        """This step's number in a column."""
        return number(float(column[self._row]), 3)

    # Where the credit comes from.

    def shares(self, most: int | None = None) -> list[Share]:
        """The largest, in the order that they were paid."""
        sizes = np.abs(self._amounts[self._paying_delays])
        largest = np.argsort(-sizes, kind="stable")[:most]
        delays = sorted(self._paying_delays[largest].tolist())
        return [
            Share(
                step=self._counted.first_step + delay,
                reward=float(self._counted.rewards[delay]),
                factor=self.decay**delay,
            )
            for delay in delays
        ]

    def sum(self, most: int) -> str:
        """The credit as a sum, which names at most this many rewards."""
        if not self.is_weighed:
            return ""
        scale = self.reading.steps.reward_scale[self._row]
        units = ""
        if scale != 1:
            units = f" (rewards ÷ {scale:.4g})"
        if self.spec.advantage:
            return self._against_reward_to_go() + units
        return f"credit {number(self.credit, 3)}{units}: {', '.join(self._addends(most))}"

    def sums(self, most: int) -> tuple[str, ...]:
        """From the longest form to the shortest, for a screen to take the first that fits."""
        return tuple(self.sum(named) for named in range(most, 0, -1))

    def _addends(self, most: int) -> list[str]:
        named = self.shares(most)
        addends = [_written_share(share) for share in named]
        unnamed = len(self._paying_delays) - len(named)
        if unnamed:
            amount = self._from_rewards - sum(share.amount for share in named)
            addends.append(f"{number(amount, 3)} from {unnamed} more")
        if self.from_critic:
            source = "V and ρ" if self.spec.credit == "differential" else "critic"
            addends.append(f"{number(self.from_critic, 3)} {source}")
        if not named and self._counted.cut_after is not None:
            addends.append(f"no reward before the rollout ends at {self._counted.cut_after}")
        if not addends:
            return ["no reward follows"]
        return addends

    def _against_reward_to_go(self) -> str:
        """A student's function has no sum to show, so it is checked instead."""
        reading = self.reading
        row = reading.first_difference
        if row is None:
            return "Your function equals reward-to-go at every step."
        step = reading.episode.first + row
        yours = number(reading.steps.credit[row], 3)
        to_go = number(reading.reward_to_go[row], 3)
        return f"≠ first differs from reward-to-go at step {step}: {yours}, not {to_go}"

    # How the credit becomes a weight.

    @property
    def is_reward_to_go(self) -> bool:
        """The credit is the very number that the table has under that name."""
        return _are_the_same(self.credit, float(self.reading.reward_to_go[self._row]))

    @property
    def _weight_name(self) -> str:
        return "what-if weight" if self.reading.supposed else "weight"

    def _credit_term(self) -> Term:
        symbol = credit_symbol(self.spec)
        if self.spec.advantage:
            name = "your function"
        elif not self._is_monte_carlo:
            name = "what followed"
        elif self.from_critic:  # a time limit cut the episode short
            symbol += " + γⁿV"
            name = "rewards and critic"
        elif self.spec.credit == "to-go" and not self.is_reward_to_go:
            name = "paid from here on"
        else:
            name = MONTE_CARLO_NAMES[self.spec.credit]
        return Term(symbol, number(self.credit, 3), name, role="text")

    def _subtracted_terms(self) -> list[Term]:
        """The baseline and the batch's mean, where they are used."""
        steps = self.reading.steps
        terms = []
        symbol = baseline_symbol(self.spec)
        if symbol:
            name = "expected" if symbol == "V" else "baseline"
            terms.append(Term(symbol, self._written(steps.baseline), name, role="muted"))
        if self.spec.normalize and not self.spec.estimator.in_groups:
            terms.append(Term("μ", self._written(steps.shift), "batch mean", role="muted"))
        return terms

    def terms(self) -> list[Term]:
        """The formula's parts, each with this step's number."""
        steps = self.reading.steps
        terms = [self._credit_term()]
        for subtracted in self._subtracted_terms():
            terms += [Term("−"), subtracted]
        if self.spec.normalize:
            spread = Term("σ", self._written(steps.scale), "spread", role="muted")
            terms = [Term("("), *terms, Term(") /"), spread]
        if has_leash_term(self.spec):
            leash = Term("leash", self._written(steps.leash), "pull back", role="muted")
            terms += [Term("+"), leash]
        weight = Term("w", self._written(steps.weight), self._weight_name, role="accent")
        return [*terms, Term("="), weight]

    def formula(self) -> str:
        """w = symbols = numbers = result, on one line."""
        if not self.is_weighed:
            return BY_HAND
        steps = self.reading.steps
        credit = self._credit_term()
        numbers = credit.number
        for subtracted in self._subtracted_terms():
            numbers += f" − {_as_operand(subtracted.number)}"
        if self.spec.normalize:
            numbers = f"({numbers})/{_as_operand(self._written(steps.scale))}"
        if has_leash_term(self.spec):
            numbers += f" + {_as_operand(self._written(steps.leash))}"

        sides = ["w"]
        symbols = weight_symbols(self.spec, credit.symbol)
        for side in (symbols, numbers, self._written(steps.weight)):
            if side not in sides:  # with no baseline, the numbers are already the result
                sides.append(side)
        return " = ".join(sides)

    def facts(self) -> list[tuple[str, str]]:
        """The step's own numbers, by name."""
        reading = self.reading
        steps = reading.steps
        to_go = self._written(reading.reward_to_go)
        if not reading.episode.end:
            to_go = f"~{to_go}"
        facts = [
            (reading.pi.log_measure, self._written(steps.log_prob)),
            ("reward", score(float(steps.reward[self._row]))),
            ("reward-to-go", to_go),
        ]
        if self.spec.kl:
            facts.append(self._leash_fact())
        scale = steps.reward_scale[self._row]
        if scale != 1:
            facts.append(("rewards are ÷", f"{scale:.4g}"))
        if self.is_weighed and not self.is_reward_to_go:
            facts.append(("credit", self._written(steps.credit)))
        if baseline_symbol(self.spec):
            facts.append(("baseline", self._written(steps.baseline)))
        facts.append((self._weight_name, self._written(steps.weight)))
        return facts

    def _leash_fact(self) -> tuple[str, str]:
        """The leash is either a price in the reward, or a pull on the weight."""
        prices = leash_prices(self.reading.steps, self.spec)
        if prices[self._row] or not has_leash_term(self.spec):
            return "price of the leash", self._written(prices)
        return "pull of the leash", self._written(self.reading.steps.leash)


def _written_share(share: Share) -> str:
    if share.factor == 1:
        return f"{score(share.reward)} at {share.step}"
    return f"{score(share.reward)}×{number(share.factor, 3, sign=False)} at {share.step}"


def _as_operand(written: str) -> str:
    """A signed number as it stands after an operator: (−0.5), or 0.5."""
    if written.startswith("−"):
        return f"({written})"
    return written.removeprefix("+")
