"""Where each part of a View goes: on a projector, or upright on a phone."""

from collections.abc import Callable
from typing import Any

from pgarcade.data.records.questions import Pushes
from pgarcade.render import figures
from pgarcade.render.draw import axes, flow, gauges, lab, network, slide, truth, update
from pgarcade.render.draw.choice import draw_choice
from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.maths import typeset
from pgarcade.render.page import LEAST_TEXT, Page, text_height
from pgarcade.render.palette import DARK, LIGHT, MARKERS, Palette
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
LEAST_CHART = 140


def lay_out(view: View, size: tuple[int, int], colours: Palette | None = None) -> Page:
    page = Page(size, colours or (LIGHT if view.light else DARK), view.game, view.swapped)
    body, colours = page.box.inset(24, 14), page.colours
    _header(page, view, body)
    if view.caption:
        tall = min(text_height(view.caption, body.width - 40, 34), 160 if page.upright else 84)
        tall = max(tall, text_height(view.caption, body.width - 40, LEAST_TEXT))
        page.plate(box := body.take_bottom(tall + 16, 10))
        page.paragraph(view.caption, box.inset(20, 8), 34, colours.text)
    games = [each for each in view.panels if not (each.ranks or each.answers)]
    is_solo = len(games) == len(view.panels) == 1 and not view.figure
    for tex in () if is_solo else reversed(view.maths):
        page.maths(tex, body.take_bottom(48 * typeset(tex).height + 24, 4), 48, colours.text)
    if note := view.failure or view.note:
        box = body.take_bottom(text_height(note, body.width, 26), 8)
        page.paragraph(note, box, 26, colours.alert if view.failure else colours.text)
    if view.figure:
        FIGURES[type(view.figure)](page, view.figure, view, body)
    elif view.panels and view.panels[0].answers:
        _text(page, view, body)
    elif is_solo:
        _solo(page, view, body)
    elif len(view.panels) == 1:
        gauges.game(page, view.panels[0], body)
    elif view.panels:
        _side_by_side(page, view, body)
    else:
        _sheet(page, view, body)
    return page


def _header(page: Page, view: View, body: Box) -> None:
    status = f"❚❚ {view.status}" if view.paused and view.status else ""
    title, corner = view.heading or (view.title, status)
    ink = page.colours.muted if view.heading else page.colours.accent
    room = body.width - 24 - page.text(corner, (body.right, body.y + 24), 26, ink, 1)
    if width_of(title, BOLD) * 28 < room:
        page.text(title, body.take_top(48, 8).at(0), 40, page.colours.text, bold=True, room=room)
    else:
        box = body.take_top(text_height(title, room, 30), 8).take_left(room)
        page.paragraph(title, box, 30, page.colours.text, 0)


def _solo(page: Page, view: View, body: Box) -> None:
    (panel,), colours = view.panels, page.colours
    wide, tall = body.width, body.height
    side = min(wide, 0.48 * tall) if page.upright else min(tall, 0.56 * wide)
    gauges.game(page, panel, body.take_top(side, 12) if page.upright else body.take_left(side, 26))

    top = body.take_top(64, 6)
    jump = 14 * (1 - panel.motion.age) if panel.motion.reward and not view.paused else 0
    wide = page.text(score(panel.score), top.at(1), 64 + jump, colours.text, 1, bold=True)
    wide += page.text("score  ", (top.right - wide, top.at()[1]), 26, colours.muted, 1)
    page.text(panel.label, top.at(0), 32, colours.text, bold=True, room=top.width - wide - 16)

    row = body.take_top(min(0.32 * body.height, 0.45 * body.width), 10)
    if panel.seen is not None:
        words = "the game" if view.swapped else "what the policy sees"
        page.text(words, row.take_top(28, 4).at(0), 23, colours.muted)
        inset, art = (panel.picture, view.game) if view.swapped else (panel.seen, "")
        gauges.picture(page, inset, row.take_left(row.height, 16), art)
    draw_choice(page, panel.choice, row)
    if view.maths:  # it takes the place of the instruments, but for the log-prob of a π in it
        gauges.facts(
            page, view.facts[:1] if r"\pi" in "".join(view.maths) else (), body.take_top(50)
        )
        for tex, line in zip(view.maths, body.grid(1, len(view.maths)), strict=True):
            page.maths(tex, line, min(60, line.height / typeset(tex).height), colours.text)
        return
    if panel.weights:
        gauges.timeline(page, panel, body.take_bottom(165 if panel.values else 100, 10))
    if view.paused:
        gauges.facts(page, view.facts, body)
    elif view.chart and body.height > LEAST_CHART:
        axes.chart(page, view.chart, body)


def _text(page: Page, view: View, body: Box) -> None:
    """A language model: its answers and, beside them, its curves or the token that is paused on."""
    count, colours = len(view.panels), page.colours
    if not (view.chart or view.paused):
        room = body
    elif count > 1 and not page.upright:
        room = body.take_top(0.64 * body.height, 10)
    else:
        room = body.take(0.7 if count > 1 else 0.62, 20)
    for panel, tile in zip(view.panels, room.tiles(count, 16, 1.6), strict=True):
        if panel.label:
            ink = colours.text if panel.series is None else colours.series[panel.series % 8]
            page.text(panel.label, tile.take_top(34, 2).at(0), 30, ink, bold=True, room=tile.width)
        gauges.game(page, panel, tile)
    if view.paused:
        draw_choice(page, view.panels[0].choice, body.take(0.55, 16))
        gauges.facts(page, view.facts, body)
    elif view.chart:
        axes.chart(page, view.chart, body)


def _side_by_side(page: Page, view: View, body: Box) -> None:
    colours, count, racing = page.colours, len(view.panels), view.panels[0].series is not None
    if view.chart and racing:
        games = body.take(0.42 if page.upright and count == 2 else 0.56, 20)
        if view.table and count <= 4 and not view.heading:
            gauges.table(page, view.table, body.take_bottom(34 * (count + 1), 8))
        axes.chart(page, view.chart, body)
        body = games
    for panel, tile in zip(view.panels, body.tiles(count, 16, 0.88), strict=True):
        size = min(max(tile.width / 12, LEAST_TEXT), 44)
        tile = tile.fitted(1, 1 + 1.5 * size / min(tile.width, tile.height))
        top = tile.take_top(size * 1.4)
        name, ink, taken = panel.label, colours.text, 0.0
        if panel.series is None:
            taken = page.text(score(panel.score), top.at(1), size * 1.3, ink, 1, bold=True)
        else:
            name, ink = f"{MARKERS[panel.series % 8]} {name}", colours.series[panel.series % 8]
        page.text(name, top.at(0), size, ink, bold=True, room=top.width - taken)
        gauges.game(page, panel, tile)


def _sheet(page: Page, view: View, body: Box) -> None:
    """No game: large text, a table, and any chart or cloud."""
    if view.chart:
        share = 0.66 if view.table else 1
        axes.chart(page, view.chart, body.take_bottom(share * body.height, 10))
    if view.cloud:
        axes.cloud(page, view.cloud, body.take_bottom(body.height * 0.45, 10))
    for text in () if view.maths else view.lines:
        page.paragraph(text, body.take_top(70) if view.table else body, 40, page.colours.text)
    if view.table:
        gauges.table(page, view.table, body.inset(8, 0))
