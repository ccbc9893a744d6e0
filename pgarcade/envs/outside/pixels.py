"""Pictures of any ordinary layout, made into one: height × width × planes, in bytes."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from gymnasium import spaces
from PIL import Image

COLOUR_COUNTS = (1, 3, 4)  # the planes of grey, RGB and RGBA
LARGEST_TABLE = 4096  # numbers
SMALLEST_GREY_SIDE = 8  # a flat array of floats with a shorter side is a table
WIDEST_RANGE = 2**17  # wider bounds only mean "no limit"
FAINTEST = 1 / 32  # a change by less than this share of the range is hard to see
SHOWN_SIZE = 300  # the longer side of a rendering kept for watching
LARGEST_STATE_SIDE = 32  # cells, in the picture of a vector

BLUE = (40, 170, 255)
AMBER = (255, 190, 0)
PLANE_COLOURS = np.array(
    [BLUE, AMBER, (235, 50, 60), (255, 255, 255), (0, 190, 0), (190, 90, 255)], dtype=np.uint8
)


class Range(NamedTuple):
    """The values that stand for black and for white."""

    low: float
    high: float


USUAL_RANGES = (Range(0.0, 1.0), Range(-1.0, 1.0), Range(0.0, 255.0))


def is_picture(space: spaces.Space) -> bool:
    """Whether it is shaped like one."""
    if not isinstance(space, spaces.Box | spaces.MultiBinary):
        return False
    sides = sorted(space.shape)
    if len(sides) in (3, 4):
        second_longest = sides[-2]
        return second_longest >= 2
    if len(sides) != 2 or min(sides) < 3:
        return False
    if isinstance(space, spaces.MultiBinary):
        return True
    # A flat table is a grey picture only if its bounds are those of brightness.
    starts_at_black = np.all(space.low == 0)
    ends_at_white = np.all(space.high == 1) or np.all(space.high == 255)
    return bool(starts_at_black and ends_at_white)


def is_plain(space: spaces.Space) -> bool:
    """Whether it holds switches, or bytes from 0 to 255."""
    if not isinstance(space, spaces.Box) or space.dtype == bool:
        return True
    return bool(space.dtype == np.uint8 and space.low.max() == 0 and space.high.min() == 255)


def is_table(sample: np.ndarray) -> bool:
    """Whether arrays that are shaped like pictures hold measurements, which bytes would blur.

    `sample` is several of them, stacked on the first axis.
    """
    one = sample[0]
    if one.size > LARGEST_TABLE or sample.dtype.itemsize == 1:
        return False
    values = sample.astype(np.float64)
    largest = np.abs(values).max()
    is_too_bright = largest > 256
    is_too_narrow = one.ndim == 2 and min(one.shape) < SMALLEST_GREY_SIDE
    if is_too_bright or is_too_narrow:
        return True
    # A picture's pixels change by much of its brightness. A table's cells each keep near a value.
    changes = np.ptp(values, axis=0)
    moving = changes[changes > 0]
    return moving.size > 0 and bool(np.median(moving) < FAINTEST * largest)


@dataclass(frozen=True)
class Layout:
    """How one environment lays out its pictures."""

    channels_first: bool
    low: float  # black
    high: float  # white
    size: tuple[int, int] | None = None  # height and width to resize to
    drop_alpha: bool = False

    @classmethod
    def of(
        cls,
        example: np.ndarray,
        space: spaces.Space | None = None,
        sample: np.ndarray | None = None,
    ) -> Self:
        """The layout of one picture. A `sample` of several corrects its declared range."""
        channels_first = example.ndim >= 3 and _channels_come_first(example.shape[-3:])
        brightness = _declared_range(example, space)
        if sample is not None:
            brightness = _true_range(sample, brightness)
        layout = cls(channels_first, low=brightness.low, high=brightness.high)

        planes = layout.convert(example)
        is_opaque = planes.shape[-1] == 4 and bool(np.all(planes[..., 3] == 255))
        # Four white frames in a stack look opaque too, but a stack comes channels first.
        is_white_stack = channels_first and bool(np.all(planes == 255))
        return replace(layout, drop_alpha=is_opaque and not is_white_stack)

    def convert(self, picture: np.ndarray) -> np.ndarray:
        if picture.ndim == 2:
            picture = picture[..., None]
        elif self.channels_first:
            picture = np.moveaxis(picture, -3, -1)
        if picture.ndim == 4:  # a stack of colour frames
            picture = np.concatenate(list(picture), axis=-1)
        if self.drop_alpha:
            picture = picture[..., :3]

        is_in_bytes = picture.dtype == np.uint8 and self.low == 0 and self.high == 255
        if not is_in_bytes:
            scale = 255 / (self.high - self.low)
            scaled = (picture.astype(np.float32) - self.low) * scale
            picture = np.rint(scaled).clip(0, 255).astype(np.uint8)
        if self.size:
            picture = resize(picture, self.size)
        return picture


def _channels_come_first(shape: tuple[int, ...]) -> bool:
    """The planes are on the shorter of the outer axes, unless the other two make a square."""
    first, middle, last = shape
    first_may_be_colours = first in COLOUR_COUNTS
    last_may_be_colours = last in COLOUR_COUNTS
    if first_may_be_colours and not last_may_be_colours:
        return first < last or middle == last
    if last_may_be_colours and not first_may_be_colours:
        return False
    return first < last and middle != first


def _declared_range(example: np.ndarray, space: spaces.Space | None) -> Range:
    """The space's bounds or, where it has none to speak of, a guess from one picture."""
    if isinstance(space, spaces.Box):
        bounds = Range(float(space.low.min()), float(space.high.max()))
        if 0 < bounds.high - bounds.low < WIDEST_RANGE:
            return bounds
    if example.dtype == np.uint8 or example.max() > 1:
        return Range(0, 255)
    if example.min() < 0:
        return Range(-1, 1)
    return Range(0, 1)


def _true_range(sample: np.ndarray, declared: Range) -> Range:
    """The first likely range that holds what was seen, and does not leave it nearly black."""
    seen = Range(float(sample.min()), float(sample.max()))
    is_blank = seen.low == seen.high
    if is_blank and declared.low <= seen.low <= declared.high:
        return declared
    for candidate in (declared, *USUAL_RANGES):
        if _suits(candidate, seen, whole_numbers=sample.dtype.kind != "f"):
            return candidate
    if is_blank:
        return declared
    return seen


def _suits(candidate: Range, seen: Range, whole_numbers: bool) -> bool:
    span = candidate.high - candidate.low
    if whole_numbers and span <= 255:  # each gets a byte of its own
        return candidate.low <= seen.low and seen.high <= candidate.high
    slack = span / 4  # for noise that strays past black or white
    holds_it = candidate.low - slack <= seen.low and seen.high <= candidate.high + slack
    is_visible = seen.high - seen.low >= FAINTEST * span
    return holds_it and is_visible


def fitted(height: int, width: int, longest: int) -> tuple[int, int]:
    """The same proportions, with the longer side at `longest`."""
    scale = longest / max(height, width)
    return max(1, round(height * scale)), max(1, round(width * scale))


def resize(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Averages over areas, so that a one-pixel ball grows faint but does not vanish."""
    if picture.shape[:2] == size:
        return picture
    height, width = size
    layers = [picture]
    if picture.shape[-1] != 3:  # Pillow takes RGB, or one plane at a time
        layers = list(np.moveaxis(picture, -1, 0))
    resized = []
    for layer in layers:
        image = Image.fromarray(layer).resize((width, height), Image.Resampling.BOX)
        resized.append(np.asarray(image))
    return np.dstack(resized)


def for_watching(rendered: object) -> np.ndarray:
    """A copy of any picture, in RGB and no larger than the window needs."""
    array = np.asarray(rendered)
    picture = to_rgb(Layout.of(array).convert(array))
    height, width, _ = picture.shape
    longest = min(max(height, width), SHOWN_SIZE)
    return resize(picture, fitted(height, width, longest)).copy()


def to_rgb(pictures: np.ndarray) -> np.ndarray:
    """Any number of planes as colour. Planes that are not colours each get one."""
    planes = pictures.shape[-1]
    if planes == 1:
        return pictures.repeat(3, axis=-1)
    if planes % 3 == 0:  # the newest of a stack of RGB frames
        return pictures[..., -3:]
    colours = PLANE_COLOURS[np.arange(planes) % len(PLANE_COLOURS)] / 255
    tinted_planes = pictures[..., None] * colours
    return tinted_planes.max(axis=-2).astype(np.uint8)


def state_picture(states: np.ndarray) -> np.ndarray:
    """Each vector as a square of cells: blue above zero, amber below."""
    copies, features = states.shape
    side = min(math.ceil(math.sqrt(features)), LARGEST_STATE_SIDE)
    shown = min(features, side * side)
    cells = np.zeros((copies, side * side, 1), dtype=np.float32)
    cells[:, :shown, 0] = np.tanh(2 * states[:, :shown])
    hues = np.where(cells > 0, BLUE, AMBER).astype(np.uint8)
    colours = hues * np.abs(cells)
    return colours.astype(np.uint8).reshape(copies, side, side, 3)
