"""Every estimator's sampled gradients, held against the exact one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.credit import Estimator
from pgarcade.lab import sample
from pgarcade.lab.exact import Solver, softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.natural import compatible_critic, natural_gradient
from pgarcade.text import label

EPISODES = 10_000
LAMBDA = 0.9
SHORT_GAMMA = 0.9  # what `discounted` uses where the objective itself has no discount
OLD_POLICY_SHIFT = 0.5  # the older policy's first logit is this much higher
CLIP = 0.2
ROUND_CELLS = 2_000_000  # the numbers held at once
CLOUD_POINTS = 2000
CHANCE = 2  # standard errors that sampling alone may account for
FEWEST_EPISODES = 100  # with fewer, the standard error is itself a guess
ROUNDING = 1e-10  # a gradient this much shorter than its samples is 0
LEGEND = (
    "Angle and length compare the mean with the true gradient. "
    "± is what chance may add, and ? means that the mean is still lost in noise."
)
BACKWARDS = (
    "ppo can point backwards: this policy is already past the clip from the one that played, "
    "so pushes onward count as 0 while pushes back still count."
)


@dataclass(frozen=True)
class Trial:
    estimator: Estimator
    note: str
    outer_discount: bool = False
    reuses: bool = False
    clip: float = 0.0


def trials(mdp: MDP) -> dict[str, Trial]:
    biased = f"γ = {SHORT_GAMMA}: biased"
    short_sighted = Trial(Estimator("to-go", "mean", SHORT_GAMMA), biased)
    if mdp.is_average:
        critic = Estimator("differential", "critic", 1.0, LAMBDA)
        return {
            "reinforce": Trial(Estimator("episode", "none"), "each rollout taken as an episode"),
            "baseline": Trial(Estimator("episode", "mean"), "the same, less a baseline"),
            "to-go": Trial(Estimator("to-go", "mean"), "the rollout's end cuts rewards off"),
            "discounted": short_sighted,
            "advantage": Trial(Estimator("gae", "critic", SHORT_GAMMA, LAMBDA), biased),
            "off-policy": Trial(critic, "drops the state ratio: biased", reuses=True),
            "ppo": Trial(critic, "the same, and clipped", reuses=True, clip=CLIP),
            "average-reward": Trial(critic, "unbiased, given the exact V and ρ"),
        }
    gamma = mdp.gamma
    critic = Estimator("gae", "critic", gamma, LAMBDA)
    dropped = "drops the outer γᵗ: biased"
    found = {
        "reinforce": Trial(Estimator("episode", "none", gamma), "unbiased"),
        "baseline": Trial(Estimator("episode", "mean", gamma), "unbiased"),
        "to-go": Trial(Estimator("to-go", "mean", gamma), "unbiased: keeps the outer γᵗ", True),
        "discounted": Trial(Estimator("to-go", "mean", gamma), dropped),
        "advantage": Trial(critic, "exact V; keeps the outer γᵗ", True),
        "off-policy": Trial(critic, "drops the state ratio: biased", True, reuses=True),
        "ppo": Trial(critic, "the same, and clipped", True, reuses=True, clip=CLIP),
    }
    if gamma == 1:
        found["to-go"] = Trial(found["to-go"].estimator, "unbiased")
        found["advantage"] = Trial(critic, "unbiased, given the exact V")
        found["discounted"] = short_sighted
    return found


class Tally:
    """Running moments of one estimator's gradients, and a cloud of them in two dimensions."""

    def __init__(self, exact: np.ndarray, axes: np.ndarray) -> None:
        self.exact, self._axes = exact, axes
        self.count, self._total, self._squares = 0, np.zeros_like(exact), 0.0
        self._squares_along = 0.0
        self.cloud = np.zeros((0, 2))
        self.last_logit = np.zeros(0)  # of the same episodes

    def add(self, gradients: np.ndarray) -> None:
        self.count += len(gradients)
        self._total += gradients.sum(axis=0)
        self._squares += float(np.square(gradients).sum())
        points = self.project(gradients)
        self._squares_along += float(np.square(points[:, 0]).sum())
        self.cloud = np.vstack([self.cloud, points])[:CLOUD_POINTS]
        lasts = gradients.reshape(len(gradients), -1)[:, -1]
        self.last_logit = np.append(self.last_logit, lasts)[:CLOUD_POINTS]

    def project(self, gradients: np.ndarray) -> np.ndarray:
        return gradients.reshape(-1, self.exact.size) @ self._axes.T

    @property
    def mean(self) -> np.ndarray:
        return self._total / self.count

    @property
    def bias(self) -> float:
        return float(np.linalg.norm(self.mean - self.exact))

    @property
    def variance(self) -> float:
        """The trace of the covariance, for one episode."""
        spread = self._squares - self.count * float(np.square(self.mean).sum())
        return max(0.0, spread) / (self.count - 1)

    @property
    def standard_error(self) -> float:
        """The length of mean − gradient that chance alone would give."""
        return float(np.sqrt(self.variance / self.count))

    @property
    def _stands_out(self) -> bool:
        """There is a gradient to compare with, and the mean is more than noise."""
        return bool(
            self.count >= FEWEST_EPISODES
            and np.linalg.norm(self.exact) > ROUNDING * np.sqrt(self._squares / self.count)
            and np.linalg.norm(self.mean) > CHANCE * self.standard_error
        )

    @property
    def length_ratio(self) -> float | None:
        """|mean| / |gradient|. A wrong length alone only changes the learning rate."""
        if not self._stands_out:
            return None
        return float(np.linalg.norm(self.mean) / np.linalg.norm(self.exact))

    @property
    def angle(self) -> float | None:
        """Degrees between the mean and the gradient. Past 90, following it makes play worse."""
        if not self._stands_out:
            return None
        cosine = self.project(self.mean)[0, 0] / np.linalg.norm(self.mean)
        return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))

    @property
    def angle_margin(self) -> float | None:
        """The degrees by which chance alone may have turned the mean."""
        if (angle := self.angle) is None:
            return None
        squared_mean = self.count * self.project(self.mean)[0, 0] ** 2
        along = (self._squares_along - squared_mean) / (self.count - 1)
        # Noise along the gradient turns the mean only as far as the two point apart.
        turning = max(0.0, self.variance - along * np.cos(np.radians(angle)) ** 2)
        sine = CHANCE * np.sqrt(turning / self.count) / np.linalg.norm(self.mean)
        return float(np.degrees(np.arcsin(min(sine, 1))))

    def cells(self) -> tuple[str, ...]:
        """Its row of the table. A question mark stands for what sampling has not settled."""
        sizes = (self.bias, self.standard_error, self.variance)
        bias, error, variance = (f"{x:.3g}" if x < 999 else f"{x:,.0f}" for x in sizes)
        if self.angle is None:
            return bias, error, "?", "?", variance
        angle = f"{self.angle:.0f}°±{self.angle_margin:.0f}"
        margin = CHANCE * self.standard_error / np.linalg.norm(self.exact)
        return bias, error, angle, f"×{self.length_ratio:.2f}±{margin:.2f}", variance


class Study:
    def __init__(self, mdp: MDP, seed: int = 0, probs: Sequence[float] = ()) -> None:
        self.mdp, self.solver, self.probs = mdp, Solver(mdp), tuple(probs)
        self.logits = mdp.logits_for(probs) if probs else mdp.uniform_logits()
        self.old_logits = self.logits + OLD_POLICY_SHIFT * (np.arange(len(mdp.actions)) == 0)
        self.exact, self._old = map(self.solver.solve, (self.logits, self.old_logits))
        self.gradient = self.solver.gradient(self.logits)
        self.natural_gradient = natural_gradient(mdp, self.exact, self.gradient)
        self.critic_weights, fitted = compatible_critic(mdp, self.exact)
        with_critic = self.solver.theorem(self.exact.d, self.exact.policy, fitted)
        self.critic_error = float(np.abs(with_critic - self.gradient).max())
        self.optimum, best_logits = self.solver.optimum()
        self.best_policy = softmax(best_logits)
        self.off_policy_errors = self.solver.off_policy_errors(self.logits, self.old_logits)
        self.trials = trials(mdp)
        axes = _axes(self.gradient)
        self.tallies = {name: Tally(self.gradient, axes) for name in self.trials}
        self._rng = np.random.default_rng(seed)
        self._longest = sample.horizon(mdp)

    @property
    def episodes(self) -> int:
        return self.tallies["reinforce"].count

    def sample_more(self, most: int) -> None:
        """One round, in which every estimator is given the same episodes."""
        count = max(2, min(most, ROUND_CELLS // max(self._longest, self.gradient.size)))
        fresh = sample.play(self.mdp, self.exact, count, self._rng)
        old = sample.play(self.mdp, self._old, count, self._rng)
        self._longest = min(2 * max(len(fresh.states), len(old.states)), sample.horizon(self.mdp))
        for name, trial in self.trials.items():
            played = old if trial.reuses else fresh
            how = trial.estimator, trial.outer_discount, trial.clip
            self.tallies[name].add(sample.gradients(self.mdp, played, self.exact.policy, *how))

    @property
    def title(self) -> str:
        discount = "" if self.mdp.is_average else f", γ = {self.mdp.gamma:g}"
        return f"{label(self.mdp.name)} · {self.mdp.form} form{discount}"

    @property
    def headline(self) -> str:
        which = "This" if self.probs else "The uniform"
        return f"{which} policy's value is {self.exact.value:.6g}. The best is {self.optimum:.6g}."

    def table(self) -> list[tuple[str, ...]]:
        """The estimators in words, after a row of headings."""
        sampled = ((name, tally) for name, tally in self.tallies.items() if tally.count)
        rows = [(name, *tally.cells(), self.trials[name].note) for name, tally in sampled]
        return [("estimator", "bias", "std error", "angle", "length", "variance", ""), *rows]

    def report(self) -> dict[str, Any]:
        """The fields of `lab --json`."""
        figures = ("bias", "angle", "angle_margin", "length_ratio", "variance", "standard_error")
        estimators = {}
        for name, tally in self.tallies.items():
            fields = {"mean": tally.mean.tolist()} | {key: getattr(tally, key) for key in figures}
            estimators[name] = fields | {"note": self.trials[name].note}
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
            "estimators": estimators,
            "off_policy_errors": self.off_policy_errors,
        }


def _axes(gradient: np.ndarray) -> np.ndarray:
    """Two unit directions to draw along: the true gradient's, and one across it."""
    along = gradient.ravel() if gradient.any() else np.eye(gradient.size)[0]
    other = np.random.default_rng(0).normal(size=gradient.size)
    first, second = np.linalg.qr(np.column_stack([along, other]))[0].T[[0, -1]]
    return np.stack([first * np.sign(first @ along), second])
