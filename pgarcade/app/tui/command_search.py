"""The palette's entries: every command that works on the screen underneath it."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial

from textual.binding import Binding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode

from pgarcade.app.modes.commands import COMMANDS
from pgarcade.app.tui.commands import command_binding
from pgarcade.app.tui.screens.stage import Stage

KEY_WIDTH = 7
NAME_WIDTH = 17
EXACT_MATCH_SCORE = 100


@dataclass(frozen=True)
class PaletteEntry:
    name: str
    line: Content
    run: Callable[[], Awaitable[object]]


class CommandSearch(Provider):
    async def discover(self) -> Hits:
        for entry in self._entries():
            yield DiscoveryHit(entry.line, entry.run)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query.replace(" ", "-"))
        for entry in self._entries():
            score = matcher.match(entry.name)
            if entry.name == query:
                score = EXACT_MATCH_SCORE
            if score or query.lower() in entry.line.plain.lower():
                yield Hit(score, entry.line, entry.run)

    def _entries(self) -> list[PaletteEntry]:
        """One for each name, from the first binding that has it."""
        entries: dict[str, PaletteEntry] = {}
        for owner, binding in self._bindings():
            name = binding.id
            if name and name not in entries:
                run = partial(self.app.run_action, binding.action, owner)
                entries[name] = PaletteEntry(name, self._line(binding), run)
        return list(entries.values())

    def _bindings(self) -> Iterator[tuple[DOMNode, Binding]]:
        screen = self.screen
        for active in screen.active_bindings.values():
            yield active.node, active.binding
        if isinstance(screen, Stage) and screen.is_open:
            # A command whose key means something else just now is still listed, with no key.
            for index, command in enumerate(COMMANDS):
                if command.works_in(screen.mode.front):
                    yield screen, command_binding(index, key="")

    def _line(self, binding: Binding) -> Content:
        key = self.app.get_key_display(binding) if binding.key else ""
        return Content.assemble(
            (f"{key:>{KEY_WIDTH}}  ", "bold $accent"),
            (f"{binding.id:{NAME_WIDTH}}", "bold"),
            binding.tooltip,
        )
