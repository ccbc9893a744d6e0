"""The library shows what the runs take up, and deletes one only when asked."""

import os
import shutil

import pytest

from pgarcade import paths
from pgarcade.app.tui.widgets.run_list import file_size
from pgarcade.runs.store import checkpoint, library
from tests.helpers import screen_text, until


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """A copy, so that no fault here can delete the real one."""
    (tmp_path / "shipped").mkdir()
    copy = shutil.copy(paths.SHIPPED / "catch.safetensors", tmp_path / "shipped")
    monkeypatch.setattr(paths, "SHIPPED", tmp_path / "shipped")
    return copy


def autosaves(home, number, size=2000):
    """From the newest to the oldest."""
    (home / "autosaves").mkdir(parents=True)
    files = [home / "autosaves" / f"[b]run-{index}.safetensors" for index in range(number)]
    for age, file in enumerate(files):
        file.write_bytes(bytes(size))
        os.utime(file, (1e9 - age, 1e9 - age))
    return files


def test_a_size_has_three_digits_at_most():
    sizes = [file_size(each) for each in (0, 999, 1000, 999_600, 1_385_528, 25 * 10**9)]
    assert sizes == ["0 B", "999 B", "1 kB", "1 MB", "1.39 MB", "25 GB"]


@pytest.mark.parametrize("key", ["d", "delete"])
async def test_a_run_is_deleted_only_on_y(arcade, home, key):
    files = autosaves(home, 3)
    async with arcade() as (app, pilot):
        await pilot.press("l", "down", "down")
        await until(app, "yours: 3, 6 kB")
        assert screen_text(app).count(" 2 kB") == 3
        for answer in ("n", "escape", "enter"):
            await pilot.press(key, key)
            await until(app, "Delete this run?")
            assert "[b]run-1.safetensors" in screen_text(app)
            await pilot.press(answer)
        assert all(file.exists() for file in files)

        await pilot.press(key, "y", "y")
        await until(app, "yours: 2, 4 kB")
        assert [file.exists() for file in files] == [True, False, True]
        assert app.screen.runs.chosen.path == files[2]


async def test_a_shipped_run_is_never_deleted(arcade, shipped):
    async with arcade() as (app, pilot):
        await pilot.press("l", "d", "y")
        await until(app, "cannot be deleted")
        await until(app, f"1 run, {file_size(library.entries()[0].size)}")
    assert library.shipped_names() == ["catch"]


async def test_a_run_that_will_not_go_is_reported_and_stays_listed(arcade, home):
    (home / "saved" / "folder.safetensors").mkdir(parents=True)
    async with arcade() as (app, pilot):
        await pilot.press("l", "end", "d", "y")
        await until(app, "Could not delete")
        assert len(app.screen.runs.entries) == 2


async def test_a_run_that_is_saved_meanwhile_appears_and_moves_no_choice(arcade, home, shipped):
    (oldest,) = autosaves(home, 1)
    async with arcade() as (app, pilot):
        await pilot.press("l", "end")
        shutil.copy(shipped, home / "autosaves")
        await until(app, "3 of 3")
        assert app.screen.runs.chosen.path == oldest


async def test_of_a_thousand_runs_only_those_in_sight_are_read(arcade, home, monkeypatch):
    autosaves(home, 1000)
    opened, read = [], checkpoint.read
    monkeypatch.setattr(checkpoint, "read", lambda path: opened.append(path) or read(path))
    async with arcade() as (app, pilot):
        await pilot.press("l")
        await until(app, "yours: 1,000, 2 MB")
        await pilot.press("end")
        await until(app, "✖ [b]run-998")
        await pilot.click("#runs", offset=(20, 2))
        assert app.screen.runs.chosen is app.screen.runs.in_sight[0]
        assert len(opened) < 24
