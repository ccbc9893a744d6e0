"""The screen that any mode plays on. It also feeds the window, so the two never disagree."""

import textwrap
import time
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Footer, Static

from pgarcade.app.modes import commands
from pgarcade.app.modes.commands import COMMANDS
from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.talk.director import Director
from pgarcade.app.tui.commands import Ordered, bind, mode_bindings
from pgarcade.app.tui.screens.dialogs import Menu
from pgarcade.app.tui.screens.framed import Framed
from pgarcade.app.tui.theme import PALETTES
from pgarcade.app.tui.widgets.inspector import InspectorPanes
from pgarcade.app.tui.widgets.live import Live
from pgarcade.app.tui.widgets.sheet import Sheet
from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.render.palette import LIGHT
from pgarcade.render.view import View
from pgarcade.runs.store import library
from pgarcade.text import plain

THOROUGH_SECONDS = 0.25  # between redraws of the curve and the figures
BESIDE_WINDOW_SECONDS = 0.12  # between the terminal's pictures, when the window has them too


class Stage(Framed):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *mode_bindings(),
        bind("train-on", "k", "train_on", "Keep training from this milestone"),
        bind("window", "w", "window", "The window, on or off. F in it fills the screen"),
        bind("export", "o", "export", "Export video, steps, the curve or the settings"),
        bind("picture-file", "S", "save_view", "Save the window's picture as SVG and PNG"),
        bind("back", "escape", "back", "Back", "back"),
    ]

    def __init__(self, mode: Mode, from_command: bool = False) -> None:
        super().__init__()
        self.mode = mode
        self._from_command = from_command
        self._drawn_at = self._thorough_at = 0.0
        self._owes_redraw = True
        self._in_footer: list[str] = []

    def body(self) -> ComposeResult:
        yield Static(id="caption", markup=False)
        yield Live()
        yield InspectorPanes()
        yield Sheet("sheet", "titled")
        yield Static(id="speaker", markup=False)
        yield Static(id="failure", markup=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not super().check_action(action, parameters):
            return False
        mode = self.mode.front
        match action, parameters:
            case "command" | "featured", (int(index),):
                command = COMMANDS[index]
                works = command.works_in(mode)
                return works and (action == "command" or bool(command.featured(mode)))
            case "train_on", _:
                return isinstance(self.mode, ReplayMode)
            case "export", _:
                return isinstance(mode, GameMode)
        return True

    def action_command(self, index: int) -> None:
        self.on_ordered(Ordered(COMMANDS[index].name))

    action_featured = action_command

    def on_ordered(self, message: Ordered) -> None:
        self.on_key()
        with self.reporting():
            commands.run(self.mode.front, message.order)
        if "view" in message.order and not self.app.window.visible:
            self.say("That view is drawn in the window, which w opens. S saves it as a picture.")
        self.redraw()

    def on_key(self) -> None:
        if isinstance(self.mode, ReplayMode):
            self.mode.touring = False

    def action_back(self) -> None:
        self.redraw() if self.mode.back() else self.app.leave_stage()

    def action_save_view(self) -> None:
        view = replace(self.moment(), light=PALETTES[self.app.theme] is LIGHT)
        self.app.window.photograph(view, library.stamped("exports", "view", ""))

    def action_window(self) -> None:
        self.app.window.toggle()

    def action_train_on(self) -> None:
        if isinstance(replay := self.mode, ReplayMode):
            replay.close()
            self.mode = TrainMode(self.app.hub, replay.training_job(), replay.screen.pace)
            self._from_command = False

    def action_export(self) -> None:
        mode = self.mode.front
        if not isinstance(mode, GameMode):
            return

        def export(choice: str | None) -> None:
            with self.reporting():
                if choice:
                    mode.export(*mode.exports[choice])

        self.app.open_dialog(Menu("Export", list(mode.exports)), export)

    def advance(self, seconds: float) -> None:
        self.mode.front.tick(seconds)

    def moment(self) -> View:
        return self.mode.front.view()

    def redraw(self) -> None:
        self.tick(0, changed=True, at_once=True)

    def tick(self, seconds: float, changed: bool, at_once: bool = False) -> None:
        if not self.is_open:
            return
        moving = self.mode.front.moving
        try:
            self.advance(seconds)
        except PgarcadeError as error:
            self.say(str(error), warning=True)
        if notices := self.mode.front.notices:
            self.say(" ".join(each.text for each in notices), any(n.warning for n in notices))
            notices.clear()
        failure = self.mode.failure
        if failure and failure.exit_status == UsageError.exit_status and self._from_command:
            self.app.exit(UsageError(failure.text))
        if not (changed or moving or self._owes_redraw):
            return
        view = replace(self.moment(), light=PALETTES[self.app.theme] is LIGHT)
        self.app.window.show(view)
        now = time.monotonic()
        thorough = at_once or not moving or now - self._thorough_at > THOROUGH_SECONDS
        self._owes_redraw = not thorough
        if thorough or not self.app.window.visible or now - self._drawn_at > BESIDE_WINDOW_SECONDS:
            self._drawn_at, self._thorough_at = now, now if thorough else self._thorough_at
            self._draw(view, thorough)

    def _draw(self, view: View, thorough: bool) -> None:
        parts = live, inspector, sheet = [self.query_one(k) for k in (Live, InspectorPanes, Sheet)]
        part = inspector if view.inspector else live if view.panels else sheet
        for each in parts:
            each.display = each is part
        if isinstance(part, Live):
            part.show(view, self.app.window.visible, thorough)
        elif thorough and isinstance(part, InspectorPanes | Sheet):
            part.present(view)
        if thorough:
            self._surround(view)

    def _surround(self, view: View) -> None:
        title, status = view.title, f"❚❚ {view.status}" if view.paused else view.status
        if view.heading:
            title, status = view.heading[0], " · ".join(filter(None, (status, view.heading[1])))
        self.frame(title, status, alert=view.paused)
        texts = {"caption": _balanced(view.caption, self.size.width - 8), "failure": view.failure}
        for name, text in (texts | {"speaker": view.speaker}).items():
            banner = self.get_widget_by_id(name, Static)
            if banner.content != plain(text):
                banner.update(plain(text))
            banner.display = bool(text)
        shown = [each.binding.action for each in self.active_bindings.values() if each.binding.show]
        if shown != self._in_footer:
            self._in_footer = shown
            # Not refresh_bindings, which the footer ignores while the window has the focus.
            self.query_one(Footer).refresh(recompose=True)


def _balanced(text: str, width: int) -> str:
    """Lines of about equal length, so that no word is left alone on the last."""
    lines = len(text) // max(width + 6, 1) + 1
    return textwrap.fill(text, min(len(text) // lines + 8, max(width, 1))) if lines > 1 else text


class TalkStage(Stage, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("next", "pagedown", "direct('forward')", "The next click", "next"),
        bind("previous", "pageup", "direct('back')", "Undo that click"),
        bind("restage", "ctrl+r", "direct('restage')", "Start this click again, live"),
        bind("fall-back", "u", "direct('fall_back')", "Show the shipped checkpoint", "shipped"),
        *Stage.BINDINGS,
    ]

    def __init__(self, director: Director) -> None:
        super().__init__(director.mode)
        self.director = director

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if parameters == ("fall_back",):
            return bool(self.director.understudy)
        return action != "train_on" and super().check_action(action, parameters)

    def action_direct(self, move: str) -> None:
        with self.reporting():
            getattr(self.director, move)()
        self.redraw()

    def action_back(self) -> None:
        self.mode.back()  # some clickers send escape, which must not end a talk
        self.redraw()

    def advance(self, seconds: float) -> None:
        self.mode = self.director.mode
        self.director.tick()
        super().advance(seconds)

    def moment(self) -> View:
        return self.director.dress(super().moment())
