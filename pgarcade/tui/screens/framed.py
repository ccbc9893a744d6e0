"""What the full screens share: a title bar above, and a message and the footer below."""

import contextlib
from collections.abc import Iterator
from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Footer, Static

from pgarcade.errors import PgarcadeError
from pgarcade.text import plain
from pgarcade.tui.draw.lines import span, spread
from pgarcade.tui.widgets.canvas import Canvas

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

    def canvas(self, name: str) -> Canvas:
        return self.get_widget_by_id(name, Canvas)

    def frame(self, title: str, status: str, alert: bool = False) -> None:
        self.canvas("header").show(
            lambda width, _, colours: [
                spread(
                    [span(title, colours.text, bold=True)],
                    [span(status, colours.accent if alert else colours.muted, bold=alert)],
                    width,
                )
            ]
        )

    def say(self, text: str, warning: bool = False) -> None:
        """For a few seconds, or until the next command."""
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
