"""What a run has achieved so far: its score and its milestones. All are bounded."""

from dataclasses import dataclass, field

import numpy as np

from pgarcade.data.records.curves import Curve
from pgarcade.data.records.group import Group
from pgarcade.data.settings.env_info import SCORING_STEPS

WINDOW = 100  # the fewest episodes in the mean return
MOST_RECENT = 10_000
MAX_MILESTONES = 10


@dataclass
class Progress:
    steps: int = 0
    updates: int = 0
    episodes: int = 0
    seconds: float = 0.0
    rho: float = 0.0
    steps_to_goal: int | None = None
    recent: list[float] = field(default_factory=list)  # the last returns
    reward_scale: float | None = None  # what rewards are divided by, once one has been seen
    episode_length: float = 0.0  # the mean in the last batch of whole episodes

    @property
    def mean_return(self) -> float | None:
        return sum(self.recent) / len(self.recent) if self.recent else None

    def has_reached(self, target: float | None) -> bool:
        mean = self.mean_return
        if target is None or mean is None or len(self.recent) < WINDOW:
            return False
        return mean >= target - 1e-9

    def add_returns(self, returns: list[float]) -> None:
        """A batch counts whole: its last episodes to finish are its longest, and would mislead."""
        self.episodes += len(returns)
        if len(returns) > MOST_RECENT:  # only their mean is ever used
            returns = [sum(returns) / len(returns)] * MOST_RECENT
        if returns:
            self.recent = (self.recent + returns)[-max(WINDOW, len(returns)) :]


@dataclass(frozen=True)
class Milestone:
    """The network's parameters at one point of a run."""

    updates: int
    steps: int
    episodes: int
    mean_return: float | None
    healthy: bool  # false if the policy had just lurched, or had collapsed
    weights: dict[str, np.ndarray]
    group: Group | None = None  # what a language model wrote with them


def thinned(milestones: list[Milestone], curve: Curve) -> list[Milestone]:
    """Drop those that add least, so that the rest stay dense where the return was rising."""
    kept = list(milestones)
    points = curve.points if len(curve) else np.zeros((1, 2))
    # The best so far, not the return itself: noise on a plateau is not learning.
    best = np.maximum.accumulate(points[:, 1])
    while len(kept) > MAX_MILESTONES:
        steps = np.array([each.steps for each in kept], dtype=np.float64)
        learned = (np.interp(steps, points[:, 0], best) - best[0]) / (np.ptp(best) or 1)
        place = learned + 0.3 * steps / (steps[-1] or 1)
        gap_if_dropped = place[2:] - place[:-2]
        last_good = last_healthy(kept)
        if 0 < last_good < len(kept) - 1:
            gap_if_dropped[last_good - 1] = np.inf
        del kept[1 + int(gap_if_dropped.argmin())]
    return kept


def last_healthy(milestones: list[Milestone]) -> int:
    return max((index for index, each in enumerate(milestones) if each.healthy), default=0)


class Ledger:
    """Numbers each copy's episodes and steps, and adds up their returns."""

    def __init__(self, copies: int, endless: bool) -> None:
        self.endless = endless
        self.episode = np.arange(copies)  # copy i plays the episodes i, i + copies, …
        self.step = np.zeros(copies, dtype=np.int64)
        self.score = np.zeros(copies)

    def enter(
        self, rewards: np.ndarray, ended: np.ndarray, valid: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[float]]:
        """Returns each step's episode and position, and the returns of the episodes that ended.

        Those come copy by copy, so that any run of them is a fair sample of the batch.
        """
        length, copies = rewards.shape
        if copies != len(self.step):
            return self._enter_whole(rewards, valid)
        none = np.zeros((1, copies), dtype=np.int64)
        episode = self.episode + copies * np.vstack([none, ended.cumsum(axis=0)])
        time = np.arange(length + 1)[:, None]
        began = np.vstack([-self.step, np.where(ended, time[1:], -self.step)])
        step = time - np.maximum.accumulate(began, axis=0)

        scored = ended
        if self.endless:
            scored = valid & (ended | ((step[:-1] + 1) % SCORING_STEPS == 0))
        totals = self.score + rewards.cumsum(axis=0)
        banked, returns = np.zeros(copies), []
        for copy, t in zip(*scored.T.nonzero(), strict=True):
            returns.append(float(totals[t, copy] - banked[copy]))
            banked[copy] = totals[t, copy]

        self.episode, self.score = episode[-1], totals[-1] - banked
        self.step = np.where(valid[-1], step[-1], 0)
        return episode[:-1], step[:-1], returns

    def _enter_whole(
        self, rewards: np.ndarray, valid: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[float]]:
        """A batch of whole episodes that has more or fewer of them than there are copies."""
        step, column = np.mgrid[: len(valid), : valid.shape[1]]
        first = self.episode.max() - len(self.step) + 1  # no number from here up has been used
        self.episode = first + valid.shape[1] + np.arange(len(self.step))
        return first + column, step, rewards.sum(axis=0).tolist()

    def abandon(self) -> None:
        """The episodes under way will not be finished."""
        self.episode = self.episode + len(self.episode) * (self.step > 0)
        self.step, self.score = np.zeros_like(self.step), np.zeros_like(self.score)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"episode": self.episode, "step": self.step, "score": self.score}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        self.episode, self.step, self.score = (arrays[name].copy() for name in self.arrays())
