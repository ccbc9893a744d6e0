"""Pictures of any ordinary layout, made into one: height × width × planes, in bytes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from gymnasium import spaces
from PIL import Image

COLOUR_COUNTS = (1, 3, 4)
USUAL_RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))
LARGEST_TABLE = 4096
SHOWN_SIZE = 300  # the longer side of a rendering kept for watching
PLANE_COLOURS = np.array(
    [[40, 170, 255], [255, 190, 0], [235, 50, 60], [255, 255, 255], [0, 190, 0], [190, 90, 255]],
    dtype=np.uint8,
)


def is_picture(space: spaces.Space) -> bool:
    if not isinstance(space, spaces.Box | spaces.MultiBinary):
        return False
    sides = sorted(space.shape)
    if len(sides) in (3, 4):
        return sides[-2] >= 2
    if len(sides) != 2 or sides[0] < 3:
        return False
    # A flat table is a grey picture only if its bounds are those of brightness.
    return isinstance(space, spaces.MultiBinary) or bool(
        np.all(space.low == 0) and (np.all(space.high == 1) or np.all(space.high == 255))
    )


def is_plain(space: spaces.Space) -> bool:
    if not isinstance(space, spaces.Box) or space.dtype == bool:
        return True
    return bool(space.dtype == np.uint8 and space.low.max() == 0 and space.high.min() == 255)


def is_table(seen: np.ndarray) -> bool:
    """Whether arrays that are shaped like pictures hold measurements, which bytes would blur."""
    if seen[0].size > LARGEST_TABLE or seen.dtype.itemsize == 1:
        return False
    values = seen.astype(np.float64)
    largest, ranges = np.abs(values).max(), np.ptp(values, axis=0)
    moving = ranges[ranges > 0]
    if largest > 256 or (seen.ndim == 3 and min(seen.shape[1:]) < 8):
        return True
    # A picture's pixels change by much of its brightness. A table's cells each keep near a value.
    return bool(moving.size and np.median(moving) < largest / 32)


@dataclass(frozen=True)
class Layout:
    """How one environment lays out its pictures."""

    channels_first: bool
    low: float
    high: float
    size: tuple[int, int] | None = None  # height and width to resize to
    drop_alpha: bool = False

    @classmethod
    def of(
        cls, example: np.ndarray, space: spaces.Space | None = None, seen: np.ndarray | None = None
    ) -> Self:
        shape = example.shape[-3:]
        channels_first = len(shape) == 3 and _channels_come_first(shape)
        low, high = _range(example, space)
        if seen is not None:
            low, high = _true_range(seen, (low, high))
        planes = cls(channels_first, low, high).convert(example)
        opaque = planes.shape[-1] == 4 and bool(np.all(planes[..., 3] == 255))
        # Four white frames in a stack look opaque too, but a stack comes channels first.
        stack = channels_first and bool(np.all(planes == 255))
        return cls(channels_first, low, high, drop_alpha=opaque and not stack)

    def convert(self, picture: np.ndarray) -> np.ndarray:
        if picture.ndim == 2:
            picture = picture[..., None]
        elif self.channels_first:
            picture = np.moveaxis(picture, -3, -1)
        if picture.ndim == 4:  # a stack of colour frames
            picture = np.concatenate(list(picture), axis=-1)
        if self.drop_alpha:
            picture = picture[..., :3]
        if picture.dtype != np.uint8 or (self.low, self.high) != (0, 255):
            scaled = (picture.astype(np.float32) - self.low) * (255 / (self.high - self.low))
            picture = np.rint(scaled).clip(0, 255).astype(np.uint8)
        return resize(picture, self.size) if self.size else picture


def _channels_come_first(shape: tuple[int, ...]) -> bool:
    first, last = shape[0], shape[-1]
    if (first in COLOUR_COUNTS) != (last in COLOUR_COUNTS):
        return first in COLOUR_COUNTS and (first < last or shape[1] == last)
    return first < last and shape[1] != first


def _range(example: np.ndarray, space: spaces.Space | None) -> tuple[float, float]:
    if isinstance(space, spaces.Box):
        low, high = float(space.low.min()), float(space.high.max())
        if 0 < high - low < 2**17:
            return low, high
    if example.dtype == np.uint8 or example.max() > 1:
        return 0, 255
    return (-1 if example.min() < 0 else 0), 1


def _true_range(seen: np.ndarray, declared: tuple[float, float]) -> tuple[float, float]:
    """The first likely range that holds what was seen, and does not leave it nearly black."""
    least, most = float(seen.min()), float(seen.max())
    if least == most and declared[0] <= least <= declared[1]:
        return declared
    for low, high in (declared, *USUAL_RANGES):
        span = high - low
        exact = seen.dtype.kind != "f" and span <= 255  # each whole number gets a byte of its own
        slack = 0 if exact else span / 4  # for noise that strays past black or white
        if low - slack <= least <= most <= high + slack and (exact or most - least >= span / 32):
            return low, high
    return (least, most) if least < most else declared


def fitted(height: int, width: int, longest: int) -> tuple[int, int]:
    """The same proportions, with the longer side at `longest`."""
    scale = longest / max(height, width)
    return max(1, round(height * scale)), max(1, round(width * scale))


def resize(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Averages over areas, so that a one-pixel ball grows faint but does not vanish."""
    if picture.shape[:2] == size:
        return picture
    layers = [picture] if picture.shape[-1] == 3 else list(np.moveaxis(picture, -1, 0))
    small = [Image.fromarray(layer).resize(size[::-1], Image.Resampling.BOX) for layer in layers]
    return np.dstack([np.asarray(layer) for layer in small])


def for_watching(rendered: object) -> np.ndarray:
    array = np.asarray(rendered)
    picture = to_rgb(Layout.of(array).convert(array))
    height, width, _ = picture.shape
    return resize(picture, fitted(height, width, min(max(height, width), SHOWN_SIZE))).copy()


def to_rgb(pictures: np.ndarray) -> np.ndarray:
    """Any number of planes as colour. Planes that are not colours each get one."""
    planes = pictures.shape[-1]
    if planes == 1:
        return pictures.repeat(3, axis=-1)
    if planes % 3 == 0:
        return pictures[..., -3:]
    colours = PLANE_COLOURS[np.arange(planes) % len(PLANE_COLOURS)] / 255
    return (pictures[..., None] * colours).max(axis=-2).astype(np.uint8)


def state_picture(states: np.ndarray) -> np.ndarray:
    """A vector as a square of cells: blue above zero, amber below."""
    side = min(int(np.ceil(np.sqrt(states.shape[-1]))), 32)
    cells = np.zeros((len(states), side * side, 1), dtype=np.float32)
    cells[:, : states.shape[-1], 0] = np.tanh(2 * states[:, : side * side])
    colours = np.where(cells > 0, PLANE_COLOURS[0], PLANE_COLOURS[1]) * np.abs(cells)
    return colours.astype(np.uint8).reshape(len(states), side, side, 3)
