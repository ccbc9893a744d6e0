"""One episode of a saved policy, played out in this process."""

import contextlib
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


def episode_limit(run: Snapshot) -> int:
    return SCORING_STEPS if run.info.endless else MAX_EPISODE_STEPS


class Projector(contextlib.ExitStack):
    """Plays any milestone of a saved run. A language model's answers were recorded instead."""

    def __init__(self, saved: Snapshot, seed: int, greedy: bool, watched: bool = True) -> None:
        super().__init__()
        self.saved, self.seed, self._greedy, self.info = saved, seed, greedy, saved.info
        if not saved.info.is_text:
            self._replayer = self.enter_context(contextlib.closing(Replayer(saved, False, watched)))
            self._camera, self.info = Camera(self._replayer.trainer), self._replayer.trainer.info

    def segments(self, milestone: int, most_steps: int = MAX_EPISODE_STEPS) -> Iterator[Segment]:
        if self.info.is_text:
            answers = self.saved.answers(milestone, self._greedy)
            yield answers[self.seed % len(answers)]
            return
        self._replayer.begin(milestone, self.seed, self._greedy)
        while True:
            yield (segment := self._camera.segment(*self._replayer.advance(), learned=False))
            played = segment.steps.step[-1] + 1
            if segment.steps.end[-1] or played >= min(most_steps, episode_limit(self.saved)):
                return


def episode_table(run: Snapshot, milestone: int, seed: int, greedy: bool) -> dict[str, np.ndarray]:
    with Projector(run, seed, greedy, watched=False) as projector:
        steps = Steps.join([segment.steps for segment in projector.segments(milestone)])
    return step_table(steps[: episode_limit(run)], projector.info)
