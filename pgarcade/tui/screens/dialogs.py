"""What the children printed, and a menu of choices."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static


class Printed(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,enter,space", "dismiss")]

    def __init__(self, lines: Sequence[str]) -> None:
        super().__init__()
        self._text = "\n".join(lines) or "Nothing."

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "The environment printed", "esc closes"
            yield Static(self._text, markup=False)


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
