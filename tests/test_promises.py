"""What a key or a flag promises, checked by its effect."""

import contextlib
import json

import pytest

import pgarcade
from pgarcade.app.modes.commands import press
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.app.tui.app import Arcade
from pgarcade.data.settings.job import Job, Source
from pgarcade.envs.games import GAMES
from pgarcade.runs.store import saver
from pgarcade.runs.store.opening import open_run
from tests.helpers import play_until, read_csv, same_weights, until


def one_update(hub, mode):
    """The worker obeys in order, so by its answer it has heard all that was sent before."""
    press(mode, "n")
    play_until(hub, mode, lambda: mode.settled)
    return mode.run.stats.updates


@pytest.mark.parametrize("pace", [1, float("inf")])
def test_a_pause_stops_training(hub, pace):
    mode = TrainMode(hub, Job({"env": "catch"}, open_ended=True), pace)
    play_until(hub, mode, lambda: mode.run.stats)
    press(mode, "space")
    paused_at = one_update(hub, mode)
    for asked in range(1, 11):
        mode.tick(10)
        assert one_update(hub, mode) == paused_at + asked

    press(mode, "space")
    play_until(hub, mode, lambda: mode.run.stats.updates > paused_at + 10, seconds=10)


@pytest.mark.parametrize(
    ("key", "setting", "expected"),
    [(">", "lr", 0.002), ("<", "lr", 0.0005), ("}", "entropy", 0.04), ("{", "entropy", 0.01)],
)
def test_a_key_changes_a_setting_of_the_live_run(hub, tmp_path, key, setting, expected):
    out = tmp_path / "run.safetensors"
    options = {"env": "catch", "lr": 0.001, "entropy": 0.02}
    mode = TrainMode(hub, Job(options, open_ended=True, out=out))
    play_until(hub, mode, lambda: mode.run.stats)
    press(mode, key)
    updates = one_update(hub, mode)
    hub.close()
    saved = open_run(Source(str(out)))
    assert getattr(saved.spec.at(updates), setting) == expected


@pytest.mark.parametrize("arrow", ["left", "right"])
def test_an_arrow_moves_the_player_that_way(hub, arrow):
    mode = PlayMode(hub, Source("catch"))
    play_until(hub, mode, lambda: mode.settled)
    press(mode, arrow)
    play_until(hub, mode, lambda: mode.person.playhead.episode)
    first_action = mode.person.playhead.episode.steps.action[0]
    assert GAMES["catch"].info.actions[first_action] == arrow


@pytest.mark.parametrize(
    ("flags", "choices"),
    [(["--greedy"], {"greedy": True}), (["--seed", 5], {"seed": 5})],
)
def test_eval_plays_as_its_flags_say(cli, flags, choices):
    _, out, _ = cli("eval", "catch", "--milestone", 1, "--episodes", 8, "--json", *flags)
    run = pgarcade.load("catch")
    expected = list(run.evaluate(8, milestone=1, **choices).returns)
    assert json.loads(out)["returns"] == expected
    assert expected != list(run.evaluate(8, milestone=1).returns)


def test_export_writes_the_milestone_that_was_asked_for(cli, tmp_path):
    cli("export", "catch", "steps.csv", "--milestone", 1)
    exported = [float(row["log_prob"]) for row in read_csv(tmp_path / "steps.csv")]
    run = pgarcade.load("catch")
    assert exported == pytest.approx(list(run.step_table(milestone=1)["log_prob"]))
    assert exported != pytest.approx(list(run.step_table()["log_prob"]))


async def test_one_key_switches_between_dark_and_light():
    app = Arcade(window=False)
    with contextlib.closing(app.hub):
        async with app.run_test() as pilot:
            assert app.screen.styles.background.brightness < 0.5
            await pilot.press("t")
            await until(app, lambda: app.screen.styles.background.brightness > 0.5)
            await pilot.press("t")
            await until(app, lambda: app.screen.styles.background.brightness < 0.5)


def test_a_run_is_saved_as_it_goes_with_nobody_asking(tmp_path, monkeypatch):
    monkeypatch.setattr(saver, "PERIOD_SECONDS", -1)
    out = tmp_path / "run.safetensors"
    on_disk = []

    def look(stats):
        on_disk.append(pgarcade.load(out).steps == stats.steps)

    pgarcade.train("catch", envs=2, updates=3, out=out, on_update=look)
    assert on_disk == [True] * 3


def test_training_replaces_a_file_only_when_forced_to(cli, tmp_path):
    out = tmp_path / "run.safetensors"
    out.write_bytes(b"a week of training")
    command = ["train", "catch", "--envs", 2, "--updates", 1, "--out", out]
    status, _, err = cli(*command)
    assert status == 2
    assert "already exists" in err
    with pytest.raises(pgarcade.PgarcadeError, match="already exists"):
        pgarcade.train("catch", envs=2, updates=1, out=out)
    assert out.read_bytes() == b"a week of training"

    assert cli(*command, "--force")[0] == 0
    assert pgarcade.load(out).steps > 0


@pytest.mark.slow
def test_each_seed_of_a_race_is_a_run_of_its_own():
    race = pgarcade.race("catch", recipes="to-go", envs=2, seed=3, seeds=2, steps=480)
    assert [run.settings["seed"] for run in race.runs] == [3, 4]
    first, second = race.runs
    assert not same_weights(first.weights, second.weights)
