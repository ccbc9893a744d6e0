"""The true Q and advantage at each step of one episode.

They are solved for where the game can be solved, and are otherwise estimated by playing futures.
Slow work yields None often, so that keys never wait for it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgarcade.data.records.questions import AskTruth, Futures, Truth
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.games.rules import Rules
from pgarcade.lab.truth import exact
from pgarcade.lab.truth.futures import (
    Playout,
    State,
    horizon,
    play_out,
    rules_played_under,
    states_of,
)
from pgarcade.learn.policy import Policy

# The futures that are played from the step on screen: at first, in each later round, and in all.
FIRST_FUTURES = 32
FOCUS_FUTURES = 128
MOST_FOR_FOCUS = 2048
# A round also plays a few futures from each of some other steps.
ROUND_FUTURES = 16
ROUND_ROWS = 24
MOST_FOR_OTHERS = 256
# The futures view plays many futures, and films a few of them.
HISTOGRAM_FUTURES = 200
SHOWN_FUTURES = 4
SHOWN_STEPS = 120

PolicyAt = Callable[[int], tuple[Policy, int]]  # the policy of an update or, if gone, another


class _Origin(NamedTuple):
    """Some rows' states, and how they were played."""

    policy: Policy
    states: State
    greedy: bool
    rules: Rules


class _Moments:
    """The running mean of some samples and its standard error, as [row, alternative]."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._sum = np.zeros(shape)
        self._sum_of_squares = np.zeros(shape)

    def add(self, rows: np.ndarray, samples: np.ndarray) -> None:
        self._sum[rows] += samples.sum(axis=-1)
        self._sum_of_squares[rows] += np.square(samples).sum(axis=-1)

    def mean_and_error(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both are NaN in a row that has no samples."""
        count = np.where(counts > 0, counts, np.nan)[:, None]
        mean = self._sum / count
        variance = np.maximum(self._sum_of_squares / count - mean**2, 0)
        return mean, np.sqrt(variance / (count - 1))


class _Films:
    """The first few futures of each alternative. A film holds still after its first reward."""

    def __init__(self, picture_shape: tuple[int, ...]) -> None:
        self._picture_shape = picture_shape
        self._frames: list[np.ndarray] = []
        self.first_rewards = np.zeros(())

    def record(self, playout: Playout) -> None:
        if len(self._frames) >= SHOWN_STEPS:
            return
        shown = np.s_[:, 0, :SHOWN_FUTURES]
        was_paid = self.first_rewards != 0
        self.first_rewards = np.where(was_paid, self.first_rewards, playout.rewards[shown])
        running = playout.active[shown] & (self.first_rewards == 0)
        if not running.any():
            return
        frame = playout.pictures.reshape(*playout.active.shape, *self._picture_shape)[shown]
        held = self._frames[-1] if self._frames else frame
        self._frames.append(np.where(running[..., None, None, None], frame, held))

    def frames(self) -> np.ndarray:
        """The last frame comes twice, so that there is one on which every film has stopped."""
        return np.array([*self._frames, self._frames[-1]])


class EpisodeTruth:
    """A row is a step of the episode. A stretch is the rows that one update's policy played."""

    def __init__(self, asked: AskTruth, info: EnvInfo, policy_at: PolicyAt) -> None:
        self.asked = asked
        self._info = info
        self._policy_at = policy_at
        self._rng = np.random.default_rng([asked.episode])

        lengths = [stretch.rows.stop - stretch.rows.start for stretch in asked.stretches]
        self._stretch_of_row = np.arange(len(lengths)).repeat(lengths)
        self._first_rows = np.cumsum([0, *lengths])
        self._taken = np.concatenate([each.actions[each.rows] for each in asked.stretches])

        rows = sum(lengths)
        self._shape = (rows, len(info.distribution.alternatives))
        self._gone = np.zeros(rows, bool)  # the policy that played the row is no longer kept
        self._futures_played = np.zeros(rows, int)
        self._q = _Moments(self._shape)
        self._advantage = _Moments(self._shape)

    def refine(self, focus: int, most: int = MOST_FOR_OTHERS) -> Iterator[Truth | None]:
        """Yield ever sharper answers. The row `focus` comes first, unless it is negative."""
        if self._info.solvable:
            yield self._solved
            return
        while True:
            for_focus = self._futures_for_focus(focus)
            if for_focus:
                yield from self.add_futures(np.array([focus]), for_focus)
            others = self._neediest_rows(focus, most)
            if len(others):
                yield from self.add_futures(others, ROUND_FUTURES)
            elif not for_focus:
                yield self._estimated()
                return

    def add_futures(self, rows: np.ndarray, futures: int) -> Iterator[Truth | None]:
        """Play more futures from some rows of one stretch, and end with the new estimate."""
        origin = self._origin(rows)
        if origin is not None:
            for playout in self._play_out(origin, rows, futures):  # noqa: B007
                yield None
            returns = playout.returns.transpose(1, 0, 2)  # [row, alternative, future]
            value = (playout.probs[..., None] * returns).sum(axis=1, keepdims=True)
            self._q.add(rows, returns)
            self._advantage.add(rows, returns - value)
            self._futures_played[rows] += futures
        yield self._estimated()

    def futures(self, row: int) -> Iterator[Futures | Truth | None]:
        """End with one row's futures or, if its policy is gone, with the Truth that says so."""
        rows = np.array([row])
        origin = self._origin(rows)
        if origin is None:
            yield self._estimated()
            return
        films = _Films(self._info.shape)
        for playout in self._play_out(origin, rows, HISTOGRAM_FUTURES):
            films.record(playout)
            yield None

        returns = playout.returns[:, 0]
        if self._info.solvable:
            q = self._solved.q[row]
            q_error = np.zeros_like(q)
        else:
            q = returns.mean(axis=1)
            q_error = returns.std(axis=1, ddof=1) / HISTOGRAM_FUTURES**0.5
        yield Futures(
            returns=returns,
            q=q,
            q_error=q_error,
            frames=films.frames(),
            first_rewards=films.first_rewards,
            cut_at=self._cut_at() if playout.active.any() else 0,
        )

    def _futures_for_focus(self, focus: int) -> int:
        played = self._futures_played[focus]
        if focus < 0 or played >= MOST_FOR_FOCUS or self._gone[focus]:
            return 0
        if played == 0:
            return FIRST_FUTURES
        return FOCUS_FUTURES

    def _neediest_rows(self, focus: int, most: int) -> np.ndarray:
        """Rows of one stretch: those with the fewest futures, and then the nearest to `focus`."""
        rows = np.flatnonzero((self._futures_played < most) & ~self._gone)
        if len(rows) == 0:
            return rows
        rows = rows[np.lexsort((np.abs(rows - focus), self._futures_played[rows]))]
        stretches = self._stretch_of_row[rows]
        return rows[stretches == stretches[0]][:ROUND_ROWS]

    def _origin(self, rows: np.ndarray) -> _Origin | None:
        """The rows belong to one stretch. If its policy is gone, mark them so and return None."""
        index = self._stretch_of_row[rows[0]]
        stretch = self.asked.stretches[index]
        policy, update = self._policy_at(stretch.update)
        if update != stretch.update:
            self._gone[self._stretch_of_row == index] = True
            return None
        places = rows - self._first_rows[index]
        of_stretch = states_of(self._info.name, stretch)
        states = {name: array[places] for name, array in of_stretch.items()}
        rules = rules_played_under(self._info.name, stretch)
        return _Origin(policy, states, stretch.greedy, rules)

    def _play_out(self, origin: _Origin, rows: np.ndarray, futures: int) -> Iterator[Playout]:
        return play_out(
            origin.policy,
            origin.states,
            self._taken[rows],
            rules=origin.rules,
            futures=futures,
            gamma=self.asked.gamma,
            greedy=origin.greedy,
            rng=self._rng,
        )

    @cached_property
    def _solved(self) -> Truth:
        q = np.full(self._shape, np.nan)
        advantage = np.full(self._shape, np.nan)
        for index in range(len(self.asked.stretches)):
            rows = np.flatnonzero(self._stretch_of_row == index)
            origin = self._origin(rows)
            if origin is None:
                continue
            values = exact.values_at(
                origin.policy,
                origin.rules,
                origin.states,
                gamma=self.asked.gamma,
                greedy=origin.greedy,
            )
            q[rows] = values.q
            advantage[rows] = values.q - values.v[:, None]
        return Truth(
            q=q,
            q_error=np.zeros(self._shape),
            advantage=advantage,
            error=np.zeros(self._shape),
            futures=self._futures_played,
            exact=True,
            has_time_limit=not self._info.paintable,
            gone=self._gone_rows(),
        )

    def _estimated(self) -> Truth:
        q, q_error = self._q.mean_and_error(self._futures_played)
        advantage, error = self._advantage.mean_and_error(self._futures_played)
        return Truth(
            q=q,
            q_error=q_error,
            advantage=advantage,
            error=error,
            futures=self._futures_played.copy(),
            exact=False,
            cut_at=self._cut_at(),
            gone=self._gone_rows(),
        )

    def _cut_at(self) -> int:
        """The step at which futures are cut short, or 0 if they lose nothing that matters."""
        steps, is_cut = horizon(self.asked.gamma)
        return steps if is_cut else 0

    def _gone_rows(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self._gone).tolist())
