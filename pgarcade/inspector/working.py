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


@dataclass(frozen=True)
class Share:
    """One reward's part in a step's credit."""

    step: int
    reward: float
    factor: float

    @property
    def amount(self) -> float:
        return self.reward * self.factor


class Working:
    """credit = Σ factor × reward + the critic's part, and w = (credit − baseline − μ)/σ."""

    def __init__(self, reading: Reading, step: int) -> None:
        self.reading, self.step, self.spec = reading, step, reading.spec_at(step)
        self._row = step - reading.episode.first
        self.credit = self._value("credit")
        self.is_weighed = not np.isnan(self._value("weight"))
        self._whole_episodes = self.spec.credit in MONTE_CARLO_NAMES
        self.decay = self.spec.gamma if self._whole_episodes else self.spec.gamma * self.spec.lam
        self._cut_after: int | None = None  # the rollout's last step, if the episode goes on

        self._start, self._rewards = self._counted_rewards()
        self._amounts = self._rewards * self.decay ** np.arange(len(self._rewards))
        self._paying = np.flatnonzero(self._rewards)
        self._from_rewards = float(self._amounts.sum())
        rest = self.credit - self._from_rewards
        is_known = self.is_weighed and not self.spec.advantage
        self.from_critic = rest if is_known and abs(rest) > 1e-9 * (1 + abs(self.credit)) else 0.0

    def _value(self, column: str) -> float:
        return float(getattr(self.reading.steps, column)[self._row])

    def _counted_rewards(self) -> tuple[int, np.ndarray]:
        """The first step whose reward counts, and the paid rewards from there on."""
        episode, spec = self.reading.episode, self.spec
        if spec.advantage or not self.is_weighed:
            return self.step, np.zeros(0)
        if spec.credit == "episode":
            return episode.first, self.reading.steps.paid_reward
        if spec.credit == "to-go":
            return self.step, self.reading.steps.paid_reward[self._row :]
        segment, at = episode.locate(self.step)
        rewards = segment.experience.rewards[at:, 0]  # credit stops where its rollout does
        last = self.step + len(rewards) - 1
        if last < episode.last or not episode.end:
            self._cut_after = last
        if spec.credit == "gae":
            rewards = rewards[: episode.last + 1 - self.step]
        return self.step, rewards

    def shares(self, most: int | None = None) -> list[Share]:
        """The largest, in the order that they were paid."""
        largest = np.argsort(-np.abs(self._amounts[self._paying]), kind="stable")[:most]
        delays = sorted(self._paying[largest].tolist())
        return [Share(self._start + k, float(self._rewards[k]), self.decay**k) for k in delays]

    def sum(self, most: int) -> str:
        """The credit as a sum, which names at most this many rewards."""
        if not self.is_weighed:
            return ""
        scale = self._value("reward_scale")
        units = "" if scale == 1 else f" (rewards ÷ {scale:.4g})"
        if self.spec.advantage:
            return self._against_reward_to_go() + units
        named = self.shares(most)
        terms = []
        for share in named:
            factor = "" if share.factor == 1 else f"×{number(share.factor, 3, sign=False)}"
            terms.append(f"{score(share.reward)}{factor} at {share.step}")
        if others := len(self._paying) - len(named):
            amount = self._from_rewards - sum(share.amount for share in named)
            terms.append(f"{number(amount, 3)} from {others} more")
        if self.from_critic:
            source = "V and ρ" if self.spec.credit == "differential" else "critic"
            terms.append(f"{number(self.from_critic, 3)} {source}")
        if not named and self._cut_after is not None:
            terms.append(f"no reward before the rollout ends at {self._cut_after}")
        return f"credit {number(self.credit, 3)}{units}: {', '.join(terms) or 'no reward follows'}"

    def sums(self, most: int) -> tuple[str, ...]:
        """From the longest form to the shortest, for a screen to take the first that fits."""
        return tuple(self.sum(terms) for terms in range(most, 0, -1))

    def _against_reward_to_go(self) -> str:
        reading, row = self.reading, self.reading.first_difference
        if row is None:
            return "Your function equals reward-to-go at every step."
        yours, to_go = number(reading.steps.credit[row], 3), number(reading.reward_to_go[row], 3)
        step = reading.episode.first + row
        return f"≠ first differs from reward-to-go at step {step}: {yours}, not {to_go}"

    @property
    def is_reward_to_go(self) -> bool:
        """The credit is the very number that the table has under that name."""
        to_go = float(self.reading.reward_to_go[self._row])
        return abs(self.credit - to_go) <= 1e-9 * (1 + abs(to_go))

    def _credit_term(self) -> tuple[str, str]:
        """Its symbol and its name."""
        spec, symbol = self.spec, credit_symbol(self.spec)
        if spec.advantage:
            return symbol, "your function"
        if not self._whole_episodes:
            return symbol, "what followed"
        if self.from_critic:  # a time limit cut the episode short
            return f"{symbol} + γⁿV", "rewards and critic"
        if spec.credit == "to-go" and not self.is_reward_to_go:
            return symbol, "paid from here on"
        return symbol, MONTE_CARLO_NAMES[spec.credit]

    def terms(self) -> list[Term]:
        """The formula's parts, each with this step's number."""

        def term(symbol: str, column: str, name: str, role: str = "muted") -> Term:
            return Term(symbol, number(self._value(column), 3), name, role)

        symbol, name = self._credit_term()
        parts = [term(symbol, "credit", name, "text")]
        if symbol := baseline_symbol(self.spec):
            name = "expected" if symbol == "V" else "baseline"
            parts += [Term("−"), term(symbol, "baseline", name)]
        if self.spec.normalize:
            if not self.spec.estimator.in_groups:
                parts += [Term("−"), term("μ", "shift", "batch mean")]
            parts = [Term("("), *parts, Term(") /"), term("σ", "scale", "spread")]
        if has_leash_term(self.spec):
            parts += [Term("+"), term("leash", "leash", "pull back")]
        name = "what-if weight" if self.reading.supposed else "weight"
        return [*parts, Term("="), term("w", "weight", name, "accent")]

    def formula(self) -> str:
        """w = symbols = numbers = result, on one line."""
        if not self.is_weighed:
            return BY_HAND
        first, *others, result = (each.number for each in self.terms() if each.number)
        others = [f"({each})" if each[0] == "−" else each.lstrip("+") for each in others]
        leash = f" + {others.pop()}" if has_leash_term(self.spec) else ""
        if self.spec.normalize:
            numbers = f"({' − '.join([first, *others[:-1]])})/{others[-1]}{leash}"
        else:
            numbers = " − ".join([first, *others]) + leash
        symbols = weight_symbols(self.spec, self._credit_term()[0])
        return " = ".join(dict.fromkeys(["w", symbols, numbers, result]))

    def facts(self) -> list[tuple[str, str]]:
        """The step's own numbers, by name."""
        reading, scale = self.reading, self._value("reward_scale")
        to_go = number(reading.reward_to_go[self._row], 3)
        facts = [
            (reading.pi.log_measure, number(self._value("log_prob"), 3)),
            ("reward", score(self._value("reward"))),
            ("reward-to-go", to_go if reading.episode.end else f"~{to_go}"),
        ]
        if self.spec.kl:
            price = leash_prices(reading.steps, self.spec)[self._row]
            if price or not has_leash_term(self.spec):
                facts.append(("price of the leash", number(price, 3)))
            else:
                facts.append(("pull of the leash", number(self._value("leash"), 3)))
        if scale != 1:
            facts.append(("rewards are ÷", f"{scale:.4g}"))
        if self.is_weighed and not self.is_reward_to_go:
            facts.append(("credit", number(self.credit, 3)))
        if baseline_symbol(self.spec):
            facts.append(("baseline", number(self._value("baseline"), 3)))
        name = "what-if weight" if reading.supposed else "weight"
        return [*facts, (name, number(self._value("weight"), 3))]
