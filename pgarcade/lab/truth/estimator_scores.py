"""How near each estimator points to the exact gradient of a real network on Catch."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pgarcade.credit import Estimator, Experience, weigh
from pgarcade.credit.custom import CustomEstimator
from pgarcade.data.records.questions import AskScores, EstimatorScore, EstimatorScores
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.rules import between
from pgarcade.data.settings.spec import MAX_COPIES
from pgarcade.envs.games.catch import FLOOR, Catch, CatchRules
from pgarcade.envs.live_rules import rules_of
from pgarcade.errors import UsageError
from pgarcade.lab.truth import catch
from pgarcade.lab.truth.catch import STEPS, CatchSolution, QCells, Slopes
from pgarcade.learn.resume import saved_policy

GAMMAS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)  # the last gives the true gradient
LAMBDA = 0.5
GROUP = 8
MAX_EPISODES = 1_000_000
MATTERS = 0.05  # a step with a smaller true advantage has no sign worth getting right
SPENT = 0.03  # a policy is done with this share of the way from random play to the best left
NOTHING_LEFT = (
    "This policy has almost nothing left to learn, so there is hardly a gradient to score "
    "against. Choose an earlier milestone."
)


class _CatchBatch(NamedTuple):
    cells: QCells  # each is [step, episode]
    experience: Experience
    slopes: Slopes


class _Contender(NamedTuple):
    estimator: Estimator
    note: str


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    """An estimate of zero points nowhere, and counts as 0."""
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    if lengths == 0:
        return 0.0
    return float(first @ second / lengths)


class _EstimateTally:
    """One estimator's estimates of the gradient, of which each batch gives one."""

    def __init__(self) -> None:
        self.cosines: list[float] = []
        self._total = np.zeros(1)
        self._squares = 0.0
        self._right_signs = 0
        self._signs = 0

    def add(self, estimate: np.ndarray, true: np.ndarray, has_right_sign: np.ndarray) -> None:
        self.cosines.append(cosine(estimate, true))
        self._total = self._total + estimate
        self._squares += estimate @ estimate
        self._right_signs += has_right_sign.sum()
        self._signs += len(has_right_sign)

    def scored(self, note: str) -> EstimatorScore:
        batches = len(self.cosines)
        variance = None
        if batches > 1:
            variance = float(self._squares - self._total @ self._total / batches) / (batches - 1)
        right_sign = None
        if self._signs:
            right_sign = float(self._right_signs / self._signs)
        return EstimatorScore(
            cosine=float(np.mean(self.cosines)),
            cosine_error=float(np.std(self.cosines)) / max(batches - 1, 1) ** 0.5,
            variance=variance,
            right_sign=right_sign,
            note=note,
        )


def _contenders(gamma: float, only: tuple[str, ...]) -> dict[str, _Contender]:
    """The built-in estimators that share one batch."""
    discounted = Estimator("to-go", "mean", gamma)
    gae = Estimator("gae", "critic", gamma, LAMBDA)
    contenders = {
        "reinforce": _Contender(Estimator("episode", "none"), "w = R"),
        "baseline": _Contender(Estimator("episode", "mean"), "w = R − b"),
        "to-go": _Contender(Estimator("to-go", "mean"), "w = Σ r − b"),
        "discounted": _Contender(discounted, f"w = Σ γᵏr − b, γ = {gamma:g}"),
        "advantage": _Contender(gae, "w from a perfect critic"),
    }
    if "critic" in only:  # a talk's step from `discounted` to `advantage`
        less_value = Estimator("to-go", "critic", gamma)
        contenders["critic"] = _Contender(less_value, "w = Σ γᵏr − V, with V exact")
    return contenders


def _group_size(batch: int) -> int:
    """The largest size up to GROUP that divides the batch."""
    return max(size for size in range(1, GROUP + 1) if batch % size == 0)


def _rules_in_force(saved: Snapshot) -> CatchRules:
    saved.info.check_solvable()
    rules = rules_of(saved.settings)
    if not isinstance(rules, CatchRules):
        raise UsageError(
            "A network's estimators are scored on Catch alone. For the maze, `pgarcade lab maze` "
            "scores them on a table of the policy."
        )
    return rules


class _Scorer:
    """Plays batches with one milestone's policy, and tallies each estimator's gradient on them."""

    def __init__(self, saved: Snapshot, asked: AskScores) -> None:
        self._rules = _rules_in_force(saved)
        self._asked = asked
        self._gamma = saved.spec.at(saved.milestones[asked.milestone].updates).gamma
        self._policy = saved_policy(saved, asked.milestone)
        if asked.gamma is not None:
            self._gamma = between(0, 1)("gamma", asked.gamma)
        self._batch = between(2, MAX_COPIES, int)("batch", asked.batch)
        episodes = between(2, MAX_EPISODES, int)("episodes", asked.episodes)
        self.rounds = math.ceil(episodes / self._batch)

        self._probs = catch.probabilities(self._policy)
        solved = CatchSolution(self._probs, self._rules)
        self._value = solved.value
        self._advantage = solved.advantage
        self._critic = CatchSolution(self._probs, self._rules, self._gamma).v
        self._optimum = CatchSolution(None, self._rules).value
        at_random = np.full_like(self._probs, 1 / catch.ACTIONS)
        whole_way = self._optimum - CatchSolution(at_random, self._rules).value
        self._is_spent = self._optimum - self._value <= SPENT * whole_way

        mean_gradients = catch.gradients(self._policy, self._rules, GAMMAS)
        self._true_gradient = mean_gradients[-1]
        self._cosines_of_means = [cosine(mean, self._true_gradient) for mean in mean_gradients]
        self._traded_gammas = GAMMAS if asked.trade else ()

        self._contenders = _contenders(self._gamma, asked.only)
        self._group = _group_size(self._batch)
        self._notes = self._wanted_notes()
        self._own = None
        if asked.advantage:
            self._own = CustomEstimator(asked.advantage, saved.spec.step_timeout)

        self._rng = np.random.default_rng(asked.seed)
        self._group_rng = self._rng.spawn(1)[0]  # so that leaving it out changes no other figure
        self._tallies: dict[str, _EstimateTally] = defaultdict(_EstimateTally)
        self._tallies_by_gamma: dict[float, _EstimateTally] = defaultdict(_EstimateTally)
        self._episodes_played = 0

    def play_round(self) -> None:
        """Every estimator is given the same episodes, but for `group`, which needs its own."""
        played = self._play(group=1, rng=self._rng)
        self._episodes_played += self._batch
        weights = {"exact": self._advantage[played.cells]}
        for name, contender in self._contenders.items():
            weights[name] = weigh(played.experience, contender.estimator).weight
        if self._own is not None:
            weights["yours"] = self._own_weights(self._own, played)
        for name, weight in weights.items():
            if name in self._notes:
                self._add(self._tallies[name], played, weight)

        for gamma in self._traded_gammas:
            weight = weigh(played.experience, Estimator("to-go", "mean", gamma)).weight
            self._add(self._tallies_by_gamma[gamma], played, weight)

        if "group" in self._notes:
            grouped = self._play(self._group, self._group_rng)
            rloo = Estimator("episode", "group", group=self._group)
            self._add(self._tallies["group"], grouped, weigh(grouped.experience, rloo).weight)

    def so_far(self) -> EstimatorScores:
        gammas = self._traded_gammas
        sampled = [np.mean(self._tallies_by_gamma[gamma].cosines) for gamma in gammas]
        estimators = {name: self._tallies[name].scored(note) for name, note in self._notes.items()}
        return EstimatorScores(
            milestone=self._asked.milestone,
            value=self._value,
            optimum=self._optimum,
            parameters=len(self._true_gradient),
            gamma=self._gamma,
            batch=self._batch,
            episodes=self._episodes_played,
            estimators=estimators,
            trade=np.column_stack([gammas, sampled, self._cosines_of_means[: len(gammas)]]),
            remark=NOTHING_LEFT if self._is_spent else "",
        )

    def _wanted_notes(self) -> dict[str, str]:
        """The rows of the table in order, each with its note."""
        notes = {name: contender.note for name, contender in self._contenders.items()}
        if self._group > 1:
            notes["group"] = f"w = R − b, in groups of {self._group}"
        if self._asked.advantage:
            _, _, function_name = self._asked.advantage.rpartition(":")
            notes["yours"] = function_name
        notes["exact"] = "w = the true advantage: the best w"
        if self._asked.only:
            return {name: note for name, note in notes.items() if name in self._asked.only}
        return notes

    def _play(self, group: int, rng: np.random.Generator) -> _CatchBatch:
        """Play by the table of the policy's probabilities, which is quicker than the network."""
        game = Catch(self._batch, self._rules)
        game.reset(int(rng.integers(2**62)), group)
        shape = (STEPS, self._batch)
        visited = np.zeros((4, *shape), int)
        rewards = []
        ended = []
        for t in range(STEPS):
            step, paddle, column = catch.place(game.state())
            cumulative = self._probs[step % FLOOR, paddle, column].cumsum(axis=1)
            action = (cumulative[:, :-1] < rng.random((self._batch, 1))).sum(axis=1)
            visited[:, t] = [step, paddle, column, action]
            reward, terminated, _ = game.advance(action)
            rewards.append(reward)
            ended.append(terminated)

        cells = QCells(*visited)
        values = self._critic[cells.step, cells.paddle, cells.column]
        experience = Experience(
            rewards=np.array(rewards),
            terminated=np.array(ended),
            truncated=np.zeros(shape, bool),
            valid=np.ones(shape, bool),
            values=np.vstack([values, np.zeros(self._batch)]),
            final_values=np.zeros_like(rewards),
        )
        return _CatchBatch(cells, experience, Slopes(self._policy, cells))

    def _add(self, tally: _EstimateTally, played: _CatchBatch, weight: np.ndarray) -> None:
        advantage = self._advantage[played.cells]
        matters = np.abs(advantage) > MATTERS
        has_right_sign = (weight * advantage > 0)[matters]
        tally.add(played.slopes.of(weight / self._batch), self._true_gradient, has_right_sign)

    def _own_weights(self, own: CustomEstimator, played: _CatchBatch) -> np.ndarray:
        cells = played.cells
        picture = cells.picture()
        chance = self._probs[cells.step % FLOOR, cells.paddle, cells.column, cells.action]
        return own.weights(
            played.experience,
            cells.action,
            log_prob=np.log(chance),
            gamma=self._gamma,
            observations=lambda at: catch.pictures()[picture[at]],
        )


def scores(saved: Snapshot, asked: AskScores) -> Iterator[EstimatorScores]:
    """Yield the scores so far, after each batch."""
    scorer = _Scorer(saved, asked)
    for _ in range(scorer.rounds):
        scorer.play_round()
        yield scorer.so_far()


def final_scores(saved: Snapshot, asked: AskScores) -> EstimatorScores:
    scorer = _Scorer(saved, asked)
    for _ in range(scorer.rounds):
        scorer.play_round()
    return scorer.so_far()


def report(found: EstimatorScores) -> dict[str, Any]:
    """The fields of `lab catch --json`."""
    estimators = {}
    for name, score in found.estimators.items():
        estimators[name] = {**vars(score), "angle": score.angle}
    trade = [
        {"gamma": gamma, "cosine": sampled, "cosine_of_mean": of_mean}
        for gamma, sampled, of_mean in found.trade.tolist()
    ]
    return {
        "mdp": "catch",
        "milestone": found.milestone,
        "value": found.value,
        "optimum": found.optimum,
        "weights": found.parameters,
        "gamma": found.gamma,
        "batch": found.batch,
        "episodes": found.episodes,
        "estimators": estimators,
        "trade": trade,
        "remark": found.remark,
    }
