"""A mode that is running: the games, the policy, the curve and the figures."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from pgarcade.app.tui.draw import gauges, picture, plot
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.render.lines import TextLine, span, table, wrapped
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
        is_race = view.table is not None
        is_text = view.panels[0].answers is not None
        self.set_class(is_race, "race")
        self.set_class(not is_race and len(view.panels) > 1, "pair")
        self.set_class(view.chart is None, "no-chart")
        self.set_class(is_text, "text")
        games_matter_less = in_window or view.status == "finished"
        self.set_class(is_race and not is_text and games_matter_less, "curves-first")

        if is_text:
            self.draw("games", partial(picture.games, view), "The answers")
        else:
            self._show_games(view)
        if not thorough:
            return
        if view.chart:
            title = ", and ".join(each.measure for each in view.chart.with_kl())
            self.draw("chart", partial(plot.chart, view.chart), title[0].upper() + title[1:])
        self.draw("figures", partial(_figures, view))

    def _show_games(self, view: View) -> None:
        large = "The game"
        small = "What the policy sees"
        if view.swapped:
            large, small = small, large
        self.draw("games", partial(picture.games, view), large)
        if len(view.panels) == 1:
            self.draw("policy", partial(picture.seen_and_choice, view), f"{small}, its chances")


def _figures(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    lines = wrapped(view.note, width, colours.muted)
    if view.table:
        return lines + table(view.table, colours)
    lines += gauges.facts(view.facts, width, colours)
    if view.ratios:
        lines.append(gauges.ratios(view.ratios, colours))
    for footnote in view.footnotes:
        lines += [[span(" "), *line] for line in wrapped(footnote, width - 1, colours.muted)]
    return lines
