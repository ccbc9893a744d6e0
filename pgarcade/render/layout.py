"""Where each part of a View goes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pgarcade.data.records.questions import Pushes
from pgarcade.render import figures
from pgarcade.render.draw import axes, flow, gauges, lab, network, slide, truth, update
from pgarcade.render.draw.choice import draw_choice, height_of
from pgarcade.render.page import Page
from pgarcade.render.palette import DARK, LIGHT, MARKERS
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.text import score

FIGURES: dict[type, Callable[[Page, Any, View, Box], None]] = {
    figures.Network: network.draw,
    figures.CreditFlow: flow.draw,
    Pushes: update.pushes,
    figures.HealthCharts: update.health,
    figures.Deserved: truth.deserved,
    figures.ManyFutures: truth.futures,
    figures.Compass: lab.compass,
    figures.World: lab.world,
    figures.Hill: lab.hill,
    figures.Slide: slide.draw,
}
LEAST_CHART = 170
LIVE_FACTS = 4


def lay_out(view: View, size: tuple[int, int]) -> Page:
    page = Page(size, LIGHT if view.light else DARK)
    body = page.box.inset(28, 16)
    status = f"❚❚ {view.status}" if view.paused and view.status else view.status
    status = "" if view.heading and view.tabs else status
    title, place = view.heading or (view.title, "")
    _header(
        page, title, " · ".join(filter(None, (status, place))), view.paused, body.take_top(50, 8)
    )
    if view.caption:
        box = body.take_bottom(96, 10)
        page.plate(box)
        page.paragraph(view.caption, box.inset(16, 4), 33, page.colours.text)
    if note := view.failure or view.note:
        ink = page.colours.down if view.failure else page.colours.text
        page.paragraph(note, body.take_bottom(32 if len(note) < 75 else 56, 6), 23, ink)
    if view.figure:
        FIGURES[type(view.figure)](page, view.figure, view, body)
    elif len(view.panels) == 1 and view.panels[0].ranks:
        gauges.game(page, view.panels[0], body)
    elif len(view.panels) == 1:
        _solo(page, view, body)
    elif view.panels:
        _side_by_side(page, view, body)
    else:
        _sheet(page, view, body)
    return page


def _header(page: Page, title: str, status: str, alert: bool, box: Box) -> None:
    ink = page.colours.accent if alert else page.colours.muted
    room = box.width - 24 - page.text(status, box.at(1), 23, ink, 1, room=box.width * 0.55)
    page.text(title, box.at(0), box.height * 0.76, page.colours.text, bold=True, room=room)


def _solo(page: Page, view: View, body: Box) -> None:
    (panel,), colours = view.panels, page.colours
    side = min(body.width * 0.56, body.height - 90)
    body = body if view.chart else body.inset(max(0, body.width - side - 460) / 2, 0)
    left = body.take_left(side, 30)
    legend = left.take_bottom(24, 2)
    if panel.weights:
        gauges.strip(page, panel.weights, panel.rewards, panel.cursor, left.take_bottom(64, 10))
    gauges.game(page, panel, left)
    key = "weight ▮  reward ▲▼" if any(panel.weights) else "reward ▲▼"
    room = legend.width - 12 - page.text(key, legend.at(1), 18, colours.muted, 1)
    where = " · ".join(filter(None, (panel.label, panel.note, f"step {panel.step:,}")))
    page.text(where, legend.at(0), 18, colours.muted, room=room)

    if view.chart and body.width > 720:
        chart, body = body, body.take_left(340, 20)
        axes.chart(page, view.chart, chart)
        view = replace(view, chart=None)
    top = body.take_top(66, 4)
    page.text("score", top.at(0), 28, colours.muted)
    page.text(score(panel.score), top.at(1), 64, colours.text, 1, bold=True, room=top.width * 0.7)
    if panel.choice:
        tall = height_of(panel.choice)
        draw_choice(page, panel.choice, body.take_top(tall, 10))
    if view.paused or not view.chart:
        gauges.facts(page, view.facts, body.take_top(min(len(view.facts) * 44, body.height), 10))
    else:
        facts = view.facts[:LIVE_FACTS]
        gauges.facts(page, facts, body.take_top(len(facts) * 30, 10))
    if view.chart and body.height > LEAST_CHART:
        axes.chart(page, view.chart, body)


def _side_by_side(page: Page, view: View, body: Box) -> None:
    colours, count = page.colours, len(view.panels)
    if view.chart:
        games = body.take_left(body.width * (0.28 if count == 2 else 0.4), 20)
        if view.table:
            gauges.table(page, view.table, body.take_bottom(min(32 * (count + 1), 200), 8))
        axes.chart(page, view.chart, body)
        body = games
    for panel, tile in zip(view.panels, body.tiles(count, 14, 0.85), strict=True):
        if not view.chart:
            draw_choice(page, panel.choice, tile.take_bottom(96, 6))
        size = min(32, tile.width / 9)
        tile = tile.fitted(1, 1 + 1.5 * size / min(tile.width, tile.height))
        top = tile.take_top(size * 1.5)
        total = "" if view.chart else score(panel.score)  # in a race, the name needs the room
        taken = page.text(total, top.at(1), size * 1.1, colours.text, 1, bold=True)
        name, ink = panel.label, colours.accent if panel.focused else colours.text
        if panel.series is not None:
            name, ink = f"{MARKERS[panel.series % 8]} {name}", colours.series[panel.series % 8]
        page.text(name, top.at(0), size, ink, bold=panel.focused, room=top.width - taken - 6)
        gauges.game(page, panel, tile)


def _sheet(page: Page, view: View, body: Box) -> None:
    """No game: large text, a table, and any chart or cloud."""
    if view.chart:
        axes.chart(
            page, view.chart, body.take_bottom(body.height * (0.66 if view.table else 1), 10)
        )
    if view.cloud:
        axes.cloud(page, view.cloud, body.take_bottom(body.height * 0.45, 10))
    for text in view.lines:
        ink = page.colours.accent if view.table else page.colours.text
        page.paragraph(text, body.take_top(70) if view.table else body, 40, ink)
    if view.table:
        gauges.table(page, view.table, body.inset(8, 0))
