"""Turning a batch into what the app shows of it."""

from dataclasses import replace

import numpy as np

from pgarcade.data.records.segment import CompressedFrames, Frames, Segment
from pgarcade.data.records.steps import Batch
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.trainer import Trainer

CROWD, OWN_CROWD = 16, 4  # an outside environment is slow to draw


class Camera:
    """Follows copy 0. It only reads: nothing here draws from a random stream or moves a weight."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer, self._env = trainer, trainer.collectors[0].env
        self._own, self._own_crowd = CompressedFrames(), CompressedFrames()
        self.grid = False  # whether to film the other copies too
        self._start: dict[str, np.ndarray] | None = None
        trainer.collectors[0].before_step = self._shoot

    def _shoot(self) -> None:
        if self._start is None and self._trainer.info.restorable:
            self._start = {name: array[:1] for name, array in self._env.state().items()}
        if pictures := self._env.own_pictures(OWN_CROWD if self.grid else 1):
            self._own.append(pictures[0])
        if len(pictures) > 1:
            self._own_crowd.append(np.array(pictures))

    def segment(self, batch: Batch, rollout: Rollout, learned: bool) -> Segment:
        length = int(rollout.valid[:, 0].sum())
        observations = rollout.observations
        inputs = observations[rollout.rows[:length, 0]]
        own, self._own = self._own, CompressedFrames()
        start, self._start = self._start, None
        steps = batch.of_copy(0)
        if learned:
            after, log_prob = self._trainer.policy.reconsider(inputs, steps.action, steps.record)
            steps = replace(steps, record_after=after, log_prob_after=log_prob)
        else:  # a replay shows one episode for each seed
            steps = steps[steps.by_episode()[0]]
        crowd_frames: Frames | None = None
        own_crowd, self._own_crowd = self._own_crowd, CompressedFrames()
        if len(own_crowd) >= length and batch.spec.sharing == 1:
            crowd_frames = own_crowd
        elif self.grid:
            # A copy whose episode is over stays on its last picture.
            rows = np.maximum.accumulate(np.where(rollout.valid, rollout.rows, 0)[:length, :CROWD])
            crowd_frames = self._crowd(observations, rows)
        small = self._trainer.info.builtin
        return Segment(
            steps=steps,
            spec=batch.spec,
            experience=batch.experience,
            inputs=inputs if small else CompressedFrames(inputs),
            seen=inputs
            if small
            else CompressedFrames(self._env.view(each)[0] for each in np.split(inputs, length)),
            own=own if len(own) >= length else None,
            crowd=crowd_frames,
            start=start,
            greedy=self._trainer.collectors[0].choose == self._trainer.policy.distribution.greedy,
        )

    def _crowd(self, observations: np.ndarray, rows: np.ndarray) -> Frames:
        if self._trainer.info.builtin:
            return observations[rows]
        return CompressedFrames(self._env.view(observations[row]) for row in rows)

    def standing(self) -> np.ndarray:
        own = self._env.own_pictures(1)
        return (own or self._env.view(self._trainer.collectors[0].observations[:1]))[0]
