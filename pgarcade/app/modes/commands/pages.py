"""The commands of any mode that has pages."""

from typing import Any, TypeVar

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.mode import PagedMode

Paged = TypeVar("Paged", bound=PagedMode[Any])


def page_commands(mode_type: type[Paged]) -> list[Command[Paged]]:
    return [
        Command(
            mode_type,
            name="previous-page",
            keys="left shift+tab",
            help="The page before",
            act=lambda mode: mode.turn_page(-1),
            label="page",
        ),
        Command(
            mode_type,
            name="next-page",
            keys="right tab",
            help="The next page",
            act=lambda mode: mode.turn_page(1),
            label="page",
        ),
        Command(
            mode_type,
            name="page",
            keys="home",
            help="The first page, or the one given",
            act=lambda mode: mode.open_page(0),
            act_on_number=lambda mode, page: mode.open_page(page),
        ),
    ]
