"""A view with no game: the lab, the rewards, or a few words."""

from textual import events

from pgarcade.app.tui.commands import Ordered
from pgarcade.app.tui.draw import plot
from pgarcade.app.tui.draw.lines import TextLine, middled, span, spread, table, wrapped
from pgarcade.app.tui.widgets.canvas import Canvas
from pgarcade.render.palette import Palette
from pgarcade.render.view import View

LEAST_PLOT_ROWS = 5


class Sheet(Canvas):
    _tabs: tuple[str, ...] = ()

    def present(self, view: View) -> None:
        self._tabs = view.tabs
        self.show(lambda *room: (_page if view.tabs else _slide)(view, *room))

    def on_click(self, event: events.Click) -> None:
        owners = [index for index, name in enumerate(self._tabs) for _ in f" {name} "]
        if (at := event.get_content_offset(self)) and at.y == 0 and at.x < len(owners):
            self.post_message(Ordered(f"page {owners[at.x]}"))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Ordered("next-row"))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Ordered("previous-row"))


def _page(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    tabs = [
        span(f" {name} ", colours.background, colours.accent, bold=True)
        if view.status.startswith(name)
        else span(f" {name} ", colours.muted)
        for name in view.tabs
    ]
    facts = span(" · ".join(map(" ".join, view.facts)), colours.muted)
    lines = [spread(tabs, [facts], width), []]
    lines += [row for text in view.lines for row in wrapped(text, width, colours.accent, True)]
    if view.table:
        lines += table(view.table, colours, gap=3 if len(view.table.rows[0]) < 7 else 2)
    lines += wrapped(view.note, width, colours.text)
    for text in view.footnotes:
        more = wrapped(text, width, colours.muted)
        if len(lines) + len(more) + (LEAST_PLOT_ROWS if view.cloud or view.chart else 0) > height:
            break
        lines += more
    if view.cloud:
        return [*lines, *plot.cloud(view.cloud, width, height - len(lines), colours)]
    if view.chart:
        return [*lines, *plot.chart(view.chart, width, height - len(lines), colours)]
    return lines


def _slide(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    block = [row for text in view.lines for row in wrapped(text, width - 8, colours.muted)]
    if view.table:
        rows = table(view.table, colours, gap=max(2, min(width // 12, 8)))
        block += [line for row in rows for line in (row, [])]
    return middled(block, width, height)
