"""Pixels as half blocks: each cell of the terminal shows two, one above the other."""

import itertools

import numpy as np
from rich.segment import Segment

from pgarcade.render.lines import TextLine, style

BLACK = 0x000000
CHANNEL_VALUES = np.array([0x10000, 0x100, 0x1])  # of red, green and blue in 0xRRGGBB
FEW_SHADES = 0xF0  # a picture with few colours draws fast


def half_blocks(pixels: np.ndarray, width: int, height: int) -> list[TextLine]:
    """As large as fits. Small pictures grow by whole numbers, so that their pixels stay square."""
    rows, columns, _ = pixels.shape
    scale = min(width / columns, 2 * height / rows)
    if scale <= 0:
        return []
    if scale >= 1:
        pixels = pixels.repeat(int(scale), axis=0).repeat(int(scale), axis=1)
    else:
        size = (max(1, int(rows * scale)), max(1, int(columns * scale)))
        pixels = _shrunk(pixels, size) & FEW_SHADES

    codes = (pixels @ CHANNEL_VALUES).tolist()
    if len(codes) % 2 == 1:
        codes.append(codes[-1])
    lines = []
    for upper_row, lower_row in zip(codes[::2], codes[1::2], strict=True):
        runs = itertools.groupby(zip(upper_row, lower_row, strict=True))
        lines.append([_cells(upper, lower, len(list(run))) for (upper, lower), run in runs])
    return lines


def _shrunk(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each block takes its extreme furthest from the background, so that a small ball survives."""
    brightest = pixels
    darkest = pixels
    for axis, wanted in enumerate(size):
        starts = np.arange(wanted) * pixels.shape[axis] // wanted
        brightest = np.maximum.reduceat(brightest, starts, axis)
        darkest = np.minimum.reduceat(darkest, starts, axis)
    background = np.median(brightest, axis=(0, 1))
    brighter_by = np.abs(brightest - background).sum(axis=2, keepdims=True)
    darker_by = np.abs(darkest - background).sum(axis=2, keepdims=True)
    return np.where(brighter_by >= darker_by, brightest, darkest)


def _cells(upper: int, lower: int, count: int) -> Segment:
    # Black is always the background, so that the shapes show even with no colour.
    upper_colour = f"#{upper:06x}"
    lower_colour = f"#{lower:06x}"
    if upper == lower == BLACK:
        return Segment(" " * count, style(None, on=lower_colour))
    if upper == lower:
        return Segment("█" * count, style(upper_colour, on=upper_colour))
    if upper == BLACK:
        return Segment("▄" * count, style(lower_colour, on=upper_colour))
    return Segment("▀" * count, style(upper_colour, on=lower_colour))
