"""One episode of a saved policy, played out in this process."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from pgarcade.data.records.segment import Segment
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.env_info import SCORING_STEPS
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.learn.replay import Replayer
from pgarcade.runs.camera import Camera
from pgarcade.runs.store.table import step_table
from pgarcade.text import count


def episode_limit(run: Snapshot) -> int:
    """The most steps that an exported episode has."""
    if run.info.endless:
        return SCORING_STEPS
    return MAX_EPISODE_STEPS


def training_so_far(steps: int) -> str:
    """A milestone's label."""
    if not steps:
        return "untrained"
    return f"after {count(steps)} steps"


class Projector(ABC):
    """Gives an episode of any milestone of a saved run. `open_projector` makes one."""

    holds_last_step = False  # in a video, so that a short episode stays up for long enough to read
    pictures_are_paused = False  # an exported view shows the step's numbers, as a pause does

    def __init__(self, saved: Snapshot, seed: int, greedy: bool) -> None:
        self.saved = saved
        self.seed = seed
        self.greedy = greedy
        self.info = saved.info

    @abstractmethod
    def segments(self, milestone: int, most_steps: int = MAX_EPISODE_STEPS) -> Iterator[Segment]:
        """The episode that the seed chooses."""

    def recorded(self, milestone: int) -> list[Segment]:
        """Every episode that the checkpoint holds of this milestone."""
        return []


class GameProjector(Projector):
    """Plays a fresh episode."""

    def __init__(self, replayer: Replayer, seed: int, greedy: bool) -> None:
        super().__init__(replayer.saved, seed, greedy)
        self.info = replayer.trainer.info
        self._replayer = replayer
        self._camera = Camera(replayer.trainer)

    def segments(self, milestone: int, most_steps: int = MAX_EPISODE_STEPS) -> Iterator[Segment]:
        limit = min(most_steps, episode_limit(self.saved))
        self._replayer.begin(milestone, self.seed, self.greedy)
        while True:
            batch, rollout = self._replayer.advance()
            segment = self._camera.segment(batch, rollout, learned=False)
            yield segment
            played = segment.steps.step[-1] + 1
            if segment.steps.end[-1] or played >= limit:
                return


class AnswerProjector(Projector):
    """Gives the answers that a language model wrote in training, so it needs no model."""

    holds_last_step = True
    pictures_are_paused = True

    def segments(self, milestone: int, most_steps: int = MAX_EPISODE_STEPS) -> Iterator[Segment]:
        answers = self.recorded(milestone)
        yield answers[self.seed % len(answers)]

    def recorded(self, milestone: int) -> list[Segment]:
        return self.saved.answers(milestone, self.greedy)


@contextlib.contextmanager
def open_projector(
    saved: Snapshot, seed: int, greedy: bool, watched: bool = True
) -> Iterator[Projector]:
    """Unless it is `watched`, an environment is not asked for pictures of its own."""
    if saved.info.is_text:
        yield AnswerProjector(saved, seed, greedy)
        return
    with contextlib.closing(Replayer(saved, by_hand=False, watched=watched)) as replayer:
        yield GameProjector(replayer, seed, greedy)


def episode_table(run: Snapshot, milestone: int, seed: int, greedy: bool) -> dict[str, np.ndarray]:
    with open_projector(run, seed, greedy, watched=False) as projector:
        steps = Steps.join([segment.steps for segment in projector.segments(milestone)])
    return step_table(steps[: episode_limit(run)], projector.info)
