"""A mode that is running: the games or the map, with the rules, the curve and the figures."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from pgarcade.app.modes.editor import RULES
from pgarcade.app.tui.draw import catch_map, controls, gauges, maze, picture, plot
from pgarcade.app.tui.draw.cell_term import cell_term
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.app.tui.widgets.pointable import Pointable
from pgarcade.data.targets import BoardCell
from pgarcade.inspector.views import MapView, RunView
from pgarcade.render.figures import CatchMapFigure, CriticBoards, MazeMapFigure, TheoremMap
from pgarcade.render.lines import TextLine, span, table, wrapped
from pgarcade.render.palette import Palette, marker
from pgarcade.render.view import Panel, View
from pgarcade.render.world import WorldControls

NO_WORLD = WorldControls(is_open=False)
RULES_LINK = Content.from_markup(f"[@click=screen.open_rules]{RULES.key} {RULES.words}[/]")
HOW_TO_INSPECT = f"Press {RunView.keys} for the episode's table, and {MapView.keys} for this map."


def has_map(view: View) -> bool:
    return isinstance(view.figure, MazeMapFigure | CatchMapFigure)


def is_about_the_world(view: View) -> bool:
    """Then it is shown here even in a pause, in place of the inspector."""
    world = view.world or NO_WORLD
    return has_map(view) or world.is_open or world.cursor is not None


def has_toolbar(view: View) -> bool:
    """A game that nobody has changed has only a link to its rules, on its frame."""
    world = view.world or NO_WORLD
    return bool(world.brushes) or len(world.actions) > 1


class Live(Panes):
    _opened_cell: BoardCell | None = None
    _rules_were_open = False

    def compose(self) -> ComposeResult:
        yield Pointable("games", title="The game")
        with Vertical(id="instruments"):
            yield Pointable("rules", "snug", title="The rules")
            yield Canvas("term", "snug", title="A cell's term")
            yield Canvas("remarks", "snug")
            yield Canvas("answer", "snug", title="π for this fruit and basket")
            yield Canvas("policy", title="The policy")
            yield Canvas("chart", title="Average score")
            yield Canvas("figures", "snug", title="So far")

    def show(self, view: View, in_window: bool, thorough: bool) -> None:
        """The rules, the curve and the figures are only redrawn when `thorough`."""
        self._arrange(view, in_window)
        if view.panels[0].answers:
            self.draw("games", partial(picture.games, view), "The answers")
        else:
            self._show_games(view)
        self._show_words_of_map(view)
        if not thorough:
            return
        self._show_rules(view)
        if view.chart:
            measures = ", and ".join(each.measure for each in view.chart.with_kl())
            title = view.chart.why_empty or measures
            self.draw("chart", partial(plot.chart, view.chart), title[0].upper() + title[1:])
        self.draw("figures", partial(_figures, view))

    def _arrange(self, view: View, in_window: bool) -> None:
        """The style sheet lays the panes out by these classes."""
        world = view.world or NO_WORLD
        is_text = view.panels[0].answers is not None
        is_stacked = not is_about_the_world(view)  # several games, above their curves
        is_race = view.table is not None and is_stacked
        games_matter_less = (in_window or view.status == "finished") and not world.brushes
        self.set_class(is_race, "race")
        self.set_class(is_stacked and not is_race and len(view.panels) > 1, "pair")
        self.set_class(len(view.panels) > 1, "several")
        self.set_class(view.chart is None, "no-chart")
        self.set_class(is_text, "text")
        self.set_class(view.inspector is not None, "paused")
        self.set_class(is_race and not is_text and games_matter_less, "curves-first")
        self.set_class(has_map(view), "map")
        self.set_class(isinstance(view.figure, CatchMapFigure), "catch-map")
        self.set_class(bool(world.level), "maze")
        self.set_class(world.is_open, "rules")
        self.set_class(isinstance(view.figure, MazeMapFigure) and bool(world.opened_cell), "term")
        self.set_class(bool(world.remark or world.hint) or has_map(view), "remarks")

        # A short terminal has room for the rules or for a cell's term: whichever was opened last.
        if world.opened_cell != self._opened_cell:
            self.set_class(world.opened_cell is not None, "term-is-newer")
        if world.is_open and not self._rules_were_open:
            self.remove_class("term-is-newer")
        self._opened_cell = world.opened_cell
        self._rules_were_open = world.is_open

    def _show_games(self, view: View) -> None:
        large = "The game"
        small = "What the policy sees"
        if view.world and view.world.level:  # the board leaves the other panes narrower
            small = "What it sees"
        if view.swapped and not has_map(view):
            large, small = small, large
        games = self.get_widget_by_id("games", Pointable)
        match view.figure:
            case MazeMapFigure():
                games.present(partial(maze.policy_map, view.figure, view))
                large = _title_of_map(view.panels[0])
            case CatchMapFigure():
                games.present(partial(catch_map.policy_map, view.figure, view))
                self.draw("answer", partial(catch_map.answer, view.figure, view))
                large = _title_of_map(view.panels[0])
            case CriticBoards():
                games.show(view.figure.terminal_lines)
                large = "The critic's V"
            case TheoremMap():
                games.show(view.figure.terminal_lines)
                large = "The theorem on the map"
            case _ if _shows_boards(view):
                games.present(partial(maze.boards, view))
                large = "The game"
            case _:
                games.show(partial(picture.games, view))
        games.entitle(large)
        if len(view.panels) == 1:
            if has_map(view):
                view = replace(view, swapped=False)
            self.draw("policy", partial(picture.seen_and_choice, view), f"{small}, its chances")

    def _show_rules(self, view: View) -> None:
        world = view.world or NO_WORLD
        has_link = bool(world.actions) and not has_toolbar(view)
        games = self.get_widget_by_id("games", Pointable)
        if has_link != bool(games.border_subtitle):
            games.border_subtitle = RULES_LINK if has_link else None
        if world.is_open:
            self.get_widget_by_id("rules", Pointable).present(partial(controls.rules_panel, world))

    def _show_words_of_map(self, view: View) -> None:
        """As often as the board is drawn, or their numbers would be of another update."""
        cell = (view.world or NO_WORLD).opened_cell
        if cell and isinstance(view.figure, MazeMapFigure):
            title = f"Row {cell.row + 1}, column {cell.column + 1}"
            self.draw("term", partial(cell_term, view.figure, view), title)
        self.draw("remarks", partial(_remarks, view))


def _title_of_map(panel: Panel) -> str:
    if panel.series is None:
        return "The map of the whole policy"
    return f"The map of {marker(panel.series)} {panel.label}"


def _shows_boards(view: View) -> bool:
    """The grid of copies and the policy's own pixels give way only to the cursor."""
    if not view.world or not view.world.level:
        return False
    is_another_picture = view.swapped or view.panels[0].crowd is not None
    return view.world.cursor is not None or not is_another_picture


def _remark(view: View) -> str:
    if isinstance(view.figure, MazeMapFigure):
        return view.figure.remark(view)
    return (view.world or NO_WORLD).remark


def _remarks(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    """The most pressing come first, since a short terminal cuts off the rest."""
    lines = wrapped(_remark(view), width, colours.alert, bold=True)
    world = view.world or NO_WORLD
    if world.cursor or world.is_open or not view.inspector:
        lines += wrapped(world.hint, width, colours.accent)
    if not has_map(view) or (lines and world.is_open):  # under the rules there is room for one
        return lines
    caption = view.note
    if isinstance(view.figure, MazeMapFigure) and view.figure.rules.scatter:
        caption += f" In training, {view.figure.rules.scatter:.0%} of episodes start anywhere."
    if view.inspector:
        caption = f"{view.note} {HOW_TO_INSPECT}"
        is_editing = world.is_open or world.cursor or world.opened_cell
        if isinstance(view.figure, MazeMapFigure) and not is_editing:
            lines += wrapped(view.inspector.story, width, colours.text)
    return lines + wrapped(caption, width, colours.muted)


def _figures(view: View, width: int, height: int, colours: Palette) -> list[TextLine]:
    lines = []
    if not has_map(view):  # a map's note is its caption, which is among the remarks
        lines = wrapped(view.note, width, colours.muted)
    if view.table:
        return lines + table(view.table, colours)
    lines += gauges.facts(view.facts, width, colours)
    if view.ratios:
        lines.append(gauges.ratios(view.ratios, colours))
    for footnote in view.footnotes:
        lines += [[span(" "), *line] for line in wrapped(footnote, width - 1, colours.muted)]
    return lines
