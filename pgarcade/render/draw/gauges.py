"""A game's picture, and the instruments around it."""

from collections.abc import Sequence

import numpy as np

from pgarcade.render.fonts import font_for, width_of
from pgarcade.render.page import Page
from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import Box, Picture
from pgarcade.render.view import Panel, Table
from pgarcade.text import score

UNLIT = (22, 29, 42)
LED_LIMIT = 32  # pictures up to this many pixels a side are drawn as LEDs


def picture(page: Page, pixels: np.ndarray | None, box: Box) -> Box:
    """As large as fits. Returns its frame."""
    if pixels is None:
        page.paragraph("This picture is no longer kept", box, 28, page.colours.muted)
        return box.fitted(1, 1)
    rows, columns, _ = pixels.shape
    frame = box.fitted(columns, rows)
    inner, is_small = frame.inset(frame.width / 60), max(rows, columns) <= LED_LIMIT
    if is_small:
        pixels = np.where((pixels <= UNLIT).all(axis=2, keepdims=True), UNLIT, pixels)
    page.rect(frame, "#000000", frame.width / 30)
    leds = is_small and inner.width * page.scale >= 10 * columns
    page.shapes.append(Picture(pixels.astype(np.uint8), inner, leds))
    return frame


def game(page: Page, panel: Panel, box: Box) -> None:
    if panel.crowd is not None:
        tiles = box.tiles(len(panel.crowd), 8, 0.8 if panel.ranks else 1)
        for index, (pixels, tile) in enumerate(zip(panel.crowd, tiles, strict=True)):
            if panel.ranks:
                tile = tile.fitted(1, 1.25)
                below, (paid, weight) = (
                    tile.take_bottom(tile.width / 4),
                    panel.ranks[index].split("\t"),
                )
                inks = (f"{paid}   ", page.colours.text), (weight, page.colours.by_sign(weight[2:]))
                page.spans(inks, below, 26)
            picture(page, pixels, tile)
        return
    frame, edge = picture(page, panel.picture, box), page.colours.line
    if panel.series is not None:  # here a colour names the runner, and not a reward's sign
        page.rect(frame, page.colours.series[panel.series % 8], frame.width / 30, 3)
        return
    if panel.flash:
        ink = DARK.signed(panel.flash)  # the game's screen is dark in both themes
        edge = mix(edge, ink, panel.flash_strength)
        page.text(score(panel.flash), frame.at(0.95, 0.1), frame.width / 8, ink, 1, bold=True)
    page.rect(frame, edge, frame.width / 30, frame.width / (70 if panel.flash else 240))


def strip(
    page: Page,
    weights: Sequence[float],
    rewards: Sequence[float],
    cursor: int,
    box: Box,
    margin: float = 6,
) -> None:
    """Each step's weight as a bar, up or down, with a triangle on each reward."""
    page.plate(box)
    inner, middle, signed = box.inset(margin, 0), box.at()[1], page.colours.signed
    width = inner.width / max(len(weights), 30 if margin else 1)
    reach = box.height * (0.32 if any(rewards) else 0.45) / (max(map(abs, weights), default=0) or 1)
    half = min(box.height * 0.09, max(width, 3) * 1.4)
    band = Box(inner.x + (cursor + 0.5) * width - 6, box.y, 12, box.height)
    page.rect(band, mix(page.colours.surface, page.colours.accent, 0.45), 3)
    for index, (weight, reward) in enumerate(zip(weights, rewards, strict=True)):
        x, tall = inner.x + (index + 0.5) * width, max(1.0, abs(weight) * reach)
        bar = Box(x - width / 2, middle - tall * (weight > 0), max(1, width - 1), tall)
        page.rect(bar, signed(weight))
        if reward:
            tip, base = (middle - np.sign(reward) * box.height * part for part in (0.48, 0.35))
            page.polygon([(x, tip), (x - half, base), (x + half, base)], signed(reward))


def facts(page: Page, pairs: Sequence[tuple[str, str]], box: Box) -> None:
    for (name, value), row in zip(pairs, box.grid(1, max(len(pairs), 1)), strict=False):
        size, half = min(30, row.height * 0.72), row.width * 0.6
        taken = page.text(value, row.at(1), size, page.colours.text, 1, bold=True, room=half)
        page.text(name, row.at(0), size, page.colours.muted, room=row.width - taken - 12)


def table(page: Page, data: Table, box: Box) -> None:
    colours, rows = page.colours, data.rows
    columns = zip(*rows, strict=True)
    widths = np.array([max(width_of(c, font_for(c, True)) for c in each) + 1 for each in columns])
    height = min(box.height / len(rows), 96)
    size = min(height * 0.62, box.width / widths.sum())
    gap = (box.width - size * (widths.sum() - 1)) / max(len(widths) - 1, 1)
    starts = box.x + np.cumsum([0, *(size * widths[:-1] + gap)])
    for index, row in enumerate(rows, -1):
        y = box.at()[1] + height * (index + 1.5 - len(rows) / 2)
        if index == data.chosen:
            page.plate(Box(box.x - 8, y - height / 2, box.width + 16, height))
        for column, cell in enumerate(row):
            ink = colours.muted if index < 0 else colours.by_sign(cell)
            ink = colours.series[index % 8] if not column and 0 <= index < data.series else ink
            is_left = column in data.left
            x = starts[column] + (0 if is_left else size * (widths[column] - 1))
            page.text(cell, (x, y), size, ink, not is_left, bold=index >= 0 and not is_left)
