"""Commands as Textual has them: a message, bindings, and entries in the palette."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from textual.binding import Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.message import Message

from pgarcade.app.modes.commands import COMMANDS

KEY_NAMES = {
    ",": "comma", ".": "full_stop", "+": "plus", "-": "minus", "=": "equals_sign",
    "[": "left_square_bracket", "]": "right_square_bracket", "{": "left_curly_bracket",
    "}": "right_curly_bracket", "<": "less_than_sign", ">": "greater_than_sign",
    "?": "question_mark", "!": "exclamation_mark", "/": "slash",
}  # fmt: skip


@dataclass
class Ordered(Message):
    """A widget asks for a command, such as `go-to 14`."""

    order: str


def bind(name: str, key: str, action: str, help: str, label: str = "") -> Binding:
    """A binding that the palette lists by name."""
    return Binding(KEY_NAMES.get(key, key), action, label, bool(label), tooltip=help, id=name)


def mode_bindings() -> list[BindingType]:
    """A labelled command is bound twice, so that its key also works while its label is hidden."""
    bindings: list[BindingType] = []
    for index, command in enumerate(COMMANDS):
        keys, label = command.keys.split(), command.label
        if label:
            shown = bind(command.name, keys[0], f"featured({index})", command.help, label)
            bindings.append(replace(shown, group=Binding.Group(label, compact=True)))
        bindings += [bind(command.name, key, f"command({index})", command.help) for key in keys]
    return bindings


class Commands(Provider):
    """Whatever works on the screen underneath."""

    def _entries(self) -> Iterator[tuple[str, Content, partial[Any]]]:
        seen, screen = set(), self.screen
        bound = [(each.node, each.binding) for each in screen.active_bindings.values()]
        # A command whose key means something else just now is still here, by name.
        bound += [
            (screen, bind(command.name, "", f"command({index})", command.help))
            for index, command in enumerate(COMMANDS)
            if hasattr(screen, "action_command") and screen.check_action("command", (index,))
        ]
        for node, binding in bound:
            if binding.id and binding.id not in seen:
                seen.add(binding.id)
                key = (f"{binding.key and self.app.get_key_display(binding):>7}  ", "bold $accent")
                line = Content.assemble(key, (f"{binding.id:17}", "bold"), binding.tooltip)
                yield binding.id, line, partial(self.app.run_action, binding.action, node)

    async def discover(self) -> Hits:
        for _, line, act in self._entries():
            yield DiscoveryHit(line, act)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query.replace(" ", "-"))
        for name, line, act in self._entries():
            score = 100 if name == query else matcher.match(name)
            if score or query.lower() in line.plain.lower():
                yield Hit(score, line, act)
