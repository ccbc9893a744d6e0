"""A mode that is paused: one episode, step by step."""

from dataclasses import replace
from functools import partial

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from pgarcade.app.tui.commands import Ordered
from pgarcade.app.tui.draw import gauges, picture, steps
from pgarcade.app.tui.draw.answers import answers
from pgarcade.app.tui.draw.lines import TextLine, fit, middled, span, table, wrapped
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.render.figures import Deserved, ManyFutures
from pgarcade.render.palette import Palette
from pgarcade.render.view import Inspector, Table, View
from pgarcade.text import number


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
        self.post_message(Ordered("step-on"))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Ordered("step-back"))

    def on_click(self, event: events.Click) -> None:
        data, pane = self._shown, event.widget
        if not pane or (at := event.get_content_offset(pane)) is None:
            return
        rows = steps.in_sight(data, pane.size.height)
        starts = steps.column_starts(len(data.rewards), pane.size.width)
        column = at.x - steps.LABEL_WIDTH
        if pane.id == "table" and 0 < at.y <= len(rows):
            self.post_message(Ordered(f"go-to {data.columns['step'][rows[at.y - 1]]}"))
        elif pane.id == "timeline" and not self.has_class("text") and 0 <= column < len(starts):
            self.post_message(Ordered(f"go-to {data.first + starts[column]}"))

    def present(self, view: View) -> None:
        assert view.inspector
        self._shown = data = view.inspector
        self.draw("story", partial(_story, data))
        self.draw("table", partial(steps.table, data), data.place[:1].upper() + data.place[1:])
        group = view.panels[0].answers
        self.set_class(bool(group), "text")
        self.draw("side", partial(_side, view), "Its likeliest rivals" if group else "The game")
        truth = view.figure if isinstance(view.figure, Deserved) else None
        self.set_class(bool(truth), "truth")
        self.set_class(not np.isnan(data.values).any(), "critic")
        if group:
            self.draw("timeline", partial(answers, group), "The answers")
        else:
            advantages = truth.advantages if truth else None
            self.draw("timeline", partial(steps.timeline, data, advantages), "Timeline")
        if truth:
            self.draw("why", partial(_deserved, truth))
        elif isinstance(view.figure, ManyFutures):
            self.draw("why", partial(_futures, view.figure))
        else:
            self.draw("why", partial(_why, data, "" if view.figure else view.note))


def _story(data: Inspector, width: int, height: int, colours: Palette) -> list[TextLine]:
    badge = span(f" HYPOTHETICAL: {data.supposition} ", colours.background, colours.accent, True)
    return ([[badge]] if data.supposition else []) + wrapped(data.story, width, colours.text)


def _side(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    (panel,) = view.panels
    if panel.answers:
        return gauges.policy(panel.choice, width, height, colours)
    if width < 30:
        return middled(picture.screen(view, panel, width, height), width, height)
    if height < 18:
        swapped = replace(view, swapped=not view.swapped)
        return picture.seen_and_choice(swapped, width, height, colours)
    below = picture.seen_and_choice(view, width, 8, colours)
    return [*middled(picture.screen(view, panel, width, height - 9), width, height - 9), [], *below]


def _why(data: Inspector, note: str, width: int, height: int, colours: Palette) -> list[TextLine]:
    sources = next((each for each in data.sources if len(each) <= width), data.sources[-1])
    lines = [[span(fit(data.formula, width), colours.accent, bold=True)]]
    lines += [[span(fit(text, width))] for text in (sources, data.effect)]
    if note:
        return [*lines[: height - 2], *wrapped(note, width, colours.text, bold=True)]
    remarks = list(data.remarks)
    while len(notes := wrapped(" ".join(remarks), width, colours.muted)) > height - len(lines):
        if len(remarks) <= 1:
            break
        remarks.pop()  # whole remarks or none
    return [*lines, *notes]


def _deserved(truth: Deserved, width: int, height: int, colours: Palette) -> list[TextLine]:
    verdict = span(f"{truth.verdict} ", colours.accent, bold=True)
    given = span(f"w = {number(truth.weight, 3)} · truth: {truth.method}", colours.muted)
    by_action = tuple(zip(*truth.rows, strict=True))  # across, since lines are scarce
    return [[verdict, given], *table(Table(by_action, signed=True), colours, gap=3)]


def _futures(shown: ManyFutures, width: int, height: int, colours: Palette) -> list[TextLine]:
    data, lines = shown.futures, []
    every = np.append(data.returns, [] if shown.happened is None else shown.happened)
    edges = np.histogram_bin_edges(every, max(width - 30, 4))
    landed = max(1, round(shown.progress * data.returns.shape[1]))
    for action, name in enumerate(shown.actions):
        counts = np.histogram(data.returns[action, :landed], edges)[0]
        piles = [span(" ▁▂▃▄▅▆▇█"[n], colours.muted) for n in -(-8 * counts // counts.max())]
        if action == shown.chosen and shown.happened is not None:
            piles[np.histogram(shown.happened, edges)[0].argmax()] = span("▼", colours.accent)
        error = f" ±{data.q_error[action]:.3f}" if data.q_error[action] else ""
        q = f" Q {number(data.q[action], 3)}{error}"
        lines.append([span(fit(name, 8)), *piles, span(q)])
    ends = f"{landed} futures each, from {number(edges[0])} to {number(edges[-1])}."
    return [*lines, [span(f"{ends} ▼ is this episode.", colours.muted)]]
