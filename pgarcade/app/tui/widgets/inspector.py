"""A mode that is paused: one episode, step by step."""

from dataclasses import replace
from functools import partial

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import Offset, Size

from pgarcade.app.modes.commands import Order
from pgarcade.app.tui.commands import Ordered
from pgarcade.app.tui.draw import gauges, picture, steps
from pgarcade.app.tui.draw.answers import answers
from pgarcade.app.tui.draw.lines import middled
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.render.lines import TextLine, fit, span, wrapped
from pgarcade.render.palette import Palette
from pgarcade.render.view import Inspector, View

NARROW_SIDE = 30  # with fewer columns, the side pane has room only for the game
SHORT_SIDE = 18  # with fewer rows, it has room only for one picture and π
CHOICE_HEIGHT = 8


class InspectorPanes(Panes):
    _shown: Inspector

    def compose(self) -> ComposeResult:
        yield Canvas("story", "snug", title="This step")
        with Horizontal():
            yield Canvas("table", title="The episode")
            yield Canvas("side", title="The game")
        yield Canvas("timeline", title="Timeline")
        yield Canvas("why", title="The working")

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Ordered(Order("step-on")))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Ordered(Order("step-back")))

    def on_click(self, event: events.Click) -> None:
        pane = event.widget
        if pane is None:
            return
        at = event.get_content_offset(pane)
        if at is None:
            return
        step = None
        if pane.id == "table":
            step = self._step_in_table(at, pane.size)
        elif pane.id == "timeline" and not self.has_class("text"):
            step = self._step_in_timeline(at, pane.size)
        if step is not None:
            self.post_message(Ordered(Order("go-to", step)))

    def _step_in_table(self, at: Offset, size: Size) -> int | None:
        rows = steps.in_sight(self._shown, size.height)
        under_headings = at.y - 1
        if 0 <= under_headings < len(rows):
            return int(self._shown.columns["step"][rows[under_headings]])
        return None

    def _step_in_timeline(self, at: Offset, size: Size) -> int | None:
        starts = steps.column_starts(len(self._shown.rewards), size.width)
        column = at.x - steps.LABEL_WIDTH
        if 0 <= column < len(starts):
            return int(self._shown.first + starts[column])
        return None

    def present(self, view: View) -> None:
        data = view.inspector
        assert data
        self._shown = data
        panel = view.panels[0]
        advantages = None
        if view.figure:
            advantages = view.figure.true_advantages()
        self.set_class(panel.answers is not None, "text")
        self.set_class(advantages is not None, "truth")
        self.set_class(not np.isnan(data.values).any(), "critic")

        self.draw("story", partial(_story, data))
        self.draw("table", partial(steps.table, data), data.place[:1].upper() + data.place[1:])
        if panel.answers:
            self.draw("side", partial(gauges.policy, panel.choice), "Its likeliest rivals")
            self.draw("timeline", partial(answers, panel.answers), "The answers")
        else:
            self.draw("side", partial(_game, view), "The game")
            self.draw("timeline", partial(steps.timeline, data, advantages), "Timeline")
        self.draw("why", partial(_figure_or_working, view))


def _story(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    story = wrapped(data.story, width, colours.text)
    if not data.supposition:
        return story
    words = f" HYPOTHETICAL: {data.supposition} "
    return [[span(words, colours.background, on=colours.accent, bold=True)], *story]


def _game(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    (panel,) = view.panels
    if width < NARROW_SIDE:
        return middled(picture.screen(view, panel, width, height), width, height)
    if height < SHORT_SIDE:
        swapped = replace(view, swapped=not view.swapped)
        return picture.seen_and_choice(swapped, width, height, colours)
    screen_height = height - CHOICE_HEIGHT - 1
    screen = middled(picture.screen(view, panel, width, screen_height), width, screen_height)
    return [*screen, [], *picture.seen_and_choice(view, width, CHOICE_HEIGHT, colours)]


def _figure_or_working(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    if view.figure:
        figure_lines = view.figure.terminal_lines(width, height, colours)
        if figure_lines:
            return figure_lines
    assert view.inspector
    working = _working(view.inspector, width, colours)
    # A figure's note describes the window's picture, so the terminal leaves it out.
    if view.note and not view.figure:
        return working[: height - 2] + wrapped(view.note, width, colours.text, bold=True)
    return working + _remarks(view.inspector, width, height - len(working), colours)


def _working(data: Inspector, width: int, colours: Palette) -> list[TextLine]:
    fitting = [form for form in data.sources if len(form) <= width]
    sources = data.sources[-1]
    if fitting:
        sources = fitting[0]
    return [
        [span(fit(data.formula, width), colours.accent, bold=True)],
        [span(fit(sources, width))],
        [span(fit(data.effect, width))],
    ]


def _remarks(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    """As many whole remarks as fit, and always the first."""
    remarks = list(data.remarks)
    while True:
        lines = wrapped(" ".join(remarks), width, colours.muted)
        if len(lines) <= height or len(remarks) <= 1:
            return lines
        remarks.pop()
