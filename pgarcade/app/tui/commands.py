"""The modes' commands as Textual has them: a message, and key bindings."""

from dataclasses import dataclass, replace

from textual.binding import Binding, BindingType
from textual.message import Message

from pgarcade.app.modes.commands import COMMANDS, Order

KEY_NAMES = {
    ",": "comma",
    ".": "full_stop",
    "+": "plus",
    "-": "minus",
    "=": "equals_sign",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
    "{": "left_curly_bracket",
    "}": "right_curly_bracket",
    "<": "less_than_sign",
    ">": "greater_than_sign",
    "?": "question_mark",
    "!": "exclamation_mark",
    "/": "slash",
}


@dataclass
class Ordered(Message):
    """A click on a widget stands for a command."""

    order: Order


def textual_key(key: str) -> str:
    return KEY_NAMES.get(key, key)


def bind(name: str, key: str, action: str, help: str, label: str = "") -> Binding:
    """A binding that the palette lists by its name, and the footer by its label if it has one."""
    return Binding(
        textual_key(key), action, description=label, show=bool(label), tooltip=help, id=name
    )


def command_binding(index: int, key: str) -> Binding:
    """A Textual action takes only literals, so it gives the command's index in COMMANDS."""
    command = COMMANDS[index]
    return bind(command.name, key, f"command({index})", command.help)


def _footer_binding(index: int, key: str) -> Binding:
    command = COMMANDS[index]
    binding = bind(command.name, key, f"featured({index})", command.help, label=command.label)
    return replace(binding, group=Binding.Group(command.label, compact=True))


def mode_bindings() -> list[BindingType]:
    """A labelled command is bound twice, so that its key also works while its label is hidden."""
    bindings: list[BindingType] = []
    for index, command in enumerate(COMMANDS):
        keys = command.keys.split()
        if command.label:
            bindings.append(_footer_binding(index, keys[0]))
        for key in keys:
            bindings.append(command_binding(index, key))
    return bindings
