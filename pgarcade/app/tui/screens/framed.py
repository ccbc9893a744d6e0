"""What the full screens share: a title bar above, and a message and the footer below."""

import contextlib
from collections.abc import Iterator
from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Footer, Static

from pgarcade.app.tui.draw.lines import TextLine, span, spread
from pgarcade.app.tui.widgets.canvas import Canvas
from pgarcade.errors import PgarcadeError
from pgarcade.render.palette import Palette
from pgarcade.text import plain

MESSAGE_SECONDS = 6


class Framed(Screen[None]):
    app: Any  # the Arcade, which imports its screens
    ALLOW_SELECT = False
    _fading: Timer | None = None

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Canvas("header")
        yield from self.body()
        yield Static(id="message", markup=False)
        yield Footer(compact=True)

    @property
    def is_open(self) -> bool:
        """A key that was typed ahead can arrive before it is built, or after it was left."""
        return self.is_mounted and self.app.is_running and self in self.app.screen_stack

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.is_open

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.refresh_bindings)  # the footer asked before it was open

    def canvas(self, name: str) -> Canvas:
        return self.get_widget_by_id(name, Canvas)

    def frame(self, title: str, status: str, alert: bool = False) -> None:
        def draw(width: int, height: int, colours: Palette) -> list[TextLine]:
            right = span(status, colours.accent if alert else colours.muted, bold=alert)
            return [spread([span(title, colours.text, bold=True)], [right], width)]

        self.canvas("header").show(draw)

    def say(self, text: str, warning: bool = False) -> None:
        """For a few seconds, or until the next command."""
        if not self.is_open:
            return
        message = self.get_widget_by_id("message", Static)
        if not text and not message.display:
            return
        message.update(plain(text))
        message.set_class(warning, "warning")
        message.display = bool(text)
        if self._fading:
            self._fading.stop()
        if text:
            self._fading = self.set_timer(MESSAGE_SECONDS + len(text) / 30, lambda: self.say(""))

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Around a command, which may be refused."""
        self.say("")
        try:
            yield
        except PgarcadeError as error:
            self.say(str(error), warning=True)
