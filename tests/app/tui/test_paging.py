"""Paging through any list is harmless, however little room it has."""

import pytest

from pgarcade.app.tui.screens.dialogs import CommandMenu, Menu, Printed
from pgarcade.app.tui.screens.library import Library
from pgarcade.app.tui.screens.picker import Picker
from tests.helpers import until

LISTS = {"escape": Picker, "l": Library, "b": Menu, "?": CommandMenu, "!": Printed}


@pytest.mark.parametrize("opener", LISTS)
async def test_paging_in_a_tiny_terminal(arcade, opener):
    async with arcade(size=(80, 2)) as (app, pilot):
        await pilot.press(opener)
        await until(app, lambda: isinstance(app.screen, LISTS[opener]))
        if opener == "?":
            await until(app, lambda: app.screen.query_one("CommandList").option_count > 1)
        for size in ((80, 2), (1, 1), (2, 24), (5, 24), (80, 4)):
            await pilot.resize_terminal(*size)
            await pilot.press("pageup", "pagedown", "end", "pageup", "home")
        assert app.is_running and isinstance(app.screen, LISTS[opener])


async def test_paging_moves_only_where_there_is_a_page(arcade):
    async with arcade(size=(80, 2)) as (app, pilot):
        await pilot.press("pagedown")
        assert app.screen.chosen == "catch"
        await pilot.resize_terminal(80, 24)
        await until(app, "breakout")  # Textual resizes on a timer
        await pilot.press("pagedown")
        assert app.screen.chosen != "catch"
