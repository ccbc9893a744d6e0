"""The palette, a menu of choices, a question, and what the children printed."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, OptionList, Static

from pgarcade.app.tui.widgets.choices import ChoiceList, can_page
from pgarcade.text import plain

ResultT = TypeVar("ResultT")


class ClosesOnce(Screen[ResultT]):
    """Textual's `dismiss` closes whichever screen is on top, so a second would close another.

    It comes last among a screen's bases, since Textual takes a screen's CSS from the first.
    """

    def dismiss(self, result: ResultT | None = None) -> AwaitComplete:
        if not self.is_active:
            return AwaitComplete.nothing()
        return super().dismiss(result)


class CommandMenu(CommandPalette, ClosesOnce[None]):
    """Textual's palette, made safe for hurried keys and for a tiny terminal."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "previous_page", show=False),
        Binding("pagedown", "next_page", show=False),
    ]

    @on(Input.Changed)
    def search_only_while_open(self, event: Input.Changed) -> None:
        """A search that began after a quick key had closed the palette would find no list."""
        if not self.is_active:
            event.prevent_default()
            event.stop()

    def action_previous_page(self) -> None:
        commands = self.query_one(OptionList)
        if can_page(commands):
            commands.action_page_up()

    def action_next_page(self) -> None:
        commands = self.query_one(OptionList)
        if can_page(commands):
            commands.action_page_down()


class Printed(ModalScreen[None], ClosesOnce[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,enter,space", "dismiss")]

    def __init__(self, lines: Sequence[str]) -> None:
        super().__init__()
        self._text = "\n".join(lines) or "Nothing."

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title = "The environment printed"
            box.border_subtitle = "esc closes"
            yield Static(self._text, markup=False)


class Confirmation(ModalScreen[bool], ClosesOnce[bool]):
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


class Menu(ModalScreen[str], ClosesOnce[str]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss")]

    def __init__(self, title: str, choices: Sequence[str]) -> None:
        super().__init__()
        self._heading = title
        self._choices = choices

    def compose(self) -> ComposeResult:
        menu = ChoiceList(*self._choices, markup=False, classes="dialog")
        menu.border_title = self._heading
        menu.border_subtitle = "enter chooses · esc closes"
        yield menu

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index])
