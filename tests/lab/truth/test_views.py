"""The views, in live modes and as files."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import pgarcade
from pgarcade.app.modes.commands import run
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.settings.spec import Stops
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import to_svg
from pgarcade.text import number
from tests.helpers import play_until, same_weights, toy


def do(hub, mode, *orders):
    for order in orders:
        play_until(hub, mode.front, lambda: mode.front.settled, 0)
        assert run(mode.front, order)
    play_until(hub, mode.front, lambda: mode.front.settled, 0)
    return mode.front.view()


@pytest.mark.slow
def test_no_view_changes_training_and_the_exact_curve_is_exact(hub, tmp_path):
    out = tmp_path / "run.safetensors"
    mode = TrainMode(hub, Job({"env": "catch"}, Stops(steps=20_000), out=out), 0.125)
    play_until(hub, mode, lambda: mode.settled)
    do(hub, mode, "exact", "update", "update", "truth", "futures", "view-update", "view-network")
    assert len(do(hub, mode, "lab").figure.scatters) == 7
    mode.back()
    mode.screen.pace = math.inf
    do(hub, mode, "resume")
    play_until(hub, mode, lambda: mode.run.finished)
    hub.close()
    assert same_weights(pgarcade.load(out).weights, pgarcade.train("catch", steps=20_000).weights)
    assert mode.run.exact[-1][1] == pytest.approx(pgarcade.load(out).exact_return())
    assert any(name.startswith("this update h") for name, _ in mode.outline().facts)


def test_the_truth_sharpens_and_belongs_to_the_policy_that_acted(hub):
    mode = TrainMode(hub, Job({"env": "dodge"}, open_ended=True), 0.125)
    play_until(hub, mode, lambda: mode.settled)
    first = do(hub, mode, "pause", *["update"] * 3, "go-to 2", "truth").figure
    assert [row[1] for row in first.rows[1:]] == ["33%"] * 3 and "±" in first.rows[1][2]
    play_until(hub, mode, lambda: mode.run.answers["view"].answer.futures[2] > 200)
    truth = mode.run.answers["view"].answer
    assert truth.advantage[2].mean() == pytest.approx(0, abs=1e-6)  # under the untrained policy


def test_the_jumps_land_on_the_worst_injustice_and_the_deciding_step(hub):
    mode = ReplayMode(hub, Source("catch", milestone=3))
    true = do(hub, mode, "injustice").figure.advantages
    assert mode.run.playhead.step == (true * mode.inspection.reading.steps.weight).argmin()
    assert mode.view().figure.fair is False
    do(hub, mode, "decisive")
    assert mode.run.playhead.step == np.abs(true).argmax()


def test_where_there_is_no_truth_it_says_why(hub):
    outside = TrainMode(hub, Job({"env": toy("Toy")}, open_ended=True))
    play_until(hub, outside, lambda: outside.settled)
    assert "cannot be put back" in do(hub, outside, "injustice").note
    person = PlayMode(hub, Source("catch"))
    person.rerun(0, [0] * 3)
    play_until(hub, person, lambda: person.run.playhead.step >= 2)
    view = do(hub, person, "truth")
    assert "you played" in view.note and "Gλ" not in " ".join(view.inspector.remarks)


def test_the_network_view_follows_live_play_with_the_real_units(hub):
    mode = ReplayMode(hub, Source("catch"))
    do(hub, mode, "view-network")
    play_until(hub, mode, lambda: mode.view().figure and mode.view().panels[0].step > 5)
    view, weights = mode.view(), pgarcade.load("catch").weights
    odds = np.exp(weights["actor.weight"] @ view.figure.activity.hidden + weights["actor.bias"])
    assert [bar.chance for bar in view.panels[0].choice.bars] == pytest.approx(
        odds / odds.sum(), abs=1e-4
    )


def test_a_group_is_shown_together_and_ranked(hub):
    mode = TrainMode(hub, Job({"env": "catch", "recipe": "group"}, open_ended=True))
    play_until(hub, mode, lambda: mode.settled)
    run(mode, "grid")
    play_until(hub, mode, lambda: mode.view().panels[0].ranks)
    (panel,) = mode.view().panels
    returns = [total for total, _ in panel.ranks]
    assert len(panel.crowd) == 8 and returns == sorted(returns, reverse=True) != returns[::-1]
    assert "language model" in mode.view().note


def test_keys_change_the_learning_rate_and_the_bonus_live(hub):
    mode = TrainMode(hub, Job({"env": "catch", "lr": 0.01, "entropy": 0.1}, open_ended=True))
    play_until(hub, mode, lambda: mode.settled)
    do(hub, mode, "view-health", "raise-lr", "lower-entropy", "update")
    assert (mode.run.spec.lr, mode.run.spec.entropy) == (0.02, 0.05)
    assert len(mode.view().figure.charts) == 3  # this recipe has no critic


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_view_is_saved_with_the_steps_own_numbers_as_text(cli, tmp_path):
    chosen = ("--milestone", 3, "--step", 24)
    assert cli("export", "catch", "a.svg", "--view", "credit", *chosen)[0] == 0
    table = pgarcade.load("catch").step_table(milestone=3)
    wanted = {number(table[name][24], 3) for name in ("credit", "baseline", "weight")}
    assert wanted < set(texts(tmp_path / "a.svg"))
    assert cli("export", "catch", "b.svg", "--view", "update", "--milestone", 2)[0] == 0
    assert any("expected score: −0.66 → " in text for text in texts(tmp_path / "b.svg"))
    assert cli("export", "catch", "c.png", "--view", "network", "--size", "640x360")[0] == 0
    assert Image.open(tmp_path / "c.png").size == (640, 360)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("a.svg --view credt", "Did you mean 'credit'"),
        ("a.svg --view credit --step 120", "from 0 to 119"),
        ("a.png --view credit --size 99999x9", "from 240 to 7,680"),
        ("a.png --step 3 --truth", "No effect on a .png file: --truth, --step"),
    ],
)
def test_a_wrong_choice_is_named(cli, options, message):
    assert message in cli("export", "catch", *options.split())[2]


def test_masks_and_scaling_are_on_screen_and_a_person_cannot_move_illegally(hub):
    mode = TrainMode(hub, Job({"env": "Taxi-v4"}, open_ended=True))
    play_until(hub, mode, lambda: mode.settled)
    view = do(hub, mode, "pause", "view-network")
    assert " illegal" in to_svg(lay_out(view, (1024, 768)))
    assert view.figure.activity.maps is None
    rich = TrainMode(hub, Job({"env": "tests.habits:Cue", "env_args": {"pay": 2000}}))
    play_until(hub, rich, lambda: rich.settled)
    assert "÷ 1000" in do(hub, rich, "pause").inspector.remarks[0]
    assert "rewards ÷ 1000" in do(hub, rich, "view-credit").figure.sources[0]
    person = PlayMode(hub, {"env": "Taxi-v4"})
    person.rerun(0, [5] * 3)  # to drop off nobody
    play_until(hub, person, lambda: person.run.playhead.step >= 2)
    assert person.run.playhead.episode.steps.reward[:3].tolist() == [-1] * 3


def test_an_exact_truth_is_fetched_in_a_pause_and_shows_without_a_wait(hub):
    mode = ReplayMode(hub, Source("catch", milestone=3))
    do(hub, mode, "pause")
    play_until(hub, mode, lambda: "view" in mode.run.answers)
    assert mode.view().figure is None
    run(mode, "truth")
    at_once = mode.view().figure.advantages

    unprepared = ReplayMode(hub, Source("catch", milestone=3))
    np.testing.assert_array_equal(at_once, do(hub, unprepared, "truth").figure.advantages)


def test_a_truth_that_must_be_played_out_waits_to_be_asked_for(hub, monkeypatch):
    mode = ReplayMode(hub, Source("dodge"))
    do(hub, mode, "pause")
    sent = []
    monkeypatch.setattr(mode.runners, "send", sent.append)
    mode.tick(10)
    assert sent == []
