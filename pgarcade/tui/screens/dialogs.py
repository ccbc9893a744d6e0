"""The help, and a menu of choices."""

from collections.abc import Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from pgarcade.tui.theme import PALETTES

PRINTED_LINES = 12


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,question_mark,?,q,enter,space", "dismiss")]

    def __init__(self, keys: Sequence[tuple[str, str]], printed: Sequence[str]) -> None:
        super().__init__()
        self._keys, self._printed = keys, printed[-PRINTED_LINES:]

    def compose(self) -> ComposeResult:
        colours = PALETTES[self.app.theme]
        keys = Table.grid(padding=(0, 2))
        for cap, text in [*self._keys, ("F", "Full screen, in the window")]:
            keys.add_row(Text(cap, f"bold {colours.accent}", justify="right"), Text(text))
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Keys", "↑↓ scroll · esc closes"
            yield Static(keys)
            if self._printed:
                lines = "\n".join(["\nThe trainer and the environment printed:", *self._printed])
                yield Static(lines, markup=False, classes="muted")


class Menu(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss")]

    def __init__(self, title: str, choices: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._choices = title, choices

    def compose(self) -> ComposeResult:
        menu = OptionList(*self._choices, markup=False, classes="dialog")
        menu.border_title, menu.border_subtitle = self._heading, "enter chooses · esc closes"
        yield menu

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index])
