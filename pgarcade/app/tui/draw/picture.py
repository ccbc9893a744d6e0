"""Games, in half blocks: each cell shows two pixels, one above the other."""

import itertools

import numpy as np
from rich.segment import Segment

from pgarcade.app.tui.draw.lines import TextLine, beside, centred, fit, span, spread, style, wrapped
from pgarcade.render.palette import MARKERS, Palette
from pgarcade.render.view import Panel
from pgarcade.text import score

CHEQUER = 28  # the grey behind every other game of a grid


def picture(pixels: np.ndarray, width: int, height: int) -> list[TextLine]:
    """As large as fits. Small pictures grow by whole numbers, so that their pixels stay square."""
    rows, columns, _ = pixels.shape
    scale = min(width / columns, 2 * height / rows)
    if scale <= 0:
        return []
    if scale >= 1:
        pixels = pixels.repeat(int(scale), axis=0).repeat(int(scale), axis=1)
    else:
        size = (max(1, int(rows * scale)), max(1, int(columns * scale)))
        pixels = _shrunk(pixels, size) & 0xF0  # few colours draw fast
    codes = np.pad(pixels @ np.array([2**16, 2**8, 1]), ((0, len(pixels) % 2), (0, 0)), "edge")
    return [
        [
            _cells(*pair, len(list(run)))
            for pair, run in itertools.groupby(zip(upper, lower, strict=True))
        ]
        for upper, lower in zip(codes[::2].tolist(), codes[1::2].tolist(), strict=True)
    ]


def _shrunk(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each block takes its extreme furthest from the background, so that a small ball survives."""
    high = low = pixels
    for axis, wanted in enumerate(size):
        starts = np.arange(wanted) * pixels.shape[axis] // wanted
        high, low = np.maximum.reduceat(high, starts, axis), np.minimum.reduceat(low, starts, axis)
    background = np.median(high, axis=(0, 1))
    brighter, darker = (
        np.abs(each - background).sum(axis=2, keepdims=True) for each in (high, low)
    )
    return np.where(brighter >= darker, high, low)


def _cells(upper: int, lower: int, count: int) -> Segment:
    # Black is always the background, so that the shapes show even with no colour.
    if upper == lower:
        return (
            Segment("█" * count, style(f"#{upper:06x}", f"#{upper:06x}")) if upper else _dark(count)
        )
    glyph, front, back = ("▀", upper, lower) if upper else ("▄", lower, upper)
    return Segment(glyph * count, style(f"#{front:06x}", f"#{back:06x}"))


def _dark(count: int) -> Segment:
    return Segment(" " * count, style(None, "#000000"))


def mosaic(crowd: np.ndarray, width: int, height: int) -> np.ndarray:
    """As many copies as fit without losing pixels, and at least four."""
    _, rows, columns, _ = crowd.shape
    across = min(max(2, width // columns), 4)
    down = min(max(2, 2 * height // rows), 4, -(-len(crowd) // across))
    tiles = np.zeros((across * down, rows, columns, 3), dtype=np.uint8)
    tiles[: len(crowd)] = crowd[: len(tiles)]
    for index, tile in enumerate(tiles):
        if (index // across + index % across) % 2:
            tile[~tile.any(axis=2)] = CHEQUER
    return np.vstack(
        [np.hstack(list(row)) for row in tiles.reshape(down, across, *tiles.shape[1:])]
    )


def screen(panel: Panel, width: int, height: int, colours: Palette) -> list[TextLine]:
    if panel.crowd is not None:
        return picture(mosaic(panel.crowd, width, height), width, height)
    if panel.picture is None:
        return wrapped("This picture is no longer kept.", width, colours.muted)
    return picture(panel.picture, width, height)


def games(panels: tuple[Panel, ...], width: int, height: int, colours: Palette) -> list[TextLine]:
    """Side by side, each under its name and score. Where all will not fit, the focused one does."""
    room = max(1, width // 17)
    focused = next((index for index, panel in enumerate(panels) if panel.focused), 0)
    shown = panels[focused // room * room :][:room]
    column, blocks = width // max(len(shown), 1), []
    for panel in shown:
        block = screen(panel, column - 1, height - 1, colours)
        inner = max(Segment.get_line_length(block[0]) if block else 0, min(column - 1, 16))
        name, ink = panel.label or panel.note, colours.text if panel.label else colours.muted
        if panel.series is not None:
            name, ink = f"{MARKERS[panel.series % 8]} {name}", colours.series[panel.series % 8]
        flash = ("▲ " if panel.flash > 0 else "▼ ") * bool(panel.flash)
        total = [span(flash, colours.signed(panel.flash)), span(score(panel.score), bold=True)]
        on = colours.surface if panel.focused and len(panels) > 1 else None
        title = span(fit(name, inner - Segment.get_line_length(total) - 1), ink, on, bold=bool(on))
        blocks.append(centred([spread([title], total, inner), *block], column))
    return beside(blocks, column)
