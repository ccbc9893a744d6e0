"""Pictures in bulk."""

import zlib
from collections.abc import Iterable

import numpy as np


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
