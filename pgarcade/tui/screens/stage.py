"""The screen that any show plays on. It also feeds the window, so the two never disagree."""

import textwrap
import time
from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.widgets import Static

from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.modes.commands import Key, keys_of, one
from pgarcade.modes.game import GameMode
from pgarcade.modes.lab import LabMode
from pgarcade.modes.mode import Mode
from pgarcade.modes.play import PlayMode
from pgarcade.modes.race import RaceMode
from pgarcade.modes.replay import ReplayMode
from pgarcade.modes.train import TrainMode
from pgarcade.races.standings import SUFFIXES as RACE_SUFFIXES
from pgarcade.text import plain
from pgarcade.tui.draw import lab
from pgarcade.tui.draw.lines import Line, centred, table, wrapped
from pgarcade.tui.screens.dialogs import Menu
from pgarcade.tui.screens.framed import Bound, Framed
from pgarcade.tui.theme import PALETTES
from pgarcade.tui.widgets.canvas import Canvas
from pgarcade.tui.widgets.inspector import Inspector
from pgarcade.tui.widgets.live import Live
from pgarcade.view.palette import LIGHT, Palette
from pgarcade.view.view import View

THOROUGH_SECONDS = 0.25  # between redraws of the curve and the figures
BESIDE_WINDOW_SECONDS = 0.12  # between the terminal's pictures, when the window has them too
EXPORTS = {
    "GIF of one episode": (".gif", False),
    "GIF of the progress across milestones": (".gif", True),
    "MP4 of one episode": (".mp4", False),
    "MP4 of the progress across milestones": (".mp4", True),
    "CSV of the steps on screen": (".csv", False),
    "PNG of the curve": (".png", False),
    "SVG of the curve": (".svg", False),
    "TOML of the settings": (".toml", False),
}
RACE_EXPORTS = {f"{end[1:].upper()} of the curves": (end, False) for end in RACE_SUFFIXES}


class Stage(Framed):
    AUTO_FOCUS = ""

    def __init__(self, mode: Mode, from_command: bool = False) -> None:
        super().__init__()
        self.mode = mode
        self._from_command = from_command
        self._drawn_at = self._thorough_at = 0.0
        self._owes_redraw = True

    def body(self) -> ComposeResult:
        yield Static(id="caption", markup=False)
        yield Live(id="live")
        yield Inspector(id="inspector")
        yield Canvas("sheet")
        yield Static(id="failure", markup=False)

    def own_keys(self) -> Sequence[Bound]:
        mine = [key for key in STAGE_KEYS if isinstance(self.mode, key.kind) and key.when(self)]
        return [*((key, self.mode) for key in keys_of(self.mode)), *((key, self) for key in mine)]

    def press(self, name: str) -> bool:
        if known := super().press(name):
            self.tick(0, changed=True, at_once=True)
        return known

    def advance(self, seconds: float) -> None:
        self.mode.tick(seconds)

    def moment(self) -> View:
        return self.mode.view()

    def tick(self, seconds: float, changed: bool, at_once: bool = False) -> None:
        moving = self.mode.moving
        try:
            self.advance(seconds)
        except PgarcadeError as error:
            self.say(str(error), warning=True)
        if notices := self.mode.notices:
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
            self._redraw(view, thorough)

    def _redraw(self, view: View, thorough: bool) -> None:
        mode = self.mode
        live, inspector = self.query_one(Live), self.query_one(Inspector)
        part: object = self.canvas("sheet")
        if isinstance(mode, LabMode):
            if thorough:
                self.canvas("sheet").show(lambda w, h, colours: lab.page(mode, w, h, colours))
        elif not isinstance(mode, GameMode) or not view.panels:
            lines = () if mode.failure else view.lines
            self.canvas("sheet").show(lambda w, h, colours: _slide(lines, w, h, colours))
        elif mode.paused and mode.info and (reading := mode.inspection.reading):
            inspector.show(mode, view, reading, mode.info)
            part = inspector
        else:
            live.show(mode, view, self.app.window.visible, thorough)
            part = live
        for each in (live, inspector, self.canvas("sheet")):
            each.display = each is part
        if thorough:
            self._surround(view)

    def _surround(self, view: View) -> None:
        title, status = view.title, f"❚❚ {view.status}" if view.paused else view.status
        if view.heading:
            title, status = view.heading[0], f"{status} · {view.heading[1]}"
        self.frame(title, status, alert=view.paused)
        failure, advice = self.mode.failure, "Press esc for another game."
        if failure and failure.can_go_back:
            advice = "Press z to go back to the last good milestone."
        texts = {
            "caption": _balanced(view.caption, self.size.width - 8),
            "failure": f"{failure.text} {advice}" if failure else "",
        }
        for name, text in texts.items():
            banner = self.get_widget_by_id(name, Static)
            if banner.content != plain(text):
                banner.update(plain(text))
            banner.display = bool(text)

    def step_back(self) -> bool:
        """Leave the what-if, or else the inspector. Returns whether there was either."""
        if not isinstance(self.mode, GameMode) or not self.mode.paused or self.mode.failure:
            return False
        if self.mode.inspection.what_if:
            self.mode.inspection.what_if = {}
        else:
            self.mode.set_paused(False)
        return True

    def go_back(self) -> None:
        if not self.step_back():
            self.app.leave_stage()

    def keep_training(self) -> None:
        if isinstance(replay := self.mode, ReplayMode):
            replay.close()
            self.mode = TrainMode(self.app.hub, replay.training_job(), replay.pace)
            self._from_command = False

    def choose_export(self) -> None:
        mode = self.mode
        choices = RACE_EXPORTS if isinstance(mode, RaceMode) else EXPORTS
        if isinstance(mode, PlayMode):  # the others would show the policy, not this game
            choices = {name: choice for name, choice in EXPORTS.items() if choice[0] == ".csv"}

        def export(choice: str | None) -> None:
            try:
                if choice and isinstance(mode, GameMode):
                    mode.export(*choices[choice])
            except PgarcadeError as error:
                self.say(str(error), warning=True)

        self.app.push_screen(Menu("Export", list(choices)), export)


def _balanced(text: str, width: int) -> str:
    """Lines of about equal length, so that no word is left alone on the last."""
    lines = len(text) // max(width + 6, 1) + 1
    return textwrap.fill(text, min(len(text) // lines + 8, max(width, 1))) if lines > 1 else text


def _slide(lines: Sequence[str], width: int, height: int, colours: Palette) -> list[Line]:
    if any("\t" in line for line in lines):
        rows = table([line.split("\t") for line in lines], colours, gap=max(2, min(width // 12, 8)))
        block = [line for row in rows for line in (row, [])]
    else:
        block = [row for line in lines for row in wrapped(line, width - 8, colours.muted)]
    return [*([[]] * max(0, (height - len(block)) // 2)), *centred(block, width)]


# fmt: off
STAGE_KEYS = (
    Key(one("k"), "train on", "Keep training from this milestone", Stage.keep_training,
        ReplayMode, lambda stage: type(stage) is Stage),
    Key(one("w"), "window", "The window, on or off", lambda stage: stage.app.window.toggle()),
    Key(one("o"), "export", "Export video, steps, the curve or the settings", Stage.choose_export,
        GameMode),
    Key(one("escape"), "back", "Back", lambda stage: stage.go_back()),
)
# fmt: on
