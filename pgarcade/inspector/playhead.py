"""The one step that is on screen. The window, the terminal and the inspector all follow it."""

import numpy as np

from pgarcade.data.records.segment import Segment
from pgarcade.inspector.history import History, WatchedEpisode

HOLD_SECONDS = 0.4  # on an episode's last step
SCENE_SECONDS = 6.0  # after this long, cut to fresher play at the next reward


class Playhead:
    def __init__(self, history: History) -> None:
        self.history = history
        self.episode: WatchedEpisode | None = None
        self._step = 0
        self._owed = 0.0  # steps that are due but not yet shown
        self.share = 1.0  # how far the picture has moved from the step before to this one
        self._shown_for = self._held_for = 0.0

    @property
    def step(self) -> int:
        return max(self._step, self.episode.first) if self.episode else 0

    @property
    def row(self) -> int:
        """The step's index in its episode's columns."""
        return self.step - self.episode.first if self.episode else 0

    @property
    def ahead(self) -> int:
        return self.episode.last - self.step if self.episode else 0

    @property
    def has_ended(self) -> bool:
        """The episode's last step has been on screen for long enough."""
        return bool(self.episode and self.episode.is_over and self._held_for >= HOLD_SECONDS)

    def add(self, segment: Segment) -> None:
        self.history.add(segment, self.episode, self.step)
        if self.episode is None:
            self.go(self.history.episodes[0], 0)

    def go(self, episode: WatchedEpisode, step: int) -> None:
        self.episode, self._step = episode, min(max(step, episode.first), episode.last)
        self._owed = self._shown_for = self._held_for = 0.0
        self.share = 1.0

    def move(self, steps: int) -> None:
        if self.episode:
            self.go(self.episode, self.step + steps)

    def move_episodes(self, by: int) -> bool:
        episodes = self.history.episodes
        index = episodes.index(self.episode) + by if self.episode else -1
        if not 0 <= index < len(episodes):
            return False
        self.go(episodes[index], 0)
        return True

    def seek_reward(self, direction: int) -> bool:
        if not self.episode:
            return False
        distances = (np.flatnonzero(self.episode.steps.reward) - self.row) * direction
        if found := distances[distances > 0].tolist():
            self.move(min(found) * direction)
        return bool(found)

    def advance(self, seconds: float, fps: float, cuts: bool) -> None:
        """Play on in real time. With `cuts`, skip to the freshest play at natural breaks."""
        if not self.episode:
            return
        self._shown_for += seconds
        self._owed += seconds * fps
        while self._owed >= 1 and self.ahead:
            rewarded = bool(self.episode.steps.reward[self.row])
            stale = self._shown_for > SCENE_SECONDS * (1 if rewarded else 2)
            lost = self.episode.locate(self.step + 1)[0].seen is None
            if cuts and (stale or lost) and self.cut(fps):
                return
            self._step, self._owed = self.step + 1, self._owed - 1
        self.share = min(self._owed, 1.0)
        if not self.ahead:
            self._owed = min(self._owed, 1)
            if self.episode.is_over:
                self._held_for += seconds
            if cuts and self.has_ended:
                self.cut(fps)

    def find_crowd(self) -> None:
        """If this step has no pictures of the other copies, go to the newest steps that do."""
        if self.episode and self.episode.locate(self.step)[0].crowd is None:
            newest = self.history.episodes[-1]
            if newest.pieces[-1].segment.crowd is not None:
                self.go(newest, newest.pieces[-1].first)

    def cut(self, fps: float) -> bool:
        """Go to the newest episode, near its latest steps, unless that is where we are."""
        newest = self.history.episodes[-1]
        start = max(newest.first, newest.last - int(SCENE_SECONDS * fps))
        if newest is self.episode and start <= self.step + fps:
            return False
        self.go(newest, start)
        return True
