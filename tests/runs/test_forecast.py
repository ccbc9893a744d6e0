from dataclasses import replace
from types import SimpleNamespace

import pytest

from pgarcade.app.modes.train import TrainMode
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.learn.plan import plan
from pgarcade.runs import forecast
from pgarcade.runs.forecast import Forecast
from tests.helpers import play_until


def said(stops, updates_before=0, typical_steps=100_000, measured=True, **options):
    """By a run that makes an update of 1,000 steps each second, after a first one of a minute."""
    spec, info = plan({"env": "pong", **options})
    expecting = Forecast(stops, spec, replace(info, typical_steps=typical_steps, measured=measured))
    sentences = []
    for update in range(updates_before + 1, updates_before + 9):
        stats = SimpleNamespace(updates=update, steps=1000 * update, seconds=59 + update)
        sentences.append(expecting.after(stats))
    return [each for each in sentences if each]


@pytest.mark.parametrize(
    ("stops", "words"),
    [
        (Stops(steps=604_000), "about 10 min."),
        (Stops(steps=10**7, updates=304), "about 5 min."),
        (Stops(steps=10**7, seconds=240), "about 4 min."),
        (Stops(steps=10**7, until="goal"), "up to 3 hours."),
    ],
)
def test_a_long_run_says_once_how_long_it_will_take(stops, words):
    (sentence,) = said(stops)
    assert f"1k steps a second, the run will take {words}" in sentence


def test_a_resumed_run_counts_only_what_is_left():
    (sentence,) = said(Stops(steps=1_204_000), updates_before=600)
    assert "about 10 min." in sentence


@pytest.mark.parametrize("stops", [Stops(steps=100_000), Stops(episodes=10**6)])
def test_nothing_is_said_of_a_short_run_or_of_one_that_cannot_be_foreseen(stops):
    assert said(stops) == []


def test_a_game_that_is_slow_to_learn_says_when_it_should_play_well():
    (watched,) = said(Stops(), typical_steps=604_000)
    assert watched.endswith("a second, it should play well in about 10 min.")
    (trained,) = said(Stops(steps=10**7, until="goal"), typical_steps=604_000)
    assert trained.endswith("in about 10 min, and the run will take up to 3 hours.")


def test_no_play_is_promised_on_a_guess_or_after_the_runs_end():
    assert said(Stops(), typical_steps=604_000, measured=False) == []
    (sentence,) = said(Stops(steps=304_000), typical_steps=604_000)
    assert "play well" not in sentence


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "reinforce"},
        {"lr": 1e-9},
        {"frozen": True},
        {"changes": [{"update": 9, "lr": 0}]},
    ],
)
def test_no_play_is_promised_under_settings_that_were_never_tried(options):
    (sentence,) = said(Stops(steps=10**7), typical_steps=604_000, **options)
    assert "play well" not in sentence


def test_a_seed_or_a_setting_that_changes_no_learning_keeps_the_promise():
    (sentence,) = said(Stops(), typical_steps=604_000, seed=7, eval_every=5)
    assert "play well" in sentence


def test_a_watched_run_says_it(hub, monkeypatch):
    monkeypatch.setattr(forecast, "TIMED_SECONDS", 1e-9)
    monkeypatch.setattr(forecast, "LONG_SECONDS", 0)
    mode = TrainMode(hub, Job({"env": "catch"}))
    play_until(hub, mode, lambda: mode.run.stats and mode.run.stats.updates >= 4)
    assert sum("should play well" in notice.text for notice in mode.notices) == 1


def test_the_command_says_it(cli, monkeypatch):
    monkeypatch.setattr(forecast, "TIMED_SECONDS", 1e-9)
    monkeypatch.setattr(forecast, "LONG_SECONDS", 0)
    _, _, err = cli("train", "catch", "--updates", 4)
    assert err.count("the run will take about") == 1
