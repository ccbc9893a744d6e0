"""Every estimator's sampled gradients on one MDP, beside the exact gradient."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pgarcade.credit import Estimator
from pgarcade.lab import sample
from pgarcade.lab.exact import Solver, softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.natural import compatible_critic, natural_gradient
from pgarcade.lab.tally import Tally, drawing_axes
from pgarcade.text import label

EPISODES = 10_000
LAMBDA = 0.9
SHORT_GAMMA = 0.9  # what `discounted` uses where the objective itself has no discount
OLD_POLICY_SHIFT = 0.5  # the older policy's first logit is this much higher
CLIP = 0.2
ROUND_CELLS = 2_000_000  # the numbers held at once
HEADINGS = ("estimator", "bias", "std error", "angle", "length", "variance", "")
LEGEND = (
    "Angle and length compare the mean with the true gradient. "
    "± is what chance may add, and ? means that the mean is still lost in noise."
)
BACKWARDS = (
    "ppo can point backwards: this policy is already past the clip from the one that played, "
    "so pushes onward count as 0 while pushes back still count."
)


@dataclass(frozen=True)
class EstimatorTrial:
    estimator: Estimator
    note: str
    outer_discount: bool = False  # it multiplies step t's weight by γᵗ
    reuses: bool = False  # it learns from episodes that an older policy played
    clip: float = 0.0


SHORT_SIGHTED = EstimatorTrial(
    Estimator("to-go", "mean", SHORT_GAMMA), f"γ = {SHORT_GAMMA}: biased"
)


def trials(mdp: MDP) -> dict[str, EstimatorTrial]:
    if mdp.is_average:
        return _average_reward_trials()
    return _start_state_trials(mdp.gamma)


def _average_reward_trials() -> dict[str, EstimatorTrial]:
    differential = Estimator("differential", "critic", gamma=1.0, lam=LAMBDA)
    unbiased = EstimatorTrial(differential, "unbiased, given the exact V and ρ")
    discounted_gae = Estimator("gae", "critic", gamma=SHORT_GAMMA, lam=LAMBDA)
    return {
        "reinforce": EstimatorTrial(
            Estimator("episode", "none"), "each rollout taken as an episode"
        ),
        "baseline": EstimatorTrial(Estimator("episode", "mean"), "the same, less a baseline"),
        "to-go": EstimatorTrial(Estimator("to-go", "mean"), "the rollout's end cuts rewards off"),
        "discounted": SHORT_SIGHTED,
        "advantage": EstimatorTrial(discounted_gae, SHORT_SIGHTED.note),
        **_reusing(unbiased),
        "average-reward": unbiased,
    }


def _start_state_trials(gamma: float) -> dict[str, EstimatorTrial]:
    to_go = Estimator("to-go", "mean", gamma)
    gae = Estimator("gae", "critic", gamma, LAMBDA)
    advantage = EstimatorTrial(gae, "exact V; keeps the outer γᵗ", outer_discount=True)
    found = {
        "reinforce": EstimatorTrial(Estimator("episode", "none", gamma), "unbiased"),
        "baseline": EstimatorTrial(Estimator("episode", "mean", gamma), "unbiased"),
        "to-go": EstimatorTrial(to_go, "unbiased: keeps the outer γᵗ", outer_discount=True),
        "discounted": EstimatorTrial(to_go, "drops the outer γᵗ: biased"),
        "advantage": advantage,
        **_reusing(advantage),
    }
    if gamma == 1:  # there is no outer γᵗ to keep or to drop
        found["to-go"] = EstimatorTrial(to_go, "unbiased")
        found["discounted"] = SHORT_SIGHTED
        found["advantage"] = EstimatorTrial(gae, "unbiased, given the exact V")
    return found


def _reusing(trial: EstimatorTrial) -> dict[str, EstimatorTrial]:
    """The same estimator on an older policy's episodes, without PPO's clip and with it."""
    return {
        "off-policy": replace(trial, note="drops the state ratio: biased", reuses=True),
        "ppo": replace(trial, note="the same, and clipped", reuses=True, clip=CLIP),
    }


class Study:
    """One policy on one MDP: all that is exact about it, and a tally for each estimator."""

    def __init__(self, mdp: MDP, seed: int = 0, probs: Sequence[float] = ()) -> None:
        self.mdp = mdp
        self.solver = Solver(mdp)
        self.probs = tuple(probs)
        self.logits = mdp.logits_for(probs) if probs else mdp.uniform_logits()
        self.exact = self.solver.solve(self.logits)
        self.gradient = self.solver.gradient(self.logits)
        self.optimum, best_logits = self.solver.optimum()
        self.best_policy = softmax(best_logits)

        self.natural_gradient = natural_gradient(mdp, self.exact, self.gradient)
        self.critic_weights, fitted_q = compatible_critic(mdp, self.exact)
        gradient_by_critic = self.solver.theorem(self.exact.d, self.exact.policy, fitted_q)
        self.critic_error = float(np.abs(gradient_by_critic - self.gradient).max())

        self.old_logits = self.logits.copy()
        self.old_logits[:, 0] += OLD_POLICY_SHIFT
        self._old = self.solver.solve(self.old_logits)
        self.off_policy_errors = self.solver.off_policy_errors(self.logits, self.old_logits)

        self.trials = trials(mdp)
        axes = drawing_axes(self.gradient)
        self.tallies = {name: Tally(self.gradient, axes) for name in self.trials}
        self._rng = np.random.default_rng(seed)
        self._longest = sample.horizon(mdp)  # a guess at the next round's longest episode

    @property
    def episodes(self) -> int:
        return self.tallies["reinforce"].count

    def sample_more(self, most: int) -> None:
        """Play one round, in which every estimator is given the same episodes."""
        room = ROUND_CELLS // max(self._longest, self.gradient.size)
        episodes = max(2, min(most, room))
        fresh = sample.play(self.mdp, self.exact, episodes, self._rng)
        old = sample.play(self.mdp, self._old, episodes, self._rng)
        longest_played = max(len(fresh.states), len(old.states))
        self._longest = min(2 * longest_played, sample.horizon(self.mdp))
        for name, trial in self.trials.items():
            gradients = sample.gradients(
                self.mdp,
                sample=old if trial.reuses else fresh,
                policy=self.exact.policy,
                estimator=trial.estimator,
                outer_discount=trial.outer_discount,
                clip=trial.clip,
            )
            self.tallies[name].add(gradients)

    @property
    def title(self) -> str:
        title = f"{label(self.mdp.name)} · {self.mdp.form} form"
        if self.mdp.is_average:
            return title
        return f"{title}, γ = {self.mdp.gamma:g}"

    @property
    def headline(self) -> str:
        which = "This" if self.probs else "The uniform"
        return f"{which} policy's value is {self.exact.value:.6g}. The best is {self.optimum:.6g}."

    def table(self) -> list[tuple[str, ...]]:
        """The estimators in words, after a row of headings."""
        rows: list[tuple[str, ...]] = [HEADINGS]
        for name, tally in self.tallies.items():
            if tally.count:
                rows.append((name, *tally.cells(), self.trials[name].note))
        return rows

    def report(self) -> dict[str, Any]:
        """The fields of `lab --json`."""
        return {
            "mdp": self.mdp.name,
            "objective": self.mdp.form,
            "gamma": 1.0 if self.mdp.is_average else self.mdp.gamma,
            "value": self.exact.value,
            "optimum": self.optimum,
            "gradient": self.gradient.tolist(),
            "natural_gradient": self.natural_gradient.tolist(),
            "compatible_critic": {"w": self.critic_weights.tolist(), "error": self.critic_error},
            "d": self.exact.d.tolist(),
            "v": self.exact.v.tolist(),
            "q": self.exact.q.tolist(),
            "episodes": self.episodes,
            "estimators": {name: self._estimator_report(name) for name in self.tallies},
            "off_policy_errors": self.off_policy_errors,
        }

    def _estimator_report(self, name: str) -> dict[str, object]:
        tally = self.tallies[name]
        return {
            "mean": tally.mean.tolist(),
            "bias": tally.bias,
            "angle": tally.angle,
            "angle_margin": tally.angle_margin,
            "length_ratio": tally.length_ratio,
            "variance": tally.variance,
            "standard_error": tally.standard_error,
            "note": self.trials[name].note,
        }
