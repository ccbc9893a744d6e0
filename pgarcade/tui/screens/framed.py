"""What the full screens share: a title bar above, and a message and the keys below."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Static

from pgarcade.errors import PgarcadeError
from pgarcade.modes.commands import Key, one
from pgarcade.text import plain
from pgarcade.tui.draw import gauges
from pgarcade.tui.draw.lines import span, spread
from pgarcade.tui.screens.dialogs import Help
from pgarcade.tui.widgets.canvas import Canvas

if TYPE_CHECKING:
    from pgarcade.tui.app import Arcade

MESSAGE_SECONDS = 6
EVERYWHERE = (
    Key(one("t"), "", "Light or dark theme", lambda screen: screen.app.switch_theme()),
    Key(one("?"), "help", "These keys", lambda screen: screen.open_help()),
    Key(one("q"), "quit", "Quit. A run is saved first", lambda screen: screen.app.exit()),
)
Bound = tuple[Key, object]  # a key, and what it acts on


class Framed(Screen[None]):
    app: "Arcade"
    ALLOW_SELECT = False
    _fading: Timer | None = None

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def own_keys(self) -> Sequence[Bound]:
        raise NotImplementedError

    def all_keys(self) -> list[Bound]:
        return [*self.own_keys(), *((key, self) for key in EVERYWHERE)]

    def compose(self) -> ComposeResult:
        yield Canvas("header")
        yield from self.body()
        yield Static(id="message", markup=False)
        yield Canvas("footer")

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
        keys = [(key.short_cap, key.label) for key, _ in self.all_keys() if key.label]
        self.canvas("footer").show(lambda width, _, colours: gauges.footer(keys, width, colours))

    def say(self, text: str, warning: bool = False) -> None:
        """For a few seconds, or until the next key."""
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

    def on_key(self, event: events.Key) -> None:
        name = event.character if event.is_printable and event.key != "space" else event.key
        if self.press(name or ""):
            event.stop()
            event.prevent_default()

    def press(self, name: str) -> bool:
        for key, target in self.all_keys():
            if name in key.names:
                self.say("")
                try:
                    key.press(target, name)
                except PgarcadeError as error:
                    self.say(str(error), warning=True)
                return True
        return False

    def open_help(self) -> None:
        keys = [(key.cap, key.help) for key, _ in self.all_keys()]
        self.app.push_screen(Help(keys, self.app.hub.printed()))
