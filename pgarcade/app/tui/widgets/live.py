"""A mode that is running: the games, the policy, the curve and the figures."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from pgarcade.app.tui.draw import gauges, picture, plot
from pgarcade.app.tui.draw.lines import TextLine, span, table, wrapped
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.render.palette import Palette
from pgarcade.render.view import View


class Live(Panes):
    def compose(self) -> ComposeResult:
        yield Canvas("games", title="The game")
        with Vertical(id="instruments"):
            yield Canvas("policy", title="The policy")
            yield Canvas("chart", title="Average score")
            yield Canvas("figures", "snug", title="So far")

    def show(self, view: View, in_window: bool, thorough: bool) -> None:
        """The curve and the figures are only redrawn when `thorough`."""
        racing, chart = bool(view.table), view.chart
        self.set_class(racing, "race")
        self.set_class(not racing and len(view.panels) > 1, "pair")
        self.set_class(not chart, "no-chart")
        is_text, is_finished = bool(view.panels[0].answers), view.status == "finished"
        self.set_class(racing and not is_text and (in_window or is_finished), "curves-first")
        names = ["The game", "What the policy sees"][:: -1 if view.swapped else 1]
        self.set_class(is_text, "text")
        self.draw("games", partial(picture.games, view), "The answers" if is_text else names[0])
        if len(view.panels) == 1 and not is_text:
            self.draw("policy", partial(picture.seen_and_choice, view), f"{names[1]}, its chances")
        if thorough and chart:
            title = ", and ".join(each.measure for each in chart.with_kl())
            self.draw("chart", partial(plot.chart, chart), title[0].upper() + title[1:])
        if thorough:
            self.draw("figures", partial(_figures, view))


def _figures(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    lines = wrapped(view.note, width, colours.muted)
    if view.table:
        return lines + table(view.table, colours)
    lines += gauges.facts(view.facts, width, colours)
    lines += [gauges.ratios(view.ratios, colours)] if view.ratios else []
    notes = [line for text in view.footnotes for line in wrapped(text, width - 1, colours.muted)]
    return lines + [[span(" "), *line] for line in notes]
