"""A mode that is paused: one episode, step by step."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from pgarcade.tui.commands import Ordered
from pgarcade.tui.draw import gauges, picture, steps
from pgarcade.tui.draw.lines import Line, centred, fit, span, spread, wrapped
from pgarcade.tui.widgets.canvas import Canvas, Panes
from pgarcade.view.palette import Palette
from pgarcade.view.view import Inspector, View

LEAST_PICTURE_ROWS = 4


class InspectorPanes(Panes):
    _shown: Inspector

    def compose(self) -> ComposeResult:
        yield Canvas("place")
        with Horizontal():
            yield Canvas("table")
            yield Canvas("side")
        yield Canvas("timeline")
        yield Canvas("why")

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Ordered("step-on"))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Ordered("step-back"))

    def on_click(self, event: events.Click) -> None:
        data, pane = self._shown, event.widget
        if not pane or (at := event.get_content_offset(pane)) is None:
            return
        rows = steps.in_sight(data, pane.size.height)
        starts = steps.column_starts(len(data.rewards), pane.size.width)
        if pane.id == "table" and 0 < at.y <= len(rows):
            self.post_message(Ordered(f"go-to {data.columns['step'][rows[at.y - 1]]}"))
        elif pane.id == "timeline" and 0 <= (column := at.x - steps.LABEL_WIDTH) < len(starts):
            self.post_message(Ordered(f"go-to {data.first + starts[column]}"))

    def present(self, view: View) -> None:
        assert view.inspector
        self._shown = data = view.inspector
        self.draw("place", partial(_place, data))
        self.draw("table", partial(steps.table, data))
        self.draw("side", partial(_side, view))
        self.draw("timeline", partial(steps.timeline, data))
        self.draw("why", partial(_why, data, view.note))


def _place(data: Inspector, width: int, height: int, colours: Palette) -> list[Line]:
    supposition = f" HYPOTHETICAL: {data.supposition} " * bool(data.supposition)
    badge = span(supposition, colours.background, colours.accent, True)
    return [spread([span(data.place, colours.muted)], [badge], width)]


def _side(view: View, width: int, height: int, colours: Palette) -> list[Line]:
    (panel,) = view.panels
    bars = gauges.bars(panel.choice, width, max(3, height - LEAST_PICTURE_ROWS), colours)
    return [*centred(picture.screen(panel, width, height - len(bars), colours), width), *bars]


def _why(data: Inspector, note: str, width: int, height: int, colours: Palette) -> list[Line]:
    sources = next((each for each in data.sources if len(each) <= width), data.sources[-1])
    lines = [[span(fit(data.formula, width), colours.accent, bold=True)]]
    lines += [[span(fit(text, width))] for text in (sources, data.effect)]
    if note:
        return [*lines[: height - 2], *wrapped(note, width, colours.down, bold=True)]
    remarks = list(data.remarks)
    while len(notes := wrapped(" ".join(remarks), width, colours.muted)) > height - len(lines):
        if len(remarks) <= 1:
            break
        remarks.pop()  # whole remarks or none
    return [*lines, *notes]
