"""Screens whose numbers are the same on every machine. Accept a change with --snapshot-update."""

import contextlib

import pytest

from pgarcade.app.talk import script
from pgarcade.app.tui.app import Arcade
from pgarcade.data.settings.job import Source
from pgarcade.lab.problems import load
from pgarcade.lab.study import Study
from tests.helpers import until


def compare(snap_compare, app, size, drive):
    async def before(pilot):
        await drive(pilot)
        await pilot.pause()

    with contextlib.closing(app.hub):
        return snap_compare(app, terminal_size=size, run_before=before)


@pytest.mark.parametrize(("size", "light"), [((80, 24), False), ((160, 48), True)])
def test_inspector(snap_compare, size, light):
    app = Arcade(lambda app: app.replay(Source("catch", milestone=0)), window=False, light=light)

    async def drive(pilot):
        await pilot.press("space")
        await until(app, "log-prob")
        await pilot.press("home", "r", "r", "left")

    assert compare(snap_compare, app, size, drive)


def test_lab(snap_compare):
    app = Arcade(lambda app: app.lab(Study(load("corridor"))), window=False)
    assert compare(
        snap_compare, app, (80, 24), lambda _: until(app, lambda: app.stage.mode.complete)
    )


def test_edited_rewards(snap_compare):
    app = Arcade(lambda app: app.talk(script.read(script.SHIPPED_SCRIPT), 8), window=False)
    keys = ("pagedown", "e", "right", "up", "up")
    assert compare(snap_compare, app, (80, 24), lambda pilot: pilot.press(*keys))


def test_truth(snap_compare):
    app = Arcade(lambda app: app.replay(Source("catch", milestone=0)), window=False)

    async def drive(pilot):
        await pilot.press("space")
        await until(app, "log-prob")
        await pilot.press("j")
        await until(app, ", but it was")

    assert compare(snap_compare, app, (80, 24), drive)
