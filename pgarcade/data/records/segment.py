"""What a trainer sends to be watched: one copy's steps, and pictures in bulk."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pgarcade.credit import Experience
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.spec import RunSpec


class CompressedFrames:
    """Frames compressed one by one. An Atari frame shrinks from 100 kB to about 1."""

    def __init__(self, frames: Iterable[np.ndarray] = ()) -> None:
        self._frames: list[tuple[bytes, tuple[int, ...], np.dtype]] = []
        self.nbytes = 0
        for frame in frames:
            self.append(frame)

    def append(self, frame: np.ndarray) -> None:
        packed = zlib.compress(frame.tobytes(), 1)
        self._frames.append((packed, frame.shape, frame.dtype))
        self.nbytes += len(packed) + 150

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> np.ndarray:
        packed, shape, dtype = self._frames[index]
        return np.frombuffer(zlib.decompress(packed), dtype).reshape(shape)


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
    prompt: str = ""  # a language model's
    answer: int = 0  # its place in its group
