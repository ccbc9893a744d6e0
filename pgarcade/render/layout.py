"""Where each part of a View goes: on a projector, or upright on a phone."""

from pgarcade.render.draw import axes, world
from pgarcade.render.draw.choice import draw_choice
from pgarcade.render.draw.cloud import draw_cloud
from pgarcade.render.draw.game import draw_game, draw_picture
from pgarcade.render.draw.tables import ROW_HEIGHT, draw_facts, draw_table
from pgarcade.render.draw.timeline import draw_timeline
from pgarcade.render.figures import CatchMapFigure, MazeMapFigure
from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.maths import typeset
from pgarcade.render.page import LEAST_TEXT, LEFT, RIGHT, Page, text_height
from pgarcade.render.palette import DARK, LIGHT, Palette, marker
from pgarcade.render.shapes import Box
from pgarcade.render.view import Panel, View
from pgarcade.text import score

LEAST_CHART = 140
MOST_RIVALS_WITH_A_TABLE = 4


def lay_out(view: View, size: tuple[int, int], colours: Palette | None = None) -> Page:
    if colours is None:
        colours = LIGHT if view.light else DARK
    page = Page(size, colours, view.game, view.swapped)
    # Each part takes its room out of the body, and the main picture gets what is left.
    body = page.box.inset(24, 14)
    _header(page, view, body)
    if view.caption:
        _caption(page, view.caption, body)
    for_rules = None
    if view.world:
        world.draw_hint(page, view.world, _hint(view), body)
        for_rules = world.room_for_panel(page, view.world, body)
    if not _is_one_game(view):
        _formulas(page, view.maths, body)
    if view.failure:
        _note(page, view.failure, colours.alert, body)
    elif view.note:
        _note(page, view.note, colours.text, body)
    if view.world:
        world.draw_brushes(page, view.world, body)
    _main_picture(page, view, body)
    if view.world and for_rules:
        world.draw_rules(page, view.world, for_rules)
    return page


def _hint(view: View) -> str:
    """A map has a place of its own for a remark."""
    assert view.world
    if isinstance(view.figure, MazeMapFigure | CatchMapFigure):
        return view.world.hint
    return view.world.remark or view.world.hint


def _main_picture(page: Page, view: View, body: Box) -> None:
    if view.figure:
        view.figure.lay_out(page, view, body)
    elif not view.panels:
        _sheet(page, view, body)
    elif view.panels[0].answers:
        _language_models(page, view, body)
    elif _is_one_game(view):
        _one_game(page, view, body)
    elif len(view.panels) == 1:
        draw_game(page, view.panels[0], body)
    else:
        _side_by_side(page, view, body)


def _is_one_game(view: View) -> bool:
    """Such a view has instruments beside its game."""
    if view.figure or len(view.panels) != 1:
        return False
    (panel,) = view.panels
    return not panel.ranks and not panel.answers


def _header(page: Page, view: View, body: Box) -> None:
    colours = page.colours
    title = view.title
    corner = ""
    ink = colours.accent
    if view.heading:
        title, corner = view.heading
        ink = colours.muted
    elif view.paused and view.status:
        corner = f"❚❚ {view.status}"
    elif view.world and view.world.is_frozen:
        corner = "learning is frozen"

    corner_width = 0.0
    if view.world:
        corner_width = world.draw_header_buttons(page, view.world, body)
    corner_end = (body.right - corner_width, body.y + 24)
    corner_width += page.text(corner, corner_end, 26, ink, align=RIGHT)

    room = body.width - 24 - corner_width
    fits_one_line = width_of(title, BOLD) * 28 < room
    has_board = view.world is not None and bool(view.world.brushes)  # which must stay put
    if fits_one_line or has_board:
        row = body.take_top(48, gap=8)
        page.text(title, row.at(LEFT), 40, colours.text, bold=True, room=room)
    else:
        rows = body.take_top(text_height(title, room, 30), gap=8)
        page.paragraph(title, rows.take_left(room), 30, colours.text, align=LEFT)


def _caption(page: Page, caption: str, body: Box) -> None:
    """A long caption is set smaller. Only at the least size does it take more room."""
    width = body.width - 40
    usual_limit = 160 if page.upright else 84
    height = min(text_height(caption, width, 34), usual_limit)
    height = max(height, text_height(caption, width, LEAST_TEXT))
    box = body.take_bottom(height + 16, gap=10)
    page.plate(box)
    page.paragraph(caption, box.inset(20, 8), 34, page.colours.text)


def _formulas(page: Page, maths: tuple[str, ...], body: Box) -> None:
    size = 48
    for tex in reversed(maths):
        row = body.take_bottom(size * typeset(tex).height + 24, gap=4)
        page.maths(tex, row, size, page.colours.text)


def _note(page: Page, note: str, ink: str, body: Box) -> None:
    size = 26
    page.paragraph(note, body.take_bottom(text_height(note, body.width, size), gap=8), size, ink)


def _one_game(page: Page, view: View, body: Box) -> None:
    (panel,) = view.panels
    if page.upright:
        screen = body.take_top(min(body.width, 0.48 * body.height), gap=12)
    else:
        screen = body.take_left(min(body.height, 0.56 * body.width), gap=26)
    draw_game(page, panel, screen)
    if view.world and view.world.brushes and panel.crowd is None:
        world.make_paintable(page, view.world, screen.fitted(1, 1))
    _scoreboard(page, view, body.take_top(64, gap=6))
    _seen_and_choice(page, view, body.take_top(min(0.32 * body.height, 0.45 * body.width), gap=10))
    if view.maths:
        _formulas_beside_game(page, view, body)
        return
    if panel.weights:
        height = 165 if panel.values else 100
        draw_timeline(page, panel, body.take_bottom(height, gap=10))
    if view.paused:
        draw_facts(page, view.facts, body)
    elif view.chart and body.height > LEAST_CHART:
        axes.chart(page, view.chart, body)


def _scoreboard(page: Page, view: View, row: Box) -> None:
    (panel,) = view.panels
    colours = page.colours
    size = 64.0
    if panel.motion.reward and not view.paused:
        size += 14 * (1 - panel.motion.age)  # the score jumps at a reward
    taken = page.text(score(panel.score), row.at(RIGHT), size, colours.text, align=RIGHT, bold=True)
    taken += page.text("score  ", (row.right - taken, row.middle_y), 26, colours.muted, align=RIGHT)
    page.text(panel.label, row.at(LEFT), 32, colours.text, bold=True, room=row.width - taken - 16)


def _seen_and_choice(page: Page, view: View, row: Box) -> None:
    """A small picture of whichever the large one is not, and π beside it."""
    (panel,) = view.panels
    if panel.seen is not None:
        name = row.take_top(28, gap=4).at(LEFT)
        inset = row.take_left(row.height, gap=16)
        if view.swapped:
            page.text("the game", name, LEAST_TEXT, page.colours.muted)
            draw_picture(page, panel.picture, inset, game=view.game)
        else:
            page.text("what the policy sees", name, LEAST_TEXT, page.colours.muted)
            draw_picture(page, panel.seen, inset, game="")
    draw_choice(page, panel.choice, row)


def _formulas_beside_game(page: Page, view: View, body: Box) -> None:
    """They replace the instruments. If one has a π in it, the first fact, its log-prob, stays."""
    top = body.take_top(50)
    if any(r"\pi" in tex for tex in view.maths):
        draw_facts(page, view.facts[:1], top)
    rows = body.grid(columns=1, rows=len(view.maths))
    for tex, row in zip(view.maths, rows, strict=True):
        size = min(60, row.height / typeset(tex).height)
        page.maths(tex, row, size, page.colours.text)


def _language_models(page: Page, view: View, body: Box) -> None:
    """Each one's answers and, beside them, the curves or the token that is paused on."""
    tiles = _room_for_answers(page, view, body).tiles(len(view.panels), gap=16, aspect=1.6)
    for panel, tile in zip(view.panels, tiles, strict=True):
        if panel.label:
            row = tile.take_top(34, gap=2)
            ink = panel.ink(page.colours)
            page.text(panel.label, row.at(LEFT), 30, ink, bold=True, room=row.width)
        draw_game(page, panel, tile)
    if view.paused:
        draw_choice(page, view.panels[0].choice, body.take(0.55, gap=16))
        draw_facts(page, view.facts, body)
    elif view.chart:
        axes.chart(page, view.chart, body)


def _room_for_answers(page: Page, view: View, body: Box) -> Box:
    if not view.chart and not view.paused:
        return body
    if len(view.panels) == 1:
        return body.take(0.62, gap=20)
    if page.upright:
        return body.take(0.7, gap=20)
    return body.take_top(0.64 * body.height, gap=10)


def _side_by_side(page: Page, view: View, body: Box) -> None:
    count = len(view.panels)
    is_race = view.panels[0].series is not None
    games = body
    if view.chart and is_race:
        share = 0.56
        if page.upright and count == 2:
            share = 0.42
        games = body.take(share, gap=20)
        if view.table and count <= MOST_RIVALS_WITH_A_TABLE and not view.heading:
            draw_table(page, view.table, body.take_bottom(ROW_HEIGHT * (count + 1), gap=8))
        axes.chart(page, view.chart, body)
    for panel, tile in zip(view.panels, games.tiles(count, gap=16, aspect=0.88), strict=True):
        _named_game(page, panel, tile)


def _named_game(page: Page, panel: Panel, tile: Box) -> None:
    """Above it stand its name, and either its score or its marker in the chart."""
    size = min(max(tile.width / 12, LEAST_TEXT), 44)
    side = min(tile.width, tile.height)
    tile = tile.fitted(1, 1 + 1.5 * size / side)
    top = tile.take_top(size * 1.4)
    ink = panel.ink(page.colours)
    room = top.width
    if panel.series is None:
        name = panel.label
        points = score(panel.score)
        room -= page.text(points, top.at(RIGHT), size * 1.3, ink, align=RIGHT, bold=True)
    else:
        name = f"{marker(panel.series)} {panel.label}"
    page.text(name, top.at(LEFT), size, ink, bold=True, room=room)
    draw_game(page, panel, tile)


def _sheet(page: Page, view: View, body: Box) -> None:
    """No game: large text, a table, and any chart or cloud."""
    if view.chart:
        share = 0.66 if view.table else 1
        axes.chart(page, view.chart, body.take_bottom(share * body.height, gap=10))
    if view.cloud:
        draw_cloud(page, view.cloud, body.take_bottom(body.height * 0.45, gap=10))
    if not view.maths:
        for text in view.lines:
            place = body
            if view.table:
                place = body.take_top(70)
            page.paragraph(text, place, 40, page.colours.text)
    if view.table:
        draw_table(page, view.table, body.inset(8, 0))
