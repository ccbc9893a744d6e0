"""The app: its children, its clock, and the ways onto the stage.

The stage and its modes are imported when they are first shown, so that the picker opens at once.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.command import Provider
from textual.screen import Screen

from pgarcade.app.tui.keys import bind, textual_key
from pgarcade.app.tui.screens.dialogs import CommandMenu, Printed
from pgarcade.app.tui.screens.framed import Framed
from pgarcade.app.tui.screens.picker import Picker
from pgarcade.app.tui.theme import DARK_THEME, LIGHT_THEME, PALETTES, theme_of
from pgarcade.app.window_link import WindowLink
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.targets import Pointed
from pgarcade.errors import INTERRUPTED, PgarcadeError
from pgarcade.runs.hub import Hub

if TYPE_CHECKING:
    from pgarcade.app.modes.mode import Mode
    from pgarcade.app.talk.script import Scene
    from pgarcade.app.tui.screens.stage import Stage
    from pgarcade.data.records.questions import AskScores
    from pgarcade.lab.study import Study
    from pgarcade.runs.races.plan import Race

TICK_SECONDS = 1 / 32
LONGEST_TICK_SECONDS = 0.25  # after a stall, play goes on from where it was
Opener = Callable[["Arcade"], None]
AnswerT = TypeVar("AnswerT")


def _command_search() -> type[Provider]:
    from pgarcade.app.tui.command_search import CommandSearch

    return CommandSearch


class Arcade(App[PgarcadeError]):
    CSS_PATH = "arcade.tcss"
    COMMANDS: ClassVar = {_command_search}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 - Textual's own
    VERTICAL_BREAKPOINTS = [(0, "-short"), (38, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", show=False, priority=True),
        Binding(
            "ctrl+p", "command_palette", "commands", show=False, key_display="?", priority=True
        ),
        Binding("question_mark", "command_palette", show=False),
        bind("theme", "t", "switch_theme", "Light or dark"),
        bind("output", "!", "printed", "What the environment has printed"),
        bind("quit", "q", "quit", "Quit. A run is saved first", label="quit"),
    ]

    def __init__(
        self, first: Opener | None = None, window: bool = True, light: bool = False
    ) -> None:
        """`first` opens what the command line asked for, in place of the picker."""
        super().__init__()
        self.hub = Hub()
        self.window = WindowLink(self.hub, wanted=window, listener=self)
        self.stage: Stage | None = None
        self.interrupted = False
        self.draws_stage = True
        self._first = first  # None once it has opened
        self._ticked_at = time.monotonic()
        for name, colours in PALETTES.items():
            self.register_theme(theme_of(name, colours))
        self.theme = LIGHT_THEME if light else DARK_THEME

    def on_mount(self) -> None:
        try:
            if self._first:
                self._first(self)
            else:
                self.pick()
        except PgarcadeError as error:
            self.exit(error)
        self._first = None
        self.set_interval(TICK_SECONDS, self.tick)

    def exit(
        self,
        result: PgarcadeError | None = None,
        return_code: int = 0,
        message: RenderableType | None = None,
    ) -> None:
        self.hub.hang_up()  # first, since restoring the terminal may block
        super().exit(result, return_code, message)

    def action_interrupt(self) -> None:
        self.exit(return_code=INTERRUPTED)

    def tick(self) -> None:
        if self.interrupted:
            self.action_interrupt()
            return
        now = time.monotonic()
        seconds = min(now - self._ticked_at, LONGEST_TICK_SECONDS)
        self._ticked_at = now
        self.let_pass(seconds)

    def let_pass(self, seconds: float) -> None:
        heard_anything = self.hub.drain()
        if self.is_running and self.stage:
            self.stage.tick(seconds, changed=heard_anything)

    def open_dialog(
        self, dialog: Screen[AnswerT], answered: Callable[[AnswerT | None], None] | None = None
    ) -> None:
        """Only one opens, however often its key was pressed."""
        if isinstance(self.screen, Framed):
            self.push_screen(dialog, answered)

    def action_command_palette(self) -> None:
        self.open_dialog(CommandMenu())

    def action_printed(self) -> None:
        self.open_dialog(Printed(self.hub.printed()))

    def action_switch_theme(self) -> None:
        self.theme = LIGHT_THEME if self.theme == DARK_THEME else DARK_THEME

    def window_key(self, key: str) -> None:
        """A key in the window does what it would do in the terminal."""
        from pgarcade.app.tui.screens.asking import AskDialog
        from pgarcade.app.tui.screens.talk_stage import TalkStage

        is_typed = isinstance(self.screen, AskDialog) and not key.startswith("ctrl+")
        talk = self.stage if isinstance(self.stage, TalkStage) else None
        if talk and not is_typed and not talk.takes_from_window(key):
            return
        character = key if len(key) == 1 else {"space": " "}.get(key)
        self.post_message(events.Key(textual_key(key), character))

    def window_chose_step(self, step: int) -> None:
        from pgarcade.app.modes.commands import Order

        if self.stage and self.stage.is_open:
            self.stage.obey(Order("go-to", step))

    def window_pointed(self, pointed: Pointed) -> None:
        if self.stage and self.stage.is_open:
            self.stage.point(pointed)

    def window_news(self, text: str) -> None:
        if isinstance(self.screen, Framed):
            self.screen.say(text, warning=True)

    def pick(self) -> None:
        self.push_screen(Picker())
        self.call_after_refresh(self.hub.worker)  # torch loads while the person chooses

    def _put_on(self, stage: Stage) -> None:
        # A key that was typed ahead can start a mode after another screen has opened.
        dialog_is_open = self.screen.is_modal and not self._first
        if self.stage or dialog_is_open:
            stage.mode.close()
            return
        self.stage = stage
        self.push_screen(stage)
        self.window.open()

    def _show(self, mode: Mode) -> None:
        from pgarcade.app.tui.screens.stage import Stage

        self._put_on(Stage(mode, from_command_line=self._first is not None))

    def leave_stage(self) -> None:
        if not self.stage or not self.stage.is_active:
            return
        self.stage.mode.close()
        self.stage = None
        self.window.close()
        self.pop_screen()
        if len(self.screen_stack) == 1:  # only Textual's empty default screen is left
            self.pick()
        self.hub.worker()

    def watch_job(self, job: Job, pace: float = 1.0) -> None:
        from pgarcade.app.modes.train import TrainMode

        self._show(TrainMode(self.hub, job, pace))

    def replay(
        self,
        source: Source,
        seed: int = 0,
        greedy: bool = False,
        pace: float = 1.0,
        touring: bool = False,
    ) -> None:
        from pgarcade.app.modes.replay import ReplayMode

        mode = ReplayMode(self.hub, source, seed=seed, greedy=greedy, pace=pace, touring=touring)
        self._show(mode)

    def play(self, opponent: Source | dict[str, Any], seed: int, pace: float = 1.0) -> None:
        from pgarcade.app.modes.play import PlayMode

        self._show(PlayMode(self.hub, opponent, seed=seed, pace=pace))

    def race(
        self, race: Race, info: EnvInfo, pace: float = 1.0, out: tuple[Path, ...] = ()
    ) -> None:
        from pgarcade.app.modes.race import RaceMode

        self._show(RaceMode(self.hub, race, info, pace=pace, out=out))

    def lab(self, study: Study, episodes: int, seed: int = 0) -> None:
        from pgarcade.app.modes.lab import LabMode

        self._show(LabMode(study, episodes, seed))

    def network_lab(self, source: Source, asked: AskScores) -> None:
        from pgarcade.app.modes.network_lab import NetworkLabMode

        self._show(NetworkLabMode(self.hub, source, asked))

    def talk(
        self,
        scenes: list[Scene],
        first: int = 0,
        pace: float | None = None,
        player: str = "Volunteer",
    ) -> None:
        from pgarcade.app.talk.director import Director
        from pgarcade.app.tui.screens.talk_stage import TalkStage

        self.hub.worker()  # torch loads behind the opening slide
        director = Director(self.hub, scenes, first=first, pace=pace, player=player)
        self._put_on(TalkStage(director))
