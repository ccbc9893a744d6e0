"""The instruments beside the game: probability bars, the credit strip and the curve."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pygame

from pgarcade.distributions.categorical import Bars
from pgarcade.text import count, score
from pgarcade.view.chart import Chart, Cloud
from pgarcade.view.palette import MARKERS, Palette
from pgarcade.view.view import Panel
from pgarcade.window.pen import Pen

MAX_BARS = 8
MAX_LINE_POINTS = 200


@dataclass(frozen=True)
class Gauges:
    surface: pygame.Surface
    pen: Pen
    colours: Palette
    unit: float  # one pixel of a 1024×768 window

    def bars(self, choice: Bars | None, box: pygame.Rect) -> None:
        if not choice:
            return
        shown, rest = choice.likeliest(MAX_BARS)
        height = box.height / max(len(shown) + bool(rest), 1)
        size = min(27 * self.unit, height * 0.62)
        self.pen.write(self.surface, rest, size, self.colours.muted, bottomright=box.bottomright)
        for place, action in enumerate(shown):
            chosen, y = action == choice.chosen, box.y + (place + 0.5) * height
            ink = self.colours.text if chosen else self.colours.muted
            name_at = (box.x + size, y)
            if chosen:
                self.pen.write(
                    self.surface, "▶", size * 0.8, self.colours.accent, midleft=(box.x, y)
                )
            self.pen.write(
                self.surface,
                choice.names[action],
                size,
                ink,
                width=box.width * 0.27,
                midleft=name_at,
            )
            track = pygame.Rect(
                box.x + box.width * 0.36,
                0,
                box.width * (0.26 if choice.after else 0.44),
                size * 0.9,
            )
            track.centery = round(y)
            radius = round(size / 5)
            pygame.draw.rect(self.surface, self.colours.surface, track, border_radius=radius)
            track.width = round(track.width * choice.probs[action])
            fill = self.colours.accent if chosen else self.colours.muted
            pygame.draw.rect(self.surface, fill, track, border_radius=radius)
            figure = f"{choice.probs[action]:.0%}"
            if choice.after:
                figure = f"{choice.probs[action]:.0%}→{choice.after[action]:.0%}"
                ink = self.colours.signed(choice.after[action] - choice.probs[action])
            room = box.width * 0.36
            self.pen.write(self.surface, figure, size, ink, width=room, midright=(box.right, y))

    def strip(self, panel: Panel, box: pygame.Rect) -> None:
        """Each step's weight as a bar, up or down, with a triangle on each reward."""
        if not panel.weights:
            return
        self._plate(box)
        inner = box.inflate(-12 * self.unit, 0)
        width = inner.width / max(len(panel.weights), 30)
        reach = box.height * 0.32 / (max(map(abs, panel.weights)) or 1)
        half = min(box.height * 0.09, max(width, 3 * self.unit) * 1.4)
        for index, (weight, reward) in enumerate(zip(panel.weights, panel.rewards, strict=True)):
            x, tall = inner.x + index * width, max(1.0, abs(weight) * reach)
            top = box.centery - tall * (weight > 0)
            self.surface.fill(self.colours.signed(weight), (x, top, max(1, width - 1), tall))
            if reward:
                way = 1 if reward > 0 else -1
                tip, base = (box.centery - way * box.height * part for part in (0.48, 0.35))
                middle = x + width / 2
                corners = [(middle, tip), (middle - half, base), (middle + half, base)]
                pygame.draw.polygon(self.surface, self.colours.signed(reward), corners)
        x = inner.x + (panel.cursor + 0.5) * width
        self.surface.fill(self.colours.text, (x - 1, box.y, max(2, 2 * self.unit), box.height))

    def facts(self, facts: tuple[tuple[str, str], ...], box: pygame.Rect) -> None:
        height = box.height / max(len(facts), 1)
        size = min(30 * self.unit, height * 0.72)
        for place, (name, value) in enumerate(facts):
            y = box.y + (place + 0.5) * height
            self.pen.write(self.surface, name, size, self.colours.muted, midleft=(box.x, y))
            self.pen.write(
                self.surface, value, size, self.colours.text, bold=True, midright=(box.right, y)
            )

    def _plate(self, box: pygame.Rect) -> None:
        radius = round(10 * self.unit)
        pygame.draw.rect(self.surface, self.colours.surface, box, border_radius=radius)

    def ratios(self, counts: tuple[int, ...], box: pygame.Rect) -> None:
        self._plate(box)
        area, size = box.inflate(-20 * self.unit, -10 * self.unit), 17 * self.unit
        width = area.width / len(counts)
        for index, share in enumerate(np.sqrt(np.array(counts) / max(counts))):
            tall = area.height * share
            bar = (area.x + index * width, area.bottom - tall, width - 1, tall)
            self.surface.fill(self.colours.up, bar)
        self.pen.write(self.surface, "π/π′ 0", size, self.colours.text, topleft=area.topleft)
        self.pen.write(self.surface, "2+", size, self.colours.text, topright=area.topright)

    def cloud(self, cloud: Cloud, box: pygame.Rect) -> None:
        self._plate(box)
        colours, size = self.colours, 22 * self.unit
        area = box.inflate(-size, -3 * size)

        def place(x: float, y: float) -> tuple[float, float]:
            return area.x + x * area.width, area.bottom - y * area.height

        for point in cloud.points[:: len(cloud.points) // 600 + 1].tolist():
            pygame.draw.circle(self.surface, colours.up, place(*point), 2 * self.unit)
        write = partial(self.pen.write, self.surface)
        write("◆", size * 1.5, colours.down, center=place(*cloud.mean))
        write("✚", size * 1.8, colours.accent, center=area.center)
        write(cloud.label, size, colours.text, bold=True, bottomleft=area.topleft)
        write("✚ true gradient", size, colours.accent, topleft=area.bottomleft)
        write("◆ mean", size, colours.down, topright=area.bottomright)

    def chart(self, chart: Chart, box: pygame.Rect) -> None:
        surface, colours, size = self.surface, self.colours, 17 * self.unit
        self._plate(box)
        area = box.inflate(-28 * self.unit, -2.8 * size)
        right, low, high = chart.bounds()

        def place(x: np.ndarray, y: np.ndarray) -> list[list[float]]:
            across = area.x + area.width * x / right
            return np.column_stack(
                [across, area.bottom - area.height * (y - low) / (high - low)]
            ).tolist()

        for index, series in enumerate(chart.series):
            if series.band is not None and len(series.points) > 1:
                x = series.points[:, 0]
                outline = place(x, series.band[:, 0]) + place(x, series.band[:, 1])[::-1]
                tint = pygame.Color(colours.surface).lerp(colours.series[index % 8], 0.16)
                pygame.draw.polygon(surface, tint, outline)
        for level, name in chart.levels:
            y = place(np.zeros(1), np.array([level]))[0][1]
            for dash in range(area.x, area.right, max(4, round(12 * self.unit))):
                surface.fill(colours.muted, (dash, y, max(2, 5 * self.unit), max(1, self.unit)))
            anchor = (
                {"bottomleft": (area.x, y)}
                if name != "random"
                else {"bottomright": (area.right, y)}
            )
            self.pen.write(surface, f"{name} {score(level)}", size, colours.muted, **anchor)  # type: ignore[arg-type]
        for steps, _ in chart.marks:
            mark = area.x + round(area.width * steps / right)
            surface.fill(colours.accent, (mark, area.y, max(1, 2 * self.unit), area.height))
        for index, series in enumerate(chart.series):
            if len(series.points) > 1:
                picked = np.linspace(0, len(series.points) - 1, MAX_LINE_POINTS).astype(int)
                line, ink = place(*series.points[picked].T), colours.series[index % 8]
                pygame.draw.lines(surface, ink, False, line, max(2, round(3 * self.unit)))
                self.pen.write(surface, MARKERS[index % 8], size * 1.2, ink, center=tuple(line[-1]))  # type: ignore[arg-type]
        corner = (area.right, box.bottom - 0.2 * size)
        self.pen.write(
            surface, f"{count(right)} {chart.unit}", size, colours.muted, bottomright=corner
        )
