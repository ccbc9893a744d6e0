"""What a view is given, and what it can ask the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pgarcade.data.records.questions import AskPushes
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_run import WatchedRun


@dataclass(frozen=True)
class Subject:
    """The run, the episode and the step that a view shows."""

    run: WatchedRun
    reading: Reading
    beside: Sequence[WatchedRun] = ()  # all of the runs on screen
    # The update view's question, after a key that changes when it should be asked again.
    pushes: tuple[object, AskPushes] = (None, AskPushes())

    @property
    def step(self) -> int:
        return self.run.playhead.step

    @property
    def episode_key(self) -> object:
        """Changes when the episode does, or when it gains or loses steps."""
        episode = self.reading.episode
        return id(episode), episode.first, episode.last


class Question(NamedTuple):
    """A question for the worker. It is sent again whenever its topic or its detail changes."""

    topic: object  # a new topic makes the last answer useless
    detail: object  # with only a new detail, the last answer stays up until the next one comes
    asked: object  # one of the questions in data/records/questions.py
