"""Continuous actions, wherever a person meets discrete ones."""

import math

import numpy as np
import pytest

import pgarcade
from pgarcade.data.distributions.gaussian import Gaussian
from pgarcade.data.settings.job import Job, Source
from pgarcade.envs.games import GAMES
from pgarcade.render.layout import lay_out
from pgarcade.render.shapes import Text
from pgarcade.runs.races.plan import Race
from pgarcade.text import number
from tests.helpers import read_csv, screen_text, until

DIAL = "tests.toy_envs:Dial"


def window_text(app):
    shapes = lay_out(app.stage.moment(), (1280, 720)).shapes
    return " ".join(each.text for each in shapes if isinstance(each, Text))


@pytest.mark.parametrize(
    "dial",
    [
        {"low": 100.0, "high": 900.0, "best": 700.0, "unit": 400.0},
        {"low": 1e-6, "high": 2e-6, "best": 1.2e-6, "unit": 5e-7},
        {"low": -math.inf, "high": math.inf, "best": 1.5},
    ],
)
async def test_both_screens_show_the_bell_and_how_the_update_moved_it(arcade, dial):
    job = Job({"env": DIAL, "env_args": dial, "rollout": 20}, open_ended=True)
    async with arcade(lambda app: app.watch_job(job), (160, 48)) as (app, pilot):
        await until(app, lambda: "μ " in screen_text(app))
        await pilot.press("space")
        await until(app, "log-dens")
        await pilot.press("home")
        await until(app, "Step 0:")
        steps, pi = app.stage.mode.inspection.reading.steps, app.stage.mode.run.info.distribution
        shown = pi.show(steps.record[0], steps.action[0], steps.record_after[0])
        for figure in (
            *shown.bells[0].figures,
            *shown.bells[1].figures,
            number(steps.log_prob[0], 3),
        ):
            assert figure in screen_text(app)
            assert figure in window_text(app) or figure.startswith("σ 0.00000")  # no room
        await pilot.press("e")
        await until(app, "HYPOTHETICAL")


@pytest.mark.parametrize(
    "show",
    [
        lambda app: app.replay(Source("slalom")),
        lambda app: app.race(Race({"env": "slalom"}, seeds=1), GAMES["slalom"].info),
    ],
    ids=["replay", "race"],
)
async def test_a_draw_is_judged_against_any_other(arcade, show):
    async with arcade(show) as (app, pilot):
        await until(app, lambda: any(each.choice for each in app.stage.moment().panels))
        await pilot.press("space")
        await until(app, "log-dens")
        await pilot.press("d")
        await until(app, "any draw")
        assert "chance" not in screen_text(app)


def test_an_action_is_named_in_digits_that_suit_its_bounds():
    pi = Gaussian(("a", "b", "c"), (-1.0, 0.0, 0.0), (1.0, 1000.0, 2e-3))
    (name,) = pi.columns(np.zeros((1, 6)), np.array([[-0.0912, 0.5, 7.0]]))["action_name"]
    assert name == "−0.09 750 0.00200"


def test_exports_hold_the_bell(tmp_path):
    run = pgarcade.load("slalom")
    run.export(tmp_path / "steps.csv")
    run.export(tmp_path / "network.svg", view="network", step=5)
    row = read_csv(tmp_path / "steps.csv")[5]
    drawn = (tmp_path / "network.svg").read_text("utf-8")
    assert f"μ {number(float(row['mean']), 3)}" in drawn
