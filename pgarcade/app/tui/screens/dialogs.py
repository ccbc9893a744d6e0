"""The palette, a menu of choices, and what the children printed."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import BindingType
from textual.command import CommandPalette
from textual.containers import VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import OptionList, Static


class ClosesOnce:
    """Textual's `dismiss` closes whichever screen is on top, so a second would close another."""

    def dismiss(self: Any, result: Any = None) -> AwaitComplete:
        return Screen.dismiss(self, result) if self.is_active else AwaitComplete.nothing()


class CommandMenu(ClosesOnce, CommandPalette):
    def _gather_commands(self, search_value: str) -> Any:
        """A search may start after a quick key has closed the palette, and find no list."""
        if self.is_active:
            super()._gather_commands(search_value)

    def _action_command_list(self, action: str) -> None:
        """Textual cannot page through a list that is empty, or not yet laid out."""
        commands = self.query_one(OptionList)
        if not action.startswith("page") or (commands.options and commands.size.height):
            super()._action_command_list(action)


class Printed(ClosesOnce, ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,enter,space", "dismiss")]

    def __init__(self, lines: Sequence[str]) -> None:
        super().__init__()
        self._text = "\n".join(lines) or "Nothing."

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "The environment printed", "esc closes"
            yield Static(self._text, markup=False)


class Menu(ClosesOnce, ModalScreen[str | None]):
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
