"""The palette, a menu of choices, a question, and what the children printed."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import BindingType
from textual.command import CommandPalette
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import OptionList, Static

from pgarcade.app.tui.widgets.choices import ChoiceList, can_page
from pgarcade.text import plain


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
        if not action.startswith("page") or can_page(self.query_one(OptionList)):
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


class Confirmation(ClosesOnce, ModalScreen[bool]):
    """Only y agrees, so that a key that is held down or typed ahead destroys nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("y,Y", "dismiss(True)"),
        ("n,N,escape,q,enter", "dismiss(False)"),
    ]

    def __init__(self, question: str, details: str, yes: str, no: str) -> None:
        super().__init__()
        self._question = question
        self._details = details
        self._answers = Content.assemble(
            ("y", "bold $error"), f" {yes}      ", ("n", "bold $accent"), f" {no}"
        )

    def compose(self) -> ComposeResult:
        with Vertical(id="question", classes="dialog") as box:
            box.border_title = self._question
            yield Static(plain(self._details), markup=False)
            yield Static(self._answers, id="answers")


class Menu(ClosesOnce, ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss")]

    def __init__(self, title: str, choices: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._choices = title, choices

    def compose(self) -> ComposeResult:
        menu = ChoiceList(*self._choices, markup=False, classes="dialog")
        menu.border_title, menu.border_subtitle = self._heading, "enter chooses · esc closes"
        yield menu

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index])
