"""A view with no game: the lab, the rewards, or a few words."""

from functools import partial

from textual import events

from pgarcade.app.modes.commands import Order
from pgarcade.app.tui.commands import Ordered
from pgarcade.app.tui.draw import plot
from pgarcade.app.tui.draw.lines import middled, spread
from pgarcade.app.tui.widgets.canvas import Canvas
from pgarcade.render.lines import TextLine, span, table, wrapped
from pgarcade.render.palette import Palette
from pgarcade.render.view import View

LEAST_PLOT_ROWS = 5
MANY_COLUMNS = 7  # a table with so many is set closer


class Sheet(Canvas):
    _tabs: tuple[str, ...] = ()

    def present(self, view: View) -> None:
        self._tabs = view.tabs
        if view.tabs:
            self.show(partial(_page, view))
        else:
            self.show(partial(_slide, view))

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or at.y != 0:
            return
        end = 0
        for index, name in enumerate(self._tabs):
            end += len(_tab_label(name))
            if at.x < end:
                self.post_message(Ordered(Order("page", index)))
                return

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Ordered(Order("next-row")))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Ordered(Order("previous-row")))


def _tab_label(name: str) -> str:
    return f" {name} "


def _tab_bar(view: View, width: int, colours: Palette) -> TextLine:
    tabs = []
    for name in view.tabs:
        if view.status.startswith(name):
            tabs.append(span(_tab_label(name), colours.background, on=colours.accent, bold=True))
        else:
            tabs.append(span(_tab_label(name), colours.muted))
    facts = " · ".join(f"{name} {value}" for name, value in view.facts)
    return spread(tabs, [span(facts, colours.muted)], width)


def _page(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    lines = [_tab_bar(view, width, colours), []]
    for text in view.lines:
        lines += wrapped(text, width, colours.accent, bold=True)
    if view.table:
        gap = 3 if len(view.table.headings) < MANY_COLUMNS else 2
        lines += table(view.table, colours, gap)
    lines += wrapped(view.note, width, colours.text)

    room_for_text = height
    if view.cloud or view.chart:
        room_for_text -= LEAST_PLOT_ROWS
    for text in view.footnotes:
        footnote = wrapped(text, width, colours.muted)
        if len(lines) + len(footnote) > room_for_text:
            break
        lines += footnote

    if view.cloud:
        lines += plot.cloud(view.cloud, width, height - len(lines), colours)
    elif view.chart:
        lines += plot.chart(view.chart, width, height - len(lines), colours)
    return lines


def _slide(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    lines = []
    for text in view.lines:
        lines += wrapped(text, width - 8, colours.muted)
    if view.table:
        for row in table(view.table, colours, gap=max(2, min(width // 12, 8))):
            lines += [row, []]
    return middled(lines, width, height)
