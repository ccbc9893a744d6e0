"""A mode that is running: the games, the curve and the figures."""

from textual.app import ComposeResult
from textual.containers import Vertical

from pgarcade.app.tui.draw import gauges, picture, plot
from pgarcade.app.tui.draw.lines import TextLine, beside, span, table, wrapped
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.render.palette import Palette
from pgarcade.render.view import View

SHORT_BARS, TALL_BARS = 4, 8


class Live(Panes):
    def compose(self) -> ComposeResult:
        with Vertical(id="play"):
            yield Canvas("games")
            yield Canvas("bars", "snug")
        with Vertical(id="instruments"):
            yield Canvas("chart")
            yield Canvas("figures", "snug")

    def show(self, view: View, in_window: bool, thorough: bool) -> None:
        """The curve and the figures are only redrawn when `thorough`."""
        most = TALL_BARS if self.screen.has_class("-tall") else SHORT_BARS
        racing = bool(view.table)
        self.set_class(racing, "race")
        self.set_class(not racing and (len(view.panels) > 1 or not view.chart), "pair")
        self.set_class(racing and (in_window or view.status == "finished"), "curves-first")
        self.draw("games", lambda w, h, colours: picture.games(view.panels, w, h, colours))
        self.draw("bars", lambda w, _, colours: _bars(view, w, most, colours))
        if thorough:
            chart = view.chart
            self.draw("chart", lambda w, h, c: plot.chart(chart, w, h, c) if chart else [])
            self.draw("figures", lambda w, _, colours: _figures(view, w, colours))


def _bars(view: View, width: int, most: int, colours: Palette) -> list[TextLine]:
    each = width // max(len(view.panels), 1)
    blocks = [gauges.policy(p.choice, each - 2, most, colours) for p in view.panels]
    return beside(blocks, each)


def _figures(view: View, width: int, colours: Palette) -> list[TextLine]:
    lines = wrapped(view.note, width, colours.muted)
    if view.table:
        return lines + table(view.table, colours)
    lines += gauges.facts(view.facts, width, colours)
    lines += [gauges.ratios(view.ratios, colours)] if view.ratios else []
    notes = [line for text in view.footnotes for line in wrapped(text, width - 1, colours.muted)]
    return lines + [[span(" "), *line] for line in notes]
