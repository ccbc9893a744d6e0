"""Lays a View out on a surface of any size."""

from collections.abc import Iterable, Iterator

import numpy as np
import pygame

from pgarcade.text import score
from pgarcade.view.palette import DARK, LIGHT, MARKERS
from pgarcade.view.view import Panel, View
from pgarcade.window.gauges import MAX_BARS, Gauges
from pgarcade.window.pen import Pen
from pgarcade.window.screen import draw_crowd, draw_picture, tiles


def _take_top(box: pygame.Rect, height: float, gap: float = 0) -> pygame.Rect:
    """Cut a band off the top of `box`, which shrinks."""
    band = pygame.Rect(box.x, box.y, box.width, height)
    box.update(box.x, band.bottom + gap, box.width, max(0, box.height - band.height - gap))
    return band


def _take_bottom(box: pygame.Rect, height: float, gap: float = 0) -> pygame.Rect:
    band = pygame.Rect(box.x, box.bottom - height, box.width, height)
    box.height = max(0, round(box.height - band.height - gap))
    return band


class Painter:
    def __init__(self) -> None:
        self.pen = Pen()

    def paint(self, surface: pygame.Surface, view: View) -> None:
        self.surface, self.colours = surface, LIGHT if view.light else DARK
        self.unit = unit = min(surface.get_width() / 1024, surface.get_height() / 768)
        self.gauges = Gauges(surface, self.pen, self.colours, unit)
        surface.fill(self.colours.background)
        body = surface.get_rect().inflate(-56 * unit, -36 * unit)

        status = f"❚❚ {view.status}" if view.paused else view.status
        if view.heading:
            self._header(*view.heading, False, _take_top(body, 46 * unit))
            self._header(view.title, status, view.paused, _take_top(body, 32 * unit, 8 * unit))
        else:
            self._header(view.title, status, view.paused, _take_top(body, 52 * unit, 14 * unit))
        if view.caption:
            self._caption(view.caption, _take_bottom(body, 100 * unit, 12 * unit))
        if len(view.panels) == 1:
            self._solo(view, body)
        elif view.panels:
            self._side_by_side(view, body)
        else:
            self._slide(view, body)

    def _header(self, title: str, status: str, alert: bool, box: pygame.Rect) -> None:
        colours, size = self.colours, box.height * 0.74
        ink = colours.accent if alert else colours.muted
        taken = self.pen.write(
            self.surface, status, 23 * self.unit, ink, width=box.width * 0.55, midright=box.midright
        )
        room = box.width - taken.width - 24 * self.unit
        self.pen.write(
            self.surface, title, size, colours.text, bold=True, width=room, midleft=box.midleft
        )

    def _caption(self, text: str, box: pygame.Rect) -> None:
        pygame.draw.rect(
            self.surface, self.colours.surface, box, border_radius=round(12 * self.unit)
        )
        inner = box.inflate(-32 * self.unit, -8 * self.unit)
        image = self.pen.paragraph(text, 34 * self.unit, self.colours.text, inner)
        self.surface.blit(image, image.get_rect(center=box.center))

    def _solo(self, view: View, body: pygame.Rect) -> None:
        (panel,), unit, colours = view.panels, self.unit, self.colours
        left = pygame.Rect(body.topleft, (min(body.width * 0.58, body.height), body.height))
        right = pygame.Rect(left.right + 30 * unit, body.y, 0, body.height)
        right.width = body.right - right.x

        below = _take_bottom(left, 92 * unit, 10 * unit)
        self._game(panel, left)
        legend = _take_bottom(below, 26 * unit)
        self.gauges.strip(panel, below)
        note = " · ".join(filter(None, (panel.label, panel.note, f"step {panel.step:,}")))
        key = "weight ▮  reward ▲▼" if any(panel.weights) else "reward ▲▼"
        taken = self.pen.write(
            self.surface, key, 17 * unit, colours.muted, bottomright=legend.bottomright
        )
        room = legend.width - taken.width - 12 * unit
        self.pen.write(
            self.surface, note, 19 * unit, colours.muted, width=room, bottomleft=legend.bottomleft
        )

        top = _take_top(right, 76 * unit, 8 * unit)
        self.pen.write(self.surface, "score", 28 * unit, colours.muted, midleft=top.midleft)
        self.pen.write(
            self.surface,
            score(panel.score),
            72 * unit,
            colours.text,
            bold=True,
            width=top.width * 0.7,
            midright=top.midright,
        )
        bars = _take_top(
            right,
            min(min(len(panel.choice.probs) if panel.choice else 0, MAX_BARS) * 42, 170) * unit,
            14 * unit,
        )
        self.gauges.bars(panel.choice, bars)
        row = 46 if view.paused or not view.chart else 29
        room = right.height - 84 * unit * bool(view.ratios)
        facts = _take_top(right, min(len(view.facts) * row * unit, room), 12 * unit)
        self.gauges.facts(view.facts, facts)
        if view.chart and right.height > 110 * unit:
            self.gauges.chart(view.chart, right)
        elif view.ratios:
            self.gauges.ratios(view.ratios, right)

    def _game(self, panel: Panel, box: pygame.Rect) -> None:
        inner = box.inflate(-box.width / 30, -box.width / 30)
        if panel.crowd is not None:
            draw_crowd(self.surface, panel.crowd, box)
        elif panel.picture is None:
            image = self.pen.paragraph(
                "This picture is no longer kept", 28 * self.unit, self.colours.muted, inner
            )
            self.surface.blit(image, image.get_rect(center=box.center))
        else:
            self._flash(panel, draw_picture(self.surface, panel.picture, inner))

    def _flash(self, panel: Panel, frame: pygame.Rect) -> None:
        edge = pygame.Color(self.colours.line)
        if panel.flash:
            ink = DARK.signed(panel.flash)  # the game's screen is dark in both themes
            edge = edge.lerp(ink, panel.flash_strength)
            corner = (frame.right - frame.width / 20, frame.y + frame.width / 30)
            self.pen.write(
                self.surface, score(panel.flash), frame.width / 8, ink, bold=True, topright=corner
            )
        thickness = max(1, round(frame.width / (70 if panel.flash else 240)))
        pygame.draw.rect(self.surface, edge, frame, thickness, border_radius=frame.width // 30)

    def _side_by_side(self, view: View, body: pygame.Rect) -> None:
        unit, colours, is_pair = self.unit, self.colours, len(view.panels) == 2
        if view.note:
            box = _take_bottom(body, 40 * unit, 4 * unit)
            image = self.pen.paragraph(view.note, 23 * unit, colours.text, box)
            self.surface.blit(image, image.get_rect(center=box.center))
        if view.chart:
            share = 0.24 if is_pair else 0.5 if len(view.panels) <= 4 else 0.36
            self.gauges.chart(view.chart, _take_bottom(body, body.height * share, 6 * unit))
        for panel, tile in zip(
            view.panels, tiles(body, len(view.panels), round(14 * unit), 0.85), strict=True
        ):
            size = min(32 * unit, tile.width / 11)
            top = _take_top(tile, size * 1.5)
            if is_pair and not view.chart:
                self.gauges.bars(panel.choice, _take_bottom(tile, 96 * unit, 6 * unit))
            top = top.inflate(min(tile.height - tile.width, 0), 0)
            taken = self.pen.write(
                self.surface,
                score(panel.score),
                size * 1.15,
                colours.text,
                bold=True,
                midright=top.midright,
            )
            name, ink = panel.label, colours.accent if panel.focused else colours.text
            if panel.series is not None:
                name, ink = f"{MARKERS[panel.series % 8]} {name}", colours.series[panel.series % 8]
            room = top.width - taken.width - 4 * unit
            self.pen.write(
                self.surface, name, size, ink, bold=panel.focused, width=room, midleft=top.midleft
            )
            tile.height = min(tile.height, tile.width)
            self._game(panel, tile)

    def _slide(self, view: View, body: pygame.Rect) -> None:
        """No game: large text, a table of tab-separated cells, and any chart or cloud."""
        if view.chart:
            self.gauges.chart(view.chart, _take_bottom(body, body.height * 0.62, 10 * self.unit))
        if view.cloud:
            body.width //= 2
            self.gauges.cloud(view.cloud, body.move(body.width, 0).inflate(-24 * self.unit, 0))
        rows = [line.split("\t") for line in view.lines if "\t" in line]
        for text in (line for line in view.lines if "\t" not in line):
            box = _take_top(body, 70 * self.unit) if rows else body
            ink = self.colours.accent if rows else self.colours.text
            image = self.pen.paragraph(text, 40 * self.unit, ink, box)
            self.surface.blit(image, image.get_rect(center=box.center))
        if rows:
            self._table(rows, body)

    def _table(self, rows: list[list[str]], box: pygame.Rect) -> None:
        letters = np.array([max(map(len, column)) + 2 for column in zip(*rows, strict=True)])
        edges = box.x + box.width * letters.cumsum() / letters.sum()
        height = min(box.height / len(rows), 96 * self.unit)
        size = min(height * 0.6, 1.75 * box.width / letters.sum())
        for index, (first, *cells) in enumerate(rows):
            y = box.centery + height * (index - (len(rows) - 1) / 2)
            self.pen.write(self.surface, first, size, self.colours.muted, midleft=(box.x, y))
            for cell, edge in zip(cells, edges[1:], strict=True):
                ink = self.colours.by_sign(cell) if index else self.colours.muted
                self.pen.write(self.surface, cell, size, ink, bold=index > 0, midright=(edge, y))


def render_all(views: Iterable[View], size: tuple[int, int]) -> Iterator[np.ndarray]:
    """Each view as an RGB array, with no display."""
    painter, surface = Painter(), pygame.Surface(size)
    for view in views:
        painter.paint(surface, view)
        yield np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(*size[::-1], 3)
