"""The screen that any mode plays on. It also feeds the window, so the two never disagree."""

import textwrap
import time
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from pgarcade.app.modes.asking import AskMode, can_be_asked
from pgarcade.app.modes.commands import COMMANDS, AnyCommand, Order
from pgarcade.app.modes.editor import RULES
from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.tui.commands import Ordered, mode_bindings
from pgarcade.app.tui.draw import controls
from pgarcade.app.tui.keys import bind
from pgarcade.app.tui.screens.asking import AskDialog
from pgarcade.app.tui.screens.dialogs import Menu
from pgarcade.app.tui.screens.framed import Framed
from pgarcade.app.tui.theme import LIGHT_THEME
from pgarcade.app.tui.widgets.inspector import InspectorPanes
from pgarcade.app.tui.widgets.live import Live, has_toolbar, is_about_the_world
from pgarcade.app.tui.widgets.pointable import Pointable
from pgarcade.app.tui.widgets.sheet import Sheet
from pgarcade.data.targets import Pointed
from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.inspector.views import MapView
from pgarcade.render.view import View
from pgarcade.runs.store import library

THOROUGH_SECONDS = 0.25  # between redraws of the curve and the figures
BESIDE_WINDOW_SECONDS = 0.12  # between the terminal's pictures, when the window has them too
CAPTION_MARGIN = 8  # columns, of both sides together
SHORT_CAPTION_MARGIN = 2  # a caption that fits within this margin is left on one line
WORD_LETTERS = 8  # how far a balanced line may run over, so that it can end its word
WINDOW_ONLY = "That view is drawn in the window, which w opens. S saves it as a picture."
ASK = bind("ask", "A", "ask", "Put your own prompt to both models", label="ask")


class Stage(Framed):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *mode_bindings(),
        bind("train-on", "k", "train_on", "Keep training from this milestone"),
        ASK,
        bind("window", "w", "window", "The window, on or off. F in it fills the screen"),
        bind("export", "o", "export", "Export video, steps, the curve or the settings"),
        bind("picture-file", "S", "save_view", "Save the window's picture as SVG and PNG"),
        bind("back", "escape", "back", "Back", label="back"),
    ]

    def __init__(self, mode: Mode, from_command_line: bool = False) -> None:
        super().__init__()
        self.mode = mode
        self._from_command_line = from_command_line
        self._drawn_at = 0.0
        self._drawn_thoroughly_at = 0.0
        self._owes_thorough_drawing = True

    def body(self) -> ComposeResult:
        yield Static(id="caption", markup=False)
        yield Pointable("toolbar", "snug")
        yield Live()
        yield InspectorPanes()
        yield Sheet("sheet", "titled")
        yield Static(id="speaker", markup=False)
        yield Static(id="failure", markup=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not super().check_action(action, parameters):
            return False
        match action, parameters:
            case "command", (int(index),):
                return COMMANDS[index].works_in(self.mode.front)
            case "featured", (int(index),):
                has_own_button = COMMANDS[index].name == RULES.command
                return COMMANDS[index].is_featured_in(self.mode.front) and not has_own_button
            case "train_on", _:
                return isinstance(self.mode, ReplayMode)
            case "ask", _:
                return can_be_asked(self.mode.front)
            case "export", _:
                return isinstance(self.mode.front, GameMode)
        return True

    def action_command(self, index: int) -> None:
        self.perform(COMMANDS[index])

    action_featured = action_command

    def on_ordered(self, message: Ordered) -> None:
        self.obey(message.order)

    def obey(self, order: Order) -> None:
        """A click in the terminal or in the window has named a command."""
        command = order.command_in(self.mode.front)
        if command:
            self.perform(command, order.number)
        else:
            self._end_tour()

    def perform(self, command: AnyCommand, number: int | None = None) -> None:
        """Keys, clicks and the palette all come here."""
        self._end_tour()
        mode = self.mode.front
        with self.reporting():
            if command.works_in(mode):
                command.perform(mode, number)
        if command.needs_window and not self.app.window.visible and _only_window_draws(mode):
            self.say(WINDOW_ONLY)
        self.redraw()

    def on_pointable_used(self, message: Pointable.Used) -> None:
        self.point(message.pointed)

    def point(self, pointed: Pointed) -> None:
        """From the terminal's pointer or the window's. It shows at once, so a stroke keeps up."""
        if not self.is_open:
            return
        self._end_tour()
        self.mode.front.point(pointed)
        self.redraw()

    def action_open_rules(self) -> None:
        self.obey(Order(RULES.command))

    def on_key(self) -> None:
        self._end_tour()

    def _end_tour(self) -> None:
        if isinstance(self.mode, ReplayMode):
            self.mode.touring = False

    def action_back(self) -> None:
        if self.mode.back():
            self.redraw()
        else:
            self.app.leave_stage()

    def action_save_view(self) -> None:
        self.app.window.photograph(self._themed_moment(), library.stamped("exports", "view", ""))

    def action_window(self) -> None:
        self.app.window.toggle()

    def action_train_on(self) -> None:
        replay = self.mode
        if isinstance(replay, ReplayMode):
            replay.close()
            self.mode = TrainMode(self.app.hub, replay.training_job(), replay.screen.pace)
            self._from_command_line = False

    def action_ask(self) -> None:
        game = self.mode.front
        if not (isinstance(game, GameMode) and self.is_active):
            return
        self._end_tour()
        with self.reporting():
            dialog = AskDialog(AskMode(game), on_change=self.redraw)
            self.app.open_dialog(dialog, lambda _: self.action_back())

    def action_export(self) -> None:
        mode = self.mode.front
        if not isinstance(mode, GameMode):
            return
        choices = {choice.label: choice for choice in mode.exports}

        def export(label: str | None) -> None:
            with self.reporting():
                if label:
                    mode.export(choices[label])

        self.app.open_dialog(Menu("Export", list(choices)), export)

    def advance(self, seconds: float) -> None:
        self.mode.front.tick(seconds)

    def moment(self) -> View:
        return self.mode.front.view()

    def for_window(self, view: View) -> View:
        return view

    def _themed_moment(self) -> View:
        return replace(self.moment(), light=self.app.theme == LIGHT_THEME)

    def redraw(self) -> None:
        self.tick(0, changed=True, at_once=True)

    def tick(self, seconds: float, changed: bool, at_once: bool = False) -> None:
        """Move the mode on, and show it. `changed` says that a key or a message has come."""
        if not self.is_open:
            return
        moving = self.mode.front.moving
        try:
            self.advance(seconds)
        except PgarcadeError as error:
            self.say(str(error), warning=True)
        self._say_notices()
        self._exit_if_command_line_was_wrong()
        if self.app.draws_stage and (changed or moving or self._owes_thorough_drawing):
            self._show(at_once=at_once or not moving)

    def _say_notices(self) -> None:
        notices = self.mode.front.notices
        if notices:
            text = " ".join(notice.text for notice in notices)
            self.say(text, warning=any(notice.warning for notice in notices))
            notices.clear()

    def _exit_if_command_line_was_wrong(self) -> None:
        """Only the worker can find some mistakes, which must still end the command as usual."""
        failure = self.mode.failure
        if self._from_command_line and failure and failure.exit_status == UsageError.exit_status:
            self.app.exit(UsageError(failure.text))

    def _show(self, at_once: bool) -> None:
        """The window gets every View. The terminal is slower, and draws some only in part."""
        view = self._themed_moment()
        window = self.app.window
        window.show(self.for_window(view))
        now = time.monotonic()
        games_appear = bool(view.panels) and self.query_one(Sheet).display  # and so do their tools
        thorough = at_once or games_appear or now - self._drawn_thoroughly_at > THOROUGH_SECONDS
        picture_is_due = not window.visible or now - self._drawn_at > BESIDE_WINDOW_SECONDS
        self._owes_thorough_drawing = not thorough
        if thorough or picture_is_due:
            self._drawn_at = now
            self._draw_body(view, thorough)
        if thorough:
            self._drawn_thoroughly_at = now
            self._draw_title(view)
            self._draw_toolbar(view)
            self.banner("caption", _balanced(view.caption, self.size.width))
            self.banner("failure", view.failure)
            self.banner("speaker", view.speaker)
            self.refresh_footer()

    def _draw_body(self, view: View, thorough: bool) -> None:
        """One of three widgets fills the screen: the inspector, the games, or a sheet of text."""
        inspector = self.query_one(InspectorPanes)
        live = self.query_one(Live)
        sheet = self.query_one(Sheet)
        shows_inspector = view.inspector is not None and not is_about_the_world(view)
        shows_games = not shows_inspector and bool(view.panels)
        inspector.display = shows_inspector
        live.display = shows_games
        sheet.display = not shows_inspector and not shows_games
        if shows_games:
            live.show(view, self.app.window.visible, thorough)
        elif thorough and shows_inspector:
            inspector.present(view)
        elif thorough:
            sheet.present(view)

    def _draw_toolbar(self, view: View) -> None:
        toolbar = self.get_widget_by_id("toolbar", Pointable)
        toolbar.display = has_toolbar(view) and self.query_one(Live).display
        if view.world and toolbar.display:
            toolbar.present(partial(controls.toolbar, view.world))

    def _draw_title(self, view: View) -> None:
        title = view.title
        status = view.status
        if view.paused:
            status = f"❚❚ {status}"
        if view.heading:
            title, place_in_talk = view.heading
            status = " · ".join(part for part in (status, place_in_talk) if part)
        self.frame(title, status, alert=view.paused)


def _balanced(caption: str, screen_width: int) -> str:
    """Break a caption into lines of about equal length, so that no word is alone on the last."""
    longest_line = max(screen_width - SHORT_CAPTION_MARGIN, 1)
    line_count = len(caption) // longest_line + 1
    if line_count == 1:
        return caption
    even_width = len(caption) // line_count + WORD_LETTERS
    room = max(screen_width - CAPTION_MARGIN, 1)
    return textwrap.fill(caption, min(even_width, room))


def _only_window_draws(mode: Mode) -> bool:
    """The terminal draws the game and the maps. Only the window draws the other live views."""
    if not isinstance(mode, GameMode):
        return True
    return not (mode.viewer.shows_game or isinstance(mode.viewer.view, MapView))
