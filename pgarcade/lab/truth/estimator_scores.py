"""Each estimator's batches, held against the exact gradient of a real network on Catch."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pgarcade.credit import Estimator, Experience, weigh
from pgarcade.credit.custom import CustomEstimator
from pgarcade.data.records.questions import AskScores, EstimatorScore, EstimatorScores
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.rules import between
from pgarcade.data.settings.spec import MAX_COPIES
from pgarcade.envs.games.catch import FLOOR, Catch
from pgarcade.lab.truth import exact
from pgarcade.lab.truth.exact import SHAPE, STEPS, CatchSolution, Slopes, place, rules
from pgarcade.learn.policy import Policy
from pgarcade.learn.resume import saved_policy

GAMMAS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)
LAMBDA = 0.5
GROUP = 8
MAX_EPISODES = 1_000_000
MATTERS = 0.05  # a step with a smaller true advantage has no sign worth getting right
SPENT = 0.03  # of the way from random play to the best, left to go
NOTHING_LEFT = (
    "This policy has almost nothing left to learn, so there is hardly a gradient to score "
    "against. Choose an earlier milestone."
)
Cells = tuple[np.ndarray, ...]  # step, paddle, column and action, each [step, episode]


class Episodes(NamedTuple):
    cells: Cells
    seen: Experience
    slopes: Slopes


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    """An estimate of zero points nowhere, and counts as 0."""
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or np.inf))


def _play(
    policy: Policy, probs: np.ndarray, v: np.ndarray, copies: int, group: int, rng: Generator
) -> Episodes:
    game, rows = Catch(copies), []
    game.reset(int(rng.integers(2**62)), group)
    for _ in range(STEPS):
        t, paddle, column = place(vars(game))
        chances = probs[t % FLOOR, paddle, column].cumsum(axis=1)
        action = (chances[:, :-1] < rng.random((copies, 1))).sum(axis=1)
        rows.append((t, paddle, column.copy(), action, *game.advance(action)))
    *cells, rewards, ended, never = map(np.array, zip(*rows, strict=True))
    values = np.vstack([v[tuple(cells[:3])], np.zeros(copies)])
    seen = Experience(rewards, ended, never, ~never, values, 0 * rewards)
    return Episodes(tuple(cells), seen, Slopes(policy, tuple(cells)))


class _Tally:
    def __init__(self) -> None:
        self.cosines: list[float] = []
        self.total, self.squares, self.right, self.mattered = np.zeros(1), 0.0, 0, 0

    def add(self, estimate: np.ndarray, true: np.ndarray, signs: np.ndarray) -> None:
        self.cosines.append(cosine(estimate, true))
        self.total, self.squares = self.total + estimate, self.squares + estimate @ estimate
        self.right, self.mattered = self.right + signs.sum(), self.mattered + len(signs)

    def scored(self, note: str) -> EstimatorScore:
        n = len(self.cosines)
        variance = float(self.squares - self.total @ self.total / n) / (n - 1) if n > 1 else None
        error = float(np.std(self.cosines)) / max(n - 1, 1) ** 0.5
        right = float(self.right / self.mattered) if self.mattered else None
        return EstimatorScore(float(np.mean(self.cosines)), error, variance, right, note)


def scores(saved: Snapshot, asked: AskScores) -> Iterator[EstimatorScores | None]:
    """One more batch each time. Every estimator is given the same episodes, but for `group`."""
    saved.info.check_solvable()
    own_gamma = saved.spec.at(saved.milestones[asked.milestone].updates).gamma
    policy = saved_policy(saved, asked.milestone)
    gamma = own_gamma if asked.gamma is None else between(0, 1)("gamma", asked.gamma)
    batch = between(2, MAX_COPIES, int)("batch", asked.batch)
    episodes = between(2, MAX_EPISODES, int)("episodes", asked.episodes)
    probs, means = exact.probabilities(policy), exact.gradients(policy, GAMMAS)
    rng = np.random.default_rng(asked.seed)
    solved, critic, true = CatchSolution(probs), CatchSolution(probs, gamma).v, means[-1]
    advantage, optimum = solved.advantage, CatchSolution(None).value
    is_spent = optimum - solved.value < SPENT * (optimum - (saved.info.random_return or 0))
    expected = [cosine(mean, true) for mean in means]
    group = next(size for size in range(min(GROUP, batch), 0, -1) if not batch % size)
    trials = {
        "reinforce": (Estimator("episode", "none"), "w = R"),
        "baseline": (Estimator("episode", "mean"), "w = R − b"),
        "to-go": (Estimator("to-go", "mean"), "w = Σ r − b"),
        "discounted": (Estimator("to-go", "mean", gamma), f"w = Σ γᵏr − b, γ = {gamma:g}"),
        "advantage": (Estimator("gae", "critic", gamma, LAMBDA), "w from a perfect critic"),
    }
    if "critic" in asked.only:  # a talk's step from `discounted` to `advantage`
        trials["critic"] = (Estimator("to-go", "critic", gamma), "w = Σ γᵏr − V, with V exact")
    notes = {name: note for name, (_, note) in trials.items()}
    notes |= {"group": f"w = R − b, in groups of {group}"} if group > 1 else {}
    notes |= {"yours": asked.advantage.rpartition(":")[2]} if asked.advantage else {}
    notes["exact"] = "w = the true advantage: the best w"
    notes = {name: note for name, note in notes.items() if name in asked.only or not asked.only}
    gammas = GAMMAS if asked.trade else ()
    own = CustomEstimator(asked.advantage, saved.spec.step_timeout) if asked.advantage else None
    group_rng = rng.spawn(1)[0]  # so that leaving it out changes no other figure
    tallies: dict[str | float, _Tally] = defaultdict(_Tally)

    def score(name: str | float, played: Episodes, weight: np.ndarray) -> None:
        if name not in (*notes, *gammas):
            return
        deserved = advantage[played.cells]
        signs = (weight * deserved > 0)[abs(deserved) > MATTERS]
        tallies[name].add(played.slopes.of(weight / batch), true, signs)

    for rounds in range(1, -(-episodes // batch) + 1):
        cells, seen, _ = played = _play(policy, probs, critic, batch, 1, rng)
        score("exact", played, advantage[cells])
        for name, (estimator, _) in trials.items():
            score(name, played, weigh(seen, estimator).weight)
        for each in gammas:
            score(each, played, weigh(seen, Estimator("to-go", "mean", each)).weight)
        if own:
            score("yours", played, _own_weights(own, played, probs, gamma))
        if "group" in notes:
            played = _play(policy, probs, critic, batch, group, group_rng)
            rloo = Estimator("episode", "group", group=group)
            score("group", played, weigh(played.seen, rloo).weight)
        sampled = [np.mean(tallies[each].cosines) for each in gammas]
        yield EstimatorScores(
            milestone=asked.milestone,
            value=solved.value,
            optimum=optimum,
            parameters=len(true),
            gamma=gamma,
            batch=batch,
            episodes=rounds * batch,
            estimators={name: tallies[name].scored(note) for name, note in notes.items()},
            trade=np.column_stack([gammas, sampled, expected[: len(gammas)]]),
            remark=NOTHING_LEFT if is_spent else "",
        )


def _own_weights(
    own: CustomEstimator, played: Episodes, probs: np.ndarray, gamma: float
) -> np.ndarray:
    t, paddle, column, action = played.cells
    shown = np.ravel_multi_index((t % FLOOR, paddle, column), SHAPE)
    log_prob = np.log(probs[t % FLOOR, paddle, column, action])
    return own.weights(played.seen, action, log_prob, gamma, lambda at: rules().pictures[shown[at]])


def final_scores(saved: Snapshot, asked: AskScores) -> EstimatorScores:
    return deque(filter(None, scores(saved, asked)), maxlen=1)[0]


def report(found: EstimatorScores) -> dict[str, Any]:
    """The fields of `lab catch --json`."""
    scored = found.estimators.items()
    estimators = {name: vars(each) | {"angle": each.angle} for name, each in scored}
    names = ("gamma", "cosine", "cosine_of_mean")
    trade = [dict(zip(names, row, strict=True)) for row in found.trade.tolist()]
    named = {"weights" if name == "parameters" else name: x for name, x in vars(found).items()}
    return {"mdp": "catch", **named, "estimators": estimators, "trade": trade}
