"""A study as figures: its world, and the hill that a policy of one number climbs."""

import math

import numpy as np

from pgarcade.lab.exact import Solution
from pgarcade.lab.learners import step_sizes
from pgarcade.lab.mdp import MDP
from pgarcade.lab.study import Study
from pgarcade.render.chart import Cloud
from pgarcade.render.figures import Hill, World

REACH = 3.3  # of θ, either way
BATCH = 16  # episodes behind each sampled slope
MOST_SLOPES = 24
ARROW_STEPS = 20  # an arrow is this many of a learner's steps long


def world(mdp: MDP, exact: Solution, walker: int) -> World:
    row, column = np.divmod(np.arange(mdp.states), mdp.columns or math.ceil(mdp.states**0.5))
    if mdp.name == "queue":  # too long to stand upright
        axes = ("free servers, from 0 to 10", "rows: the customer pays 1, 2, 4 or 8")
        places, labels = np.column_stack([row, column]), ("",) * mdp.states
        return World(places, labels, mdp.actions, exact.policy, exact.d, walker, axes)
    labels = mdp.labels if mdp.states < 5 else ("",) * mdp.states
    return World(np.column_stack([column, row]), labels, mdp.actions, exact.policy, exact.d, walker)


def walk(mdp: MDP, exact: Solution, state: int, rng: np.random.Generator) -> int:
    """One step under the policy, or a new start after an ending."""
    onward = exact.policy[state] @ mdp.transitions[state]
    chances = onward + max(0, 1 - onward.sum()) * mdp.start
    return int(rng.choice(mdp.states, p=chances / chances.sum()))


class Hillside:
    """θ is the second action's logit less the first's."""

    def __init__(self, study: Study) -> None:
        self._study, self._theta = study, float(np.diff(study.logits[0])[0])
        thetas = np.linspace(min(-REACH, self._theta - 0.3), max(REACH, self._theta + 0.3), 81)
        heights = [study.solver.solve(np.array([[0, theta]])).value for theta in thetas]
        self._curve = np.column_stack([thetas, heights])
        rates, moves = step_sizes(study.solver), (study.gradient, study.natural_gradient)
        plain, natural = (
            ARROW_STEPS * r * np.diff(g[0])[0] for r, g in zip(rates, moves, strict=True)
        )
        self._steps = (("plain step", float(plain)), ("natural step", float(natural)))

    def hill(self, estimator: str = "", chances: np.ndarray | None = None) -> Hill:
        """With an estimator's sampled slopes, or with the learners' paths, or else with arrows."""
        study = self._study
        lasts = study.tallies[estimator].last_logit if estimator else np.zeros(0)
        count = min(len(lasts) // BATCH, MOST_SLOPES)
        thetas = () if chances is None else np.log(chances / (1 - chances)).T
        return Hill(
            curve=self._curve,
            across=f"θ: how much the policy favours {study.mdp.actions[1]}",
            here=(self._theta, study.exact.value),
            slope=float(study.gradient[0, 1]),
            samples=lasts[: count * BATCH].reshape(count, BATCH).mean(axis=1),
            steps=() if estimator or len(thetas) else self._steps,
            paths=tuple(np.column_stack([t, np.interp(t, *self._curve.T)]) for t in thetas),
        )


def gradient_clouds(study: Study) -> list[Cloud]:
    """Along the true gradient and across it, at one scale for every estimator."""
    tallies = study.tallies
    true = tallies["reinforce"].project(study.gradient)
    spreads = [np.percentile(np.abs(each.cloud - true), 85, axis=0) for each in tallies.values()]
    reach = np.maximum(np.max(spreads, axis=0), 1e-12)
    clouds = []
    for name, tally in tallies.items():
        both = np.vstack([tally.project(tally.mean), tally.cloud])
        places = 0.5 + (both - true) / (2 * reach)
        if reach[1] < 1e-6 * reach[0]:  # the gradient has one dimension, so stack the episodes
            places[:, 1] = [0.35, *np.linspace(0, 1, len(tally.cloud))]
        inside = (np.abs(places[1:] - 0.5) <= 0.5).all(axis=1)
        clouds.append(Cloud(name, places[1:][inside], tuple(places[0].clip(0, 1))))
    return clouds
