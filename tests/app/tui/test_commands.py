"""A key, a click, the palette and a script reach the same commands."""

import re

import pytest
from textual.widgets._footer import FooterKey

from pgarcade.app.talk import script
from pgarcade.data.settings.job import Job, Source
from pgarcade.errors import UsageError, unknown
from tests.helpers import screen_text, until


def untrained(app):
    app.replay(Source("catch", milestone=0))


async def test_clicks_and_the_wheel_move_through_an_episode(arcade):
    async with arcade(untrained, size=(129, 30)) as (app, pilot):
        await until(app, lambda: app.stage.mode.settled and app.screen.query(FooterKey))
        await until(app, "inspect")
        await pilot.click(next(key for key in app.screen.query(FooterKey) if key.key == "space"))
        await until(app, "log-prob")
        await pilot.press("home")
        await pilot.click("#table", offset=(5, 5))
        await until(app, "Step 3:")
        await pilot.click("#timeline", offset=(9 + 100, 1))
        await until(app, "Step 100:")
        app.screen.query_one("InspectorPanes").on_mouse_scroll_down()
        await until(app, "Step 101:")


async def test_the_palette_finds_a_command_by_name(arcade):
    async with arcade(untrained) as (app, pilot):
        await until(app, lambda: app.stage.mode.settled)
        await pilot.press("space")  # or the next episode may arrive while the name is typed
        await until(app, lambda: app.stage.mode.paused and app.stage.mode.settled)
        await pilot.press("ctrl+p", *"last-step")
        await until(app, lambda: re.search("last-step +The last step *\n▁", screen_text(app)))
        await pilot.press("enter")
        await until(app, "Step 119:")


async def test_a_script_names_commands(arcade, tmp_path):
    scene = '[[scene]]\ntitle = "T"\ncaption = "C"\nshow = "replay"\ncheckpoint = "catch"\n'
    (tmp_path / "talk.toml").write_text(scene + 'commands = ["Pause", "go_to  17"]')
    scenes = script.read(tmp_path / "talk.toml")
    async with arcade(lambda app: app.talk(scenes)) as (app, _):
        await until(app, "Step 17:")
    for typed, message in (("paws", "Unknown command"), ("pause 3", "nothing after")):
        (tmp_path / "talk.toml").write_text(scene + f'commands = ["{typed}"]')
        with pytest.raises(UsageError, match=message):
            script.read(tmp_path / "talk.toml")


async def test_a_burst_of_keys_in_the_library_opens_the_run_that_they_reach(arcade):
    async with arcade() as (app, pilot):
        await until(app, "k talk")
        assert "ALE/Adventure" not in screen_text(app)
        for key in ("l", "down", "down", "down", "enter"):
            await pilot._app._press_keys([key])
        await until(app, "Dodge ·")


async def test_a_weight_of_zero_is_explained_and_an_earlier_milestone_offered(arcade):
    job = Job(resume=Source("catch"), open_ended=True, in_place=False)
    async with arcade(lambda app: app.watch_job(job, 4)) as (app, pilot):
        await pilot.press("space")
        await until(app, "log-prob")
        weights = app.stage.mode.inspection.reading.steps.weight
        app.stage.mode.inspection.go_to(int(abs(weights).argmin()))
        app.stage.redraw()
        await until(app, "No push")
        await pilot.press("h")
        await until(app, " steps · update")
        assert app.stage.mode.front.mark.mean_return < 4
        await pilot.press("escape", "escape")
        await until(app, "No push")


def test_only_a_near_name_is_suggested():
    assert "Did you mean 'catch'" in str(unknown("game", "cach", ["catch", "pong"]))
    assert "Did you mean" not in str(unknown("game", "chess", ["catch", "pong"]))


async def test_one_key_saves_the_view_with_no_window(arcade, home):
    async with arcade(untrained) as (app, pilot):
        await until(app, lambda: app.stage.mode.settled)
        await pilot.press("space", "3", "S")
        await until(app, "Saved")
        assert "reward-to-go" in next((home / "exports").glob("*.svg")).read_text("utf-8")
