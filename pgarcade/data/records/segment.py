"""What a trainer sends to be watched: one copy's steps, and pictures in bulk."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.credit import Estimator, Experience
from pgarcade.credit.leash import leashed
from pgarcade.data.records.group import Group
from pgarcade.data.records.steps import Steps, task_reward
from pgarcade.data.settings.spec import RunSpec

FRAME_OVERHEAD_BYTES = 150  # the Python objects around a compressed frame


@dataclass(frozen=True)
class _CompressedFrame:
    data: bytes
    shape: tuple[int, ...]
    dtype: np.dtype


class CompressedFrames:
    """Frames compressed one by one. An Atari frame shrinks from 100 kB to about 1."""

    def __init__(self, frames: Iterable[np.ndarray] = ()) -> None:
        self._frames: list[_CompressedFrame] = []
        self.nbytes = 0
        for frame in frames:
            self.append(frame)

    def append(self, frame: np.ndarray) -> None:
        data = zlib.compress(frame.tobytes(), zlib.Z_BEST_SPEED)
        self._frames.append(_CompressedFrame(data, frame.shape, frame.dtype))
        self.nbytes += len(data) + FRAME_OVERHEAD_BYTES

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> np.ndarray:
        frame = self._frames[index]
        return np.frombuffer(zlib.decompress(frame.data), frame.dtype).reshape(frame.shape)


Frames = CompressedFrames | np.ndarray


@dataclass
class Segment:
    """Copy 0's share of one batch, sent once its numbers are final."""

    steps: Steps
    spec: RunSpec  # the settings in force
    experience: Experience  # of every copy, so that any estimator can be recomputed
    # The history lets go of pictures before rows.
    inputs: Frames | None = None  # what the network was given
    seen: Frames | None = None  # the same, as colour pictures
    own: Frames | None = None  # the environment's own pictures
    crowd: Frames | None = None  # up to 16 copies at each step, for the grid
    start: dict[str, np.ndarray] | None = None  # copy 0's state, where it can be restored
    greedy: bool = False  # the actions were not sampled
    group: Group | None = None  # of a language model's answers
    answer: int = 0  # its place in that group

    @property
    def update(self) -> int:
        """How many updates the policy that played it had had."""
        return int(self.steps.update[0])

    @property
    def has_lost_pictures(self) -> bool:
        """The history has let go of them. An answer never had any."""
        return self.seen is None and self.group is None

    def with_its_group(self) -> list["Segment"]:
        """An answer brings the rest of its group. A game's segment comes alone."""
        if self.group is None:
            return [self]
        return answers_of(self.group, self.spec)

    def experience_under(self, estimator: Estimator) -> Experience:
        """What another estimator would have been given. It may take the leash in another way."""
        if self.group is None or not self.spec.kl:
            return self.experience
        steps = self.group.steps
        paid = task_reward(steps.reward, self.spec) * self.group.valid / steps.reward_scale
        drift = steps.log_prob - steps.ref_log_prob
        unleashed = replace(self.experience, rewards=_starting_from(paid, self.answer), leash=0.0)
        return leashed(unleashed, _starting_from(drift, self.answer), self.spec.kl, estimator)


def answers_of(group: Group, spec: RunSpec) -> list[Segment]:
    """Each answer as an episode of its own, with the others beside it for a what-if."""
    steps = group.steps
    settings = spec.at(int(steps.update[0, 0]))
    no_values = np.zeros((len(steps) + 1, len(group.prompts)))
    segments = []
    lengths = group.valid.sum(axis=0).tolist()
    for answer, length in enumerate(lengths):
        experience = Experience(
            rewards=_starting_from(steps.paid_reward, answer),
            terminated=_starting_from(steps.end > 0, answer),
            truncated=np.zeros_like(group.valid),
            valid=_starting_from(group.valid, answer),
            values=no_values,
            final_values=no_values[1:],
            reward_scale=steps.reward_scale[0, 0],
            leash=_starting_from(steps.leash, answer),
        )
        own_steps = steps[:length, answer]
        segments.append(Segment(own_steps, settings, experience, group=group, answer=answer))
    return segments


def _starting_from(column: np.ndarray, answer: int) -> np.ndarray:
    """A column of [token, answer], turned round so that this answer is copy 0."""
    return np.roll(column, -answer, axis=1)
