"""The truth about each step of one episode. Slow work yields often, so keys never wait for it."""

from collections.abc import Callable, Iterator

import numpy as np

from pgarcade.data.records.questions import AskTruth, Futures, Truth
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.lab.truth import exact
from pgarcade.lab.truth.futures import horizon, play_out, states_of
from pgarcade.learn.policy import Policy

FIRST_FUTURES, FOCUS_FUTURES, MOST_FOR_FOCUS = 32, 128, 2048
ROUND_FUTURES, ROUND_ROWS, MOST_FOR_OTHERS = 16, 24, 256
HISTOGRAM_FUTURES, SHOWN_FUTURES, SHOWN_STEPS = 200, 4, 120
PolicyAt = Callable[[int], tuple[Policy, int]]  # the policy of an update or, if gone, another


class EpisodeTruth:
    def __init__(self, asked: AskTruth, info: EnvInfo, policy_at: PolicyAt) -> None:
        self.asked, self._info, self._policy_at = asked, info, policy_at
        self._rng = np.random.default_rng([asked.episode])
        lengths = [each.rows.stop - each.rows.start for each in asked.stretches]
        self._stretch = np.arange(len(lengths)).repeat(lengths)  # of each row
        self._begins = np.cumsum([0, *lengths])
        self._gone = np.zeros(len(self._stretch), bool)
        self._count = np.zeros(len(self._stretch), int)
        # Of Q and of the advantage: the sum, and the sum of squares.
        self._sums = np.zeros((2, 2, len(self._stretch), len(info.distribution.alternatives)))
        self._taken = np.concatenate([each.actions[each.rows] for each in asked.stretches])

    def _setting(self, rows: np.ndarray) -> tuple[Policy, exact.State, bool] | None:
        """The policy and the states of rows of one stretch, and whether it played greedily."""
        index = self._stretch[rows[0]]
        stretch = self.asked.stretches[index]
        policy, update = self._policy_at(stretch.update)
        if update != stretch.update:
            self._gone[self._stretch == index] = True
            return None
        states = states_of(self._info.name, stretch)
        return policy, {k: a[rows - self._begins[index]] for k, a in states.items()}, stretch.greedy

    def refine(self, focus: int, most: int = MOST_FOR_OTHERS) -> Iterator[Truth | None]:
        if self._info.solvable:
            yield self._solved()
            return
        distance = np.abs(np.arange(len(self._count)) - focus)
        while True:
            counted = self._count[focus]
            sharpen = focus >= 0 and counted < MOST_FOR_FOCUS and not self._gone[focus]
            if sharpen:
                yield from self._add(np.array([focus]), FOCUS_FUTURES if counted else FIRST_FUTURES)
            wanting = np.flatnonzero((self._count < most) & ~self._gone)
            order = wanting[np.lexsort((distance[wanting], self._count[wanting]))]
            if len(order):
                rows = order[self._stretch[order] == self._stretch[order[0]]][:ROUND_ROWS]
                yield from self._add(rows, ROUND_FUTURES)
            elif not sharpen:
                yield self._estimated()
                return

    def _solved(self) -> Truth:
        q, advantage = np.full_like(self._sums[0], np.nan)
        for index in range(len(self.asked.stretches)):
            if setting := self._setting(rows := np.flatnonzero(self._stretch == index)):
                policy, states, greedy = setting
                probs = exact.probabilities(policy, greedy)
                solution = exact.CatchSolution(probs, self.asked.gamma)
                q[rows] = solution.q[exact.place(states)]
                advantage[rows] = q[rows] - solution.v[exact.place(states)][:, None]
        q_error, error = np.zeros((2, *q.shape))
        return Truth(q, q_error, advantage, error, self._count, exact=True, gone=self._gone_rows)

    @property
    def _gone_rows(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self._gone).tolist())

    def _add(self, rows: np.ndarray, futures: int) -> Iterator[Truth | None]:
        if setting := self._setting(rows):
            policy, states, greedy = setting
            taken, gamma = self._taken[rows], self.asked.gamma
            for out in play_out(policy, states, taken, futures, gamma, greedy, self._rng):  # noqa: B007
                yield None
            returns = out.returns.transpose(1, 0, 2)
            both = np.stack([returns, returns - (out.probs[..., None] * returns).sum(1)[:, None]])
            self._sums[:, :, rows] += np.stack([both.sum(-1), np.square(both).sum(-1)], axis=1)
            self._count[rows] += futures
        yield self._estimated()

    def _estimated(self) -> Truth:
        n = np.where(self._count, self._count, np.nan)[:, None]
        mean = self._sums[:, 0] / n
        error = np.sqrt(np.maximum(self._sums[:, 1] / n - mean**2, 0) / (n - 1))
        length, is_cut = horizon(self.asked.gamma)
        counts, cut_at = self._count.copy(), length if is_cut else 0
        return Truth(mean[0], error[0], mean[1], error[1], counts, False, cut_at, self._gone_rows)

    def futures(self, row: int) -> Iterator[Futures | Truth | None]:
        """If the step's policy is gone, the Truth that says so."""
        if not (setting := self._setting(np.array([row]))):
            yield self._estimated()
            return
        policy, states, greedy = setting
        taken, gamma = self._taken[[row]], self.asked.gamma
        frames: list[np.ndarray] = []
        shown, paid = (slice(None), 0, slice(SHOWN_FUTURES)), np.zeros(())
        for out in play_out(policy, states, taken, HISTOGRAM_FUTURES, gamma, greedy, self._rng):
            if len(frames) < SHOWN_STEPS:  # each film stops at its first reward
                paid = np.where(paid != 0, paid, out.rewards[shown])
                if (playing := out.active[shown] & (paid == 0)).any():
                    now = out.pictures.reshape(*out.active.shape, *self._info.shape)[shown]
                    held = frames[-1] if frames else now
                    frames.append(np.where(playing[..., None, None, None], now, held))
            yield None
        returns = out.returns[:, 0]
        q, error = returns.mean(axis=1), returns.std(axis=1, ddof=1) / HISTOGRAM_FUTURES**0.5
        if self._info.solvable:
            q, error = self._solved().q[row], 0 * error
        length, is_cut = horizon(gamma)
        cut_at = length if is_cut and out.active.any() else 0
        yield Futures(returns, q, error, np.array([*frames, frames[-1]]), paid, cut_at)
