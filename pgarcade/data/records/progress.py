"""What a run has achieved so far: its score and its milestones. All are bounded."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pgarcade.data.records.curves import Curve
from pgarcade.data.records.group import Group
from pgarcade.data.settings.env_info import SCORING_STEPS

WINDOW = 100  # the fewest episodes in the mean return
MOST_RECENT = 10_000  # returns that are kept
MAX_MILESTONES = 10
WEIGHT_OF_TIME = 0.3  # in spacing milestones out, against 1 for what was learned
ROUNDING = 1e-9


@dataclass
class Progress:
    steps: int = 0
    updates: int = 0
    episodes: int = 0
    seconds: float = 0.0
    rho: float = 0.0  # the running average reward
    steps_to_goal: int | None = None
    recent: list[float] = field(default_factory=list)  # the last returns
    reward_scale: float | None = None  # what rewards are divided by, once one has been seen
    episode_length: float = 0.0  # the mean in the last batch of whole episodes
    # When every copy began together, until each has ended an episode. The first to end are the
    # shortest, so their mean would be no policy's score.
    waiting_since: int | None = None

    @property
    def mean_return(self) -> float | None:
        if not self.recent or self.waiting_since is not None:
            return None
        return sum(self.recent) / len(self.recent)

    def has_reached(self, target: float | None) -> bool:
        mean = self.mean_return
        if target is None or mean is None or len(self.recent) < WINDOW:
            return False
        return mean >= target - ROUNDING

    def add_returns(self, returns: list[float]) -> None:
        """A batch counts whole: its last episodes to finish are its longest, and would mislead."""
        self.episodes += len(returns)
        if len(returns) > MOST_RECENT:  # only their mean is ever used
            returns = [sum(returns) / len(returns)] * MOST_RECENT
        if returns:
            window = max(WINDOW, len(returns))
            self.recent = (self.recent + returns)[-window:]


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
    while len(kept) > MAX_MILESTONES:
        places = _places(kept, curve)
        gap_if_dropped = np.full(len(kept), np.inf)  # the first and the last always stay
        gap_if_dropped[1:-1] = places[2:] - places[:-2]
        gap_if_dropped[last_healthy(kept)] = np.inf  # a run that fails goes back to it
        del kept[int(gap_if_dropped.argmin())]
    return kept


def _places(milestones: list[Milestone], curve: Curve) -> np.ndarray:
    """How far along the run each one is: mostly in what it has learned, and partly in steps."""
    steps = np.array([each.steps for each in milestones], dtype=np.float64)
    places = WEIGHT_OF_TIME * steps / max(steps[-1], 1)
    if len(curve) == 0:
        return places
    # The best so far, not the return itself: noise on a plateau is not learning.
    best = np.maximum.accumulate(curve.column("value"))
    whole_gain = np.ptp(best)
    if whole_gain == 0:
        return places
    gain = np.interp(steps, curve.column("steps"), best) - best[0]
    return gain / whole_gain + places


def last_healthy(milestones: list[Milestone]) -> int:
    return max((index for index, each in enumerate(milestones) if each.healthy), default=0)


class Entered(NamedTuple):
    """What the ledger makes of a batch."""

    episode: np.ndarray  # [step, copy]: the number of each step's episode
    step: np.ndarray  # [step, copy]: its position in that episode
    # Of the episodes that ended. They come copy by copy, so that any run of them is a fair sample.
    returns: list[float]


class Ledger:
    """Numbers each copy's episodes and steps, and adds up their returns."""

    def __init__(self, copies: int, endless: bool) -> None:
        self.endless = endless
        self.episode = np.arange(copies)  # copy i plays the episodes i, i + copies, …
        self.step = np.zeros(copies, dtype=np.int64)
        self.score = np.zeros(copies)

    def enter(self, rewards: np.ndarray, ended: np.ndarray, valid: np.ndarray) -> Entered:
        """Take in a batch, as arrays of [step, copy]."""
        copies = rewards.shape[1]
        if copies != len(self.step):
            return self._enter_whole(rewards)

        # Both of these have one more row than the batch, for the step that comes next.
        episode = self._episode_numbers(ended)
        step = self._positions(ended)
        is_scored = ended
        if self.endless:
            ends_a_stretch = (step[:-1] + 1) % SCORING_STEPS == 0
            is_scored = valid & (ended | ends_a_stretch)
        returns = self._add_rewards(rewards, is_scored)

        self.episode = episode[-1]
        self.step = np.where(valid[-1], step[-1], 0)
        return Entered(episode[:-1], step[:-1], returns)

    def _episode_numbers(self, ended: np.ndarray) -> np.ndarray:
        copies = len(self.episode)
        none_yet = np.zeros((1, copies), dtype=np.int64)
        endings_so_far = np.vstack([none_yet, ended.cumsum(axis=0)])
        return self.episode + copies * endings_so_far

    def _positions(self, ended: np.ndarray) -> np.ndarray:
        """A step's position is its time in the batch, less the time at which its episode began."""
        time = np.arange(len(ended) + 1)[:, None]
        began_before_batch = -self.step
        beginnings = np.where(ended, time[1:], began_before_batch)
        began = np.maximum.accumulate(np.vstack([began_before_batch, beginnings]), axis=0)
        return time - began

    def _add_rewards(self, rewards: np.ndarray, is_scored: np.ndarray) -> list[float]:
        """Returns the score at each step that `is_scored`. That copy's score then starts again."""
        totals = self.score + rewards.cumsum(axis=0)
        already_scored = np.zeros(len(self.score))
        returns = []
        for copy, time in np.argwhere(is_scored.T).tolist():
            returns.append(float(totals[time, copy] - already_scored[copy]))
            already_scored[copy] = totals[time, copy]
        self.score = totals[-1] - already_scored
        return returns

    def _enter_whole(self, rewards: np.ndarray) -> Entered:
        """A batch of whole episodes that has more or fewer of them than there are copies."""
        copies = len(self.step)
        episodes = rewards.shape[1]
        step, column = np.mgrid[: len(rewards), :episodes]
        first_unused = self.episode.max() - copies + 1
        self.episode = first_unused + episodes + np.arange(copies)
        return Entered(first_unused + column, step, returns=rewards.sum(axis=0).tolist())

    def has_episode_of(self, steps_in_all: int) -> bool:
        """Whether a copy is still in one episode, after the copies shared this many steps."""
        return int(self.step.max()) * len(self.step) >= steps_in_all

    def abandon(self) -> None:
        """The episodes under way will not be finished."""
        copies = len(self.episode)
        is_under_way = self.step > 0
        self.episode = np.where(is_under_way, self.episode + copies, self.episode)
        self.step = np.zeros_like(self.step)
        self.score = np.zeros_like(self.score)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"episode": self.episode, "step": self.step, "score": self.score}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        self.episode = arrays["episode"].copy()
        self.step = arrays["step"].copy()
        self.score = arrays["score"].copy()
