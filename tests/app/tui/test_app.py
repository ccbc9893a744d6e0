import itertools
import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from pgarcade.app.tui.draw import steps
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import EnvSettings, Stops
from pgarcade.envs import probe
from pgarcade.lab.problems import load
from pgarcade.lab.study import Study
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import to_svg
from tests.helpers import read_csv, screen_text, toy, until


async def test_pick_a_game_set_it_up_inspect_save_and_export(arcade, home):
    async with arcade() as (app, pilot):
        await until(app, "Eight fruit fall")
        await pilot.press("left", "tab", "7", "tab", "2", "enter")
        await until(app, "gamma must be a number from 0 to 1")
        await pilot.press("backspace", "enter")
        await until(app, "last batch")
        assert (app.stage.mode.run.spec.recipe, app.stage.mode.run.spec.seed) == ("to-go", 7)

        await pilot.press("space", "home", "r")
        await until(app, "Step 14:")
        reading = app.stage.mode.inspection.reading
        row = next(line for line in screen_text(app).splitlines() if line.startswith("▶"))
        assert float(row.replace("−", "-").split()[6]) == round(reading.steps.weight[14], 3)
        await pilot.press("c")
        await until(app, "baseline")

        await pilot.press("e")
        await until(app, "HYPOTHETICAL: discounted")
        await pilot.press("escape", "s")
        await until(app, "Saved")
        await pilot.press("o", *["down"] * 4, "enter")
        await until(app, "Exported")
        exported = read_csv(next((home / "exports").iterdir()))
        assert [float(row["weight"]) for row in exported] == reading.steps.weight.tolist()

        await pilot.press("question_mark")
        await until(app, "Search for commands")
        await pilot.press(*"supp")
        await until(app, "Suppose the next estimator")
        await pilot.press("escape", "escape", "escape")
        await until(app, "Eight fruit fall")


async def test_an_empty_curve_says_why_until_an_episode_has_ended(arcade):
    job = Job({"env": "Pendulum-v1", "envs": 2, "rollout": 16}, Stops(updates=1))
    async with arcade(lambda app: app.watch_job(job, math.inf)) as (app, _):
        await until(app, "No episode has ended yet")
        page = to_svg(lay_out(app.stage.mode.view(), (1280, 720)))
        assert "average score (no episode has ended yet)" in page
    longer = replace(job, stops=Stops(episodes=1))
    async with arcade(lambda app: app.watch_job(longer, math.inf)) as (app, _):
        await until(app, lambda: app.stage.mode.run.finished)
        assert not app.stage.mode.view().chart.why_empty


@pytest.mark.slow
async def test_the_picker_promises_atari_no_picture_that_its_run_will_not_see(arcade):
    async with arcade(size=(160, 30)) as (app, pilot):
        await pilot.press(*"ALE/Pong-v5")
        await until(app, "It sees")
        assert "84×84" not in screen_text(app)


def test_the_pickers_least_wait_counts_every_core(monkeypatch):
    monkeypatch.setattr(probe, "usable_cores", lambda: 8)
    ticks = itertools.count(step=0.001)  # each step reads the clock twice
    monkeypatch.setattr(probe, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    probed = probe.probe(EnvSettings(toy("Toy")))
    assert probed.most_steps_a_second == pytest.approx(8 * 500)


async def test_search_probes_an_outside_environment(arcade):
    async with arcade() as (app, pilot):
        await pilot.press("slash", *"taxi")
        await until(app, "sees state")
        await until(app, "south,")  # its line may be laid out a frame later
        await pilot.press("escape")
        await until(app, "breakout")


async def test_the_library_survives_a_bad_file_and_opens_a_replay(arcade, home):
    (home / "saved").mkdir(parents=True)
    (home / "saved" / "[bold]\x1b.safetensors").write_text("")
    async with arcade() as (app, pilot):
        await pilot.press("l")
        await until(app, "atari-pong")
        await pilot.press("end")
        await until(app, "✖ [bold].safetensors")
        await until(app, "the file is empty")
        await pilot.press("home", "down", "down", "enter")
        await until(app, "sampled")
        await pilot.press("home", "right", "x")
        await until(app, "2 of")
        await until(app, lambda: "saliency" in app.stage.mode.view().panels[0].note)
        await pilot.press("k")
        await until(app, "last batch")


async def test_outside_text_stays_text(arcade):
    job = Job({"env": toy("Loud")}, open_ended=True)
    async with arcade(lambda app: app.watch_job(job), size=(160, 48)) as (app, pilot):
        await until(app, "[/bold][31m=1")
        await pilot.press("space", "exclamation_mark")
        await until(app, "not json")
        assert "\x1b" not in screen_text(app)


async def test_a_failure_is_shown_and_the_app_stays_usable(arcade):
    job = Job({"env": toy("Faulty"), "env_args": {"fault": "raise"}, "rollout": 3}, open_ended=True)
    async with arcade(lambda app: app.watch_job(job, math.inf)) as (app, pilot):
        await until(app, "KeyError")
        await pilot.press("space")
        await until(app, "log-prob")
        await pilot.press("escape")
        await until(app, "Eight fruit fall")


@pytest.mark.slow
async def test_a_very_long_episode_formats_only_the_rows_in_sight(arcade, monkeypatch):
    options = {"env": toy("Toy"), "env_args": {"length": 4_000}, "recipe": "reinforce", "envs": 1}
    async with arcade(lambda app: app.watch_job(Job(options, open_ended=True))) as (app, pilot):
        await pilot.press("space")
        await until(app, "4,000 steps")
        formatted, number = [], steps.number
        monkeypatch.setattr(steps, "number", lambda *a, **k: formatted.append(1) or number(*a, **k))
        await pilot.press("end")
        await until(app, "Step 3,999:")
        assert 0 < len(formatted) < 900


async def test_the_lab_switches_form_and_says_when_one_is_undefined(arcade):
    study = Study(load("gridworld").posed(None, 0.997))
    async with arcade(lambda app: app.lab(study, 200)) as (app, pilot):
        await pilot.press("full_stop")
        await until(app, "undefined")
        await pilot.press("f", "right")
        await until(app, "average-reward form")
        await until(app, "episodes 200")


async def test_the_first_screen_describes_the_recipe_that_enter_would_train(arcade):
    """As first shown, and after each move: no recipe is described by the one before it."""
    async with arcade() as (app, pilot):
        await until(app, "untrained")
        assert "Watch it learn" in screen_text(app) and "seed" not in screen_text(app)
        for key, recipe, formula in (
            ("s", "discounted", "w = Σ γᵏr − b"),
            ("down", "ppo", "w = (Gλ − V − μ)/σ, times π/π′, or 0 if clipped"),
            ("up", "discounted", "w = Σ γᵏr − b"),
        ):
            await pilot.press(key)
            await until(app, f"◀ {recipe} ▶")
            shown = screen_text(app)
            assert formula in shown
            assert [name for name, each in RECIPES.items() if each.lesson in shown] == [recipe]
