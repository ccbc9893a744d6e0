"""Games, in half blocks: each cell shows two pixels, one above the other."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from rich.segment import Segment

from pgarcade.app.tui.draw import gauges, lines
from pgarcade.app.tui.draw.answers import answers
from pgarcade.app.tui.draw.lines import TextLine, beside, fit, middled, padded, span, spread, style
from pgarcade.render.art.scenes import scene
from pgarcade.render.art.sprites import composed
from pgarcade.render.palette import MARKERS, Palette
from pgarcade.render.view import Motion, Panel, View
from pgarcade.text import score

LEAST_ART = 24  # pixels a side. With fewer, the policy's own are the clearer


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
    drawn = []
    for upper, lower in zip(codes[::2].tolist(), codes[1::2].tolist(), strict=True):
        runs = itertools.groupby(zip(upper, lower, strict=True))
        drawn.append([_cells(*pair, len(list(run))) for pair, run in runs])
    return drawn


def _shrunk(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each block takes its extreme furthest from the background, so that a small ball survives."""
    high = low = pixels
    for axis, wanted in enumerate(size):
        starts = np.arange(wanted) * pixels.shape[axis] // wanted
        high, low = np.maximum.reduceat(high, starts, axis), np.minimum.reduceat(low, starts, axis)
    background = np.median(high, axis=(0, 1))
    brighter = np.abs(high - background).sum(axis=2, keepdims=True)
    darker = np.abs(low - background).sum(axis=2, keepdims=True)
    return np.where(brighter >= darker, high, low)


def _cells(upper: int, lower: int, count: int) -> Segment:
    # Black is always the background, so that the shapes show even with no colour.
    if not upper and not lower:
        return Segment(" " * count, style(None, "#000000"))
    if upper == lower:
        return Segment("█" * count, style(f"#{upper:06x}", f"#{upper:06x}"))
    glyph, front, back = ("▀", upper, lower) if upper else ("▄", lower, upper)
    return Segment(glyph * count, style(f"#{front:06x}", f"#{back:06x}"))


def game(
    pixels: np.ndarray | None, art: str, width: int, height: int, motion: Motion | None = None
) -> list[TextLine]:
    """As the art of the game of that name, if there is one and it has the room."""
    if pixels is None:
        return lines.wrapped("This picture is no longer kept.", width, "#888888")
    if art and (side := min(width, 2 * height) // 2 * 2) >= LEAST_ART:
        pixels = composed(scene(art, pixels, motion), side, smooth=False)
    return picture(pixels, width, height)


def screen(view: View, panel: Panel, width: int, height: int) -> list[TextLine]:
    """One game or, of a grid, as many copies as can be made out."""
    art = "" if view.swapped else view.game
    if panel.crowd is None:
        return game(panel.seen if view.swapped else panel.picture, art, width, height, panel.motion)
    across = min(max(2, width // 30), math.ceil(len(panel.crowd) ** 0.5))
    each = width // across
    tiles = [game(copy, art, each - 1, height // across) for copy in panel.crowd[: across**2]]
    rows = (beside(tiles[start : start + across], each) for start in range(0, len(tiles), across))
    return [line for row in rows for line in row]


def games(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    """Side by side, each under its name and score. Where all will not fit, the focused one does."""
    panels = view.panels
    room = max(1, width // (36 if panels[0].answers else 17))
    focused = next((index for index, panel in enumerate(panels) if panel.focused), 0)
    shown = panels[focused // room * room :][:room]
    column, blocks = width // max(len(shown), 1), []
    for panel in shown:
        if panel.answers:
            ink = colours.text if panel.series is None else colours.series[panel.series % 8]
            named = [[span(panel.label, ink, bold=True)]] if panel.label else []
            blocks.append(named + answers(panel.answers, column - 2, height - len(named), colours))
            continue
        block = screen(view, panel, column - 1 if len(shown) > 1 else column, height - 1)
        inner = max(Segment.get_line_length(block[0]) if block else 0, min(column - 1, 16))
        name, ink = panel.label or panel.note, colours.text if panel.label else colours.muted
        if panel.series is not None:
            name, ink = f"{MARKERS[panel.series % 8]} {name}", colours.series[panel.series % 8]
        word = span("score " if inner > 30 else "", colours.muted)
        total = [word, span(score(panel.score), bold=True)]
        if reward := panel.motion.reward:
            total.insert(0, span("▲ " if reward > 0 else "▼ ", colours.signed(reward)))
        on = colours.surface if panel.focused and len(panels) > 1 else None
        title = span(fit(name, inner - Segment.get_line_length(total) - 1), ink, on, bold=bool(on))
        blocks.append(middled([spread([title], total, inner), *block], column, height))
    return beside(blocks, column)


def seen_and_choice(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    """The other picture, which is usually the policy's own, beside its chances."""
    panel, side = view.panels[0], min(2 * height, width // 2 - 1)
    other, art = (panel.picture, view.game) if view.swapped else (panel.seen, "")
    left = [] if other is None else game(other, art, side, height)
    taken = Segment.get_line_length(left[0]) + 1 if left else 0
    right = middled(gauges.policy(panel.choice, width - taken, height, colours), 0, height)
    left = middled(left, 0, height)
    pairs: Iterator[tuple[TextLine, TextLine]] = itertools.zip_longest(left, right, fillvalue=[])
    return [[*padded(a, taken), *b] for a, b in pairs]
