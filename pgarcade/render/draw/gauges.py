"""A game's picture, and the instruments around it."""

from collections.abc import Sequence

import numpy as np

from pgarcade.render.art.scenes import reward_place, scene
from pgarcade.render.draw.answers import draw_answers
from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.page import LEADING, LEAST_TEXT, Page
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Art, Box, Picture
from pgarcade.render.view import Motion, Panel, Table
from pgarcade.text import number, score

UNLIT = (22, 25, 48)
LED_LIMIT = 32  # pictures up to this many pixels a side are drawn as LEDs
MOST_COPIES = 9  # in a grid: more could not be made out


def picture(
    page: Page,
    pixels: np.ndarray | None,
    box: Box,
    game: str | None = None,
    motion: Motion | None = None,
) -> Box:
    """As large as fits, and as the art of `game` or else the page's. Returns its frame."""
    if pixels is None:
        page.plate(frame := box.fitted(1, 1))
        page.paragraph("no longer kept", frame, 28, page.colours.muted)
        return frame
    rows, columns, _ = pixels.shape
    frame, is_small = box.fitted(columns, rows), max(rows, columns) <= LED_LIMIT
    if game := page.game if game is None else game:
        page.shapes.append(Art(scene(game, pixels, motion), frame))
        return frame
    if is_small:
        pixels = np.where((pixels <= UNLIT).all(axis=2, keepdims=True), UNLIT, pixels)
    page.rect(frame, "#000000")
    leds = is_small and frame.width * page.scale >= 10 * columns
    page.shapes.append(Picture(pixels.astype(np.uint8), frame, leds))
    return frame


def game(page: Page, panel: Panel, box: Box) -> None:
    if panel.answers:
        draw_answers(page, panel.answers, box)
        return
    if panel.crowd is not None:
        _crowd(page, panel.crowd[:MOST_COPIES], panel.ranks, box)
        return
    motion, colours = panel.motion, page.colours
    frame = picture(page, panel.seen if page.swapped else panel.picture, box, motion=motion)
    edge = colours.line if panel.series is None else colours.series[panel.series % 8]
    page.rect(frame.inset(-2), edge, 4, 4)
    if motion.reward:
        reward_badge(page, motion, frame)


def reward_badge(page: Page, motion: Motion, frame: Box) -> None:
    across, down, size = 0.85, 0.3, max(frame.width / 11, LEAST_TEXT)
    if page.game and motion.rewarded is not None:
        across, down = np.divide(reward_place(page.game, motion.rewarded), 16).tolist()
    down += (-0.2 if down > 0.4 else 0.3) - 0.1 * motion.age  # clear of what earned it
    x, y = frame.at(min(max(across, 0.15), 0.85), down)
    words = score(motion.reward)
    badge = Box(x, y, 0, 0).inset(-size * (width_of(words, BOLD) / 2 + 0.2), -size * 0.55)
    page.rect(badge, DARK.background, size / 3)  # the same on any scenery, and in both themes
    page.text(words, (x, y), size, DARK.signed(motion.reward), 0.5, bold=True)


def _crowd(page: Page, crowd: np.ndarray, ranks: Sequence[tuple[float, float]], box: Box) -> None:
    for index, tile in enumerate(box.tiles(len(crowd), 10, 0.85 if ranks else 1)):
        if ranks:
            tile, (total, weight) = tile.fitted(1, 1.17), ranks[index]
            figures = (f"R {score(total)}    ", page.colours.text)
            pushed = (f"w {number(weight, 1)}", page.colours.signed(weight))
            page.spans([figures, pushed], tile.take_bottom(38), 32)
        picture(page, crowd[index], tile)


def timeline(page: Page, panel: Panel, box: Box) -> None:
    """The episode around this step: each weight and reward, and the critic's V if there is one."""
    colours, first = page.colours, panel.step - panel.cursor
    names = box.take_top(28, 2)
    words = "each step's weight, and rewards ▲▼" if any(panel.weights) else "rewards ▲▼"
    page.text(words, names.at(0), 23, colours.muted, room=names.width)
    if panel.values:
        critic(page, panel.values, panel.cursor, box.take_bottom(box.height * 0.3, 2))
        words = f"what the critic expects: V {number(panel.values[panel.cursor])}"
        page.text(words, box.take_bottom(28, 2).at(0), 23, colours.value, room=names.width)
    strip(page, panel.weights, panel.rewards, first, panel.cursor, box)


def _places(box: Box, steps: int) -> tuple[Box, float]:
    """The stretch that so many steps take up, and the width of one."""
    width = (box.width - 12) / max(steps, 30 if box.width < 700 else 1)
    return Box(box.x + 6, box.y, width * steps, box.height), width


def strip(
    page: Page,
    weights: Sequence[float],
    rewards: Sequence[float],
    first: int,
    cursor: int,
    box: Box,
) -> None:
    """Each step's weight as a bar, up or down, with a triangle on each reward."""
    page.plate(box)
    (inner, width), middle, signed = _places(box, len(weights)), box.at()[1], page.colours.signed
    page.timelines.append((inner, range(first, first + len(weights))))
    reach = box.height * (0.32 if any(rewards) else 0.45) / (max(map(abs, weights), default=0) or 1)
    half = min(box.height * 0.11, max(width, 3) * 1.4)
    for index, (weight, reward) in enumerate(zip(weights, rewards, strict=True)):
        x, tall = inner.x + (index + 0.5) * width, max(1.0, abs(weight) * reach)
        top = middle - tall if weight > 0 else middle
        page.rect(Box(x - width / 2, top, max(1, width - 1), tall), signed(weight))
        if reward:
            tip, base = (middle - np.sign(reward) * box.height * part for part in (0.49, 0.34))
            page.polygon([(x, tip), (x - half, base), (x + half, base)], signed(reward))
    page.rect(
        Box(inner.x + (cursor + 0.5) * width - 1.5, box.y, 3, box.height), page.colours.accent
    )


def critic(page: Page, values: Sequence[float], cursor: int, box: Box) -> None:
    page.plate(box)
    (inner, width), ink = _places(box, len(values)), page.colours.value
    heights = (np.array(values) - min(values)) / (max(values) - min(values) or 1)
    points = np.c_[
        inner.x + (np.arange(len(values)) + 0.5) * width,
        box.bottom - 7 - heights * (box.height - 14),
    ]
    if len(points) > 1:
        page.line(points, ink, 3)
    page.dots(points[cursor], page.colours.accent, 6)


def facts(page: Page, pairs: Sequence[tuple[str, str]], box: Box) -> None:
    """Short of room, the first three and the last are kept."""
    if len(pairs) * 27 > box.height:
        pairs = (*pairs[:-1][:3], *pairs[-1:])
    for (name, value), row in zip(pairs, box.grid(1, max(len(pairs), 1)), strict=False):
        size, colours = min(38, row.height * 0.8), page.colours
        ink = colours.by_sign(value) if name.endswith(("weight", "reward")) else colours.text
        taken = page.text(value, row.at(1), size, ink, 1, bold=True)
        page.text(name, row.at(0), size, colours.muted, room=row.width - taken - 12)


def table(page: Page, data: Table, box: Box) -> None:
    """Short of room, it drops the last columns, and the rows furthest from the chosen one."""
    colours, (headings, *body) = page.colours, data.rows
    most = max(1, int(box.height / (LEADING * LEAST_TEXT)) - 1)
    start = max(0, (data.chosen or 0) + 1 - most)
    rows = [(-1, headings), *list(enumerate(body))[start : start + most]]
    columns = zip(*(row for _, row in rows), strict=True)
    widths = np.array([max(width_of(cell, BOLD) for cell in each) + 0.8 for each in columns])
    widths = widths[: max(1, np.count_nonzero((widths.cumsum() - 0.8) * LEAST_TEXT <= box.width))]
    height = min(box.height / len(rows), 110)
    size = max(LEAST_TEXT, min(height * 0.66, box.width / widths.sum()))
    gap = (box.width - size * (widths.sum() - 0.8)) / max(len(widths) - 1, 1)
    starts = box.x + np.cumsum([0, *(size * widths[:-1] + gap)])
    for place, (index, row) in enumerate(rows):
        y = box.at()[1] + height * (place + 0.5 - len(rows) / 2)
        if index == data.chosen:
            page.rect(Box(box.x - 8, y - height / 2, box.width + 16, height), colours.accent, 10, 2)
        for column, cell in enumerate(row[: len(widths)]):
            align = 0 if column in data.left else 1
            x = starts[column] + align * size * (widths[column] - 0.8)
            ink = data.ink(index, column, colours)
            page.text(
                cell, (x, y), size, ink, align, bold=index >= 0 and align == 1, room=box.width
            )
