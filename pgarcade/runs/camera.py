"""Turning a batch into what the app shows of it."""

from dataclasses import replace

import numpy as np

from pgarcade.data.records.segment import CompressedFrames, Frames, Segment
from pgarcade.data.records.steps import Batch, Steps
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.trainer import Trainer

CROWD = 16  # the copies that the grid shows
OWN_CROWD = 4  # fewer where the environment draws its own pictures, which is slow


class Camera:
    """Follows copy 0. It only reads: nothing here draws from a random stream or moves a weight."""

    def __init__(self, trainer: Trainer) -> None:
        self.grid = False  # whether to film the other copies too
        self._trainer = trainer
        self._collector = trainer.collectors[0]
        self._env = self._collector.env
        # What has been filmed since the last segment.
        self._own = CompressedFrames()
        self._own_crowd = CompressedFrames()
        self._start: dict[str, np.ndarray] | None = None
        self._collector.before_step = self._shoot

    def _shoot(self) -> None:
        """Keep what only the environment can give: its state, and the pictures that it draws."""
        if self._start is None and self._trainer.info.restorable:
            self._start = {name: array[:1] for name, array in self._env.state().items()}
        copies = OWN_CROWD if self.grid else 1
        pictures = self._env.own_pictures(copies)
        if pictures:
            self._own.append(pictures[0])
        if len(pictures) > 1:
            self._own_crowd.append(np.array(pictures))

    def segment(self, batch: Batch, rollout: Rollout, learned: bool) -> Segment:
        """Copy 0's part of the batch. `learned` says whether an update has been made from it."""
        length = int(rollout.valid[:, 0].sum())
        observations = rollout.observations[rollout.rows[:length, 0]]
        steps = self._steps(batch, observations, learned)

        inputs: Frames = observations
        seen: Frames = observations
        if not self._trainer.info.builtin:  # its pictures may be large
            inputs = CompressedFrames(observations)
            each_step = np.split(observations, length)
            seen = CompressedFrames(self._env.view(step)[0] for step in each_step)
        own = None
        if len(self._own) >= length:
            own = self._own

        segment = Segment(
            steps=steps,
            spec=batch.spec,
            experience=batch.experience,
            inputs=inputs,
            seen=seen,
            own=own,
            crowd=self._crowd(batch, rollout, length),
            start=self._start,
            greedy=self._collector.choose == self._trainer.policy.distribution.greedy,
        )
        self._own = CompressedFrames()
        self._own_crowd = CompressedFrames()
        self._start = None
        return segment

    def _steps(self, batch: Batch, observations: np.ndarray, learned: bool) -> Steps:
        steps = batch.of_copy(0)
        if not learned:  # a replay shows one episode for each seed
            first_episode = steps.by_episode()[0]
            return steps[first_episode]
        record, log_prob = self._trainer.policy.reconsider(observations, steps.action, steps.record)
        return replace(steps, record_after=record, log_prob_after=log_prob)

    def _crowd(self, batch: Batch, rollout: Rollout, length: int) -> Frames | None:
        """The grid's pictures of the first few copies, at each step."""
        if len(self._own_crowd) >= length and batch.spec.sharing == 1:
            return self._own_crowd
        if not self.grid:
            return None
        played_rows = np.where(rollout.valid, rollout.rows, 0)[:length, :CROWD]
        # A copy whose episode is over stays on its last picture.
        rows = np.maximum.accumulate(played_rows)
        if self._trainer.info.builtin:
            return rollout.observations[rows]
        return CompressedFrames(self._env.view(rollout.observations[row]) for row in rows)

    def standing(self) -> np.ndarray:
        """A picture of copy 0 as it is now."""
        own = self._env.own_pictures(1)
        if own:
            return own[0]
        return self._env.view(self._collector.observations[:1])[0]
