"""Changing a game's world in each live mode, with the real worker behind it."""

import math

import numpy as np
import pytest

import pgarcade
from pgarcade.app.modes.commands import press, run
from pgarcade.app.modes.play import PlayMode, PlayPhase
from pgarcade.app.modes.race import RaceMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.settings.spec import Stops
from pgarcade.data.targets import BoardCell, BrushButton, Pointed, PresetButton, RuleButton
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.shipped_levels import DEFAULT_LEVEL, LEVELS
from pgarcade.envs.live_rules import rules_of
from pgarcade.errors import UsageError
from pgarcade.inspector.rule_words import presets_of
from pgarcade.inspector.walkers import newest_from_a_start
from pgarcade.render.art.scenes import maze_cells
from pgarcade.runs.races import kept
from pgarcade.runs.races.plan import Race
from tests.helpers import play_until, same_weights

SMALL_MAZE = {"env": "maze", "envs": 16, "env_args": {"level": "empty"}}


def settle(hub, mode):
    play_until(hub, mode, lambda: mode.settled)


def paused(hub, mode):
    settle(hub, mode)
    mode.set_paused(True)
    settle(hub, mode)
    return mode


def training(hub, options=SMALL_MAZE):
    return paused(hub, TrainMode(hub, Job(options, open_ended=True), 0.125))


def click(mode, target, is_secondary=False):
    mode.point(Pointed("press", target, is_secondary))
    mode.point(Pointed("release", target))


def one_update(hub, mode):
    press(mode, "n")
    settle(hub, mode)


def test_a_stroke_shows_at_once_is_sent_on_release_and_one_key_undoes_it(hub):
    mode = training(hub)
    empty = mode.info
    mode.point(Pointed("press", BoardCell(3, 0)))
    mode.point(Pointed("move", BoardCell(3, 6)))
    walled = mode.view().world.level
    assert walled.split()[3] == "#######."
    assert mode.settled

    mode.point(Pointed("release", None))
    assert mode.view().world.level == walled
    settle(hub, mode)
    assert mode.view().figure.solved.level == walled
    assert len(mode.run.changes) == 1
    changed_at = mode.run.steps

    one_update(hub, mode)
    chart = mode.view().chart
    assert chart.marks == ((changed_at, "a wall"),)
    assert chart.levels == ()
    assert mode.info.random_return < empty.random_return
    lines = [(each.height, each.start, each.end) for each in chart.stretches[::2]]
    assert lines == [
        (empty.random_return, 0, changed_at),
        (mode.info.random_return, changed_at, math.inf),
    ]

    press(mode, "z")
    settle(hub, mode)
    assert mode.view().figure.solved.level == LEVELS["empty"].text
    assert [words for _, words in mode.view().chart.marks] == ["a wall", "undone"]
    with pytest.raises(UsageError, match="no change to undo"):
        press(mode, "z")


def test_a_painted_and_frozen_run_is_repeated_from_its_record(hub, tmp_path):
    out = tmp_path / "run.safetensors"
    mode = paused(hub, TrainMode(hub, Job(SMALL_MAZE, Stops(updates=40), out=out), 0.125))
    for order in ("paint 22", "update", "preset 1", "freeze", "update", "freeze"):
        assert run(mode, order)
        settle(hub, mode)
    mode.screen.pace = math.inf
    mode.set_paused(False)
    play_until(hub, mode, lambda: mode.run.finished)
    with pytest.raises(UsageError, match="come to its stop"):
        run(mode, "paint 33")
    assert mode.view().world.level.split()[2] == "........"
    hub.close()
    watched = pgarcade.load(out)
    assert len(watched.settings["changes"]) == 4
    again = pgarcade.train(**SMALL_MAZE, changes=watched.settings["changes"], updates=40)
    assert same_weights(watched.weights, again.weights)


def test_frozen_it_plays_on_and_its_policy_stands(hub):
    mode = training(hub)
    press(mode, "i")
    settle(hub, mode)
    before = mode.view().figure.solved.probs
    one_update(hub, mode)
    assert np.array_equal(mode.view().figure.solved.probs, before)
    press(mode, "space")
    assert mode.view().world.is_frozen
    assert "frozen" in mode.view().status


def test_keys_paint_and_a_level_with_no_start_or_no_route_gets_only_a_remark(hub, home):
    mode = training(hub)
    for key in ("P", "down", "down", "down", "right", "right", "enter"):
        press(mode, key)
    for key in ("up", "right", "enter"):
        press(mode, key)
    assert "no route" in mode.view().world.remark
    click(mode, BoardCell(0, 0))
    assert "no start" in mode.view().world.remark
    one_update(hub, mode)
    assert not mode.failure
    assert mode.notices == []

    press(mode, "K")
    (saved,) = (home / "levels").iterdir()
    assert saved.read_text() == mode.view().world.level
    assert str(saved) in mode.view().world.remark


def test_looking_at_a_cell_paints_nothing(hub):
    mode = training(hub)
    click(mode, BoardCell(1, 1), is_secondary=True)
    assert mode.view().world.opened_cell == BoardCell(1, 1)
    click(mode, BrushButton(""))
    click(mode, BoardCell(2, 2))
    assert mode.view().world.opened_cell == BoardCell(2, 2)
    assert mode.back()
    assert mode.paused
    assert mode.view().world.opened_cell is None
    assert not mode.editor.rulebook.has_changed


def test_a_level_shows_what_to_look_for_and_a_script_is_followed(hub):
    mode = training(hub)
    run(mode, "level 2")
    assert mode.view().world.hint == LEVELS["cheat"].look_for
    settle(hub, mode)
    mode.apply({"env_args": {"level": DEFAULT_LEVEL}})
    play_until(hub, mode, lambda: mode.view().world.level == LEVELS[DEFAULT_LEVEL].text)


def test_the_panel_steps_rules_by_key_and_by_mouse(hub):
    mode = training(hub, {"env": "catch"})
    assert [each.words for each in mode.view().world.actions] == ["rules"]
    for key in ("l", "enter", "up", "left"):
        press(mode, key)
    click(mode, RuleButton("mirror", 1))
    click(mode, RuleButton("first_column", -1))
    settle(hub, mode)
    assert mode.run.spec.env_args == {
        "catch_reward": -1,
        "miss_reward": 1,
        "last_column": 14,
        "mirror": True,
    }
    click(mode, PresetButton("pay it to miss"))
    changed = [rule.name for rule in mode.view().world.rules if rule.is_changed]
    assert changed == ["mirror", "last_column"]


@pytest.mark.parametrize("game", GAMES.values())
def test_every_preset_changes_its_game(game):
    usual = game.default_rules
    presets = presets_of(usual)
    assert len(presets) >= 2
    assert all(usual.changed(preset.changes) != usual for preset in presets)


def test_a_replay_plays_the_saved_policy_under_the_new_rules(hub):
    mode = ReplayMode(hub, Source("catch"))

    def final_score():
        settle(hub, mode)
        play_until(hub, mode, lambda: mode.complete)
        episode = mode.run.playhead.episode
        return episode.score(episode.last)

    caught = final_score()
    click(mode, PresetButton("pay it to miss"))
    assert final_score() == -caught < 0
    assert mode.view().chart.stretches == ()
    assert mode.training_job().resume.env_args == {"catch_reward": -1, "miss_reward": 1}
    press(mode, "c")
    settle(hub, mode)
    play_until(hub, mode, lambda: mode.run.spec.env_args.get("miss_reward") == 1)


def test_in_a_pause_the_fruit_and_the_basket_can_be_dragged(hub):
    mode = paused(hub, ReplayMode(hub, Source("catch")))
    mode.point(Pointed("press", BoardCell(15, 4)))
    mode.point(Pointed("move", BoardCell(12, 0)))
    click(mode, BoardCell(3, 9))
    world = mode.view().world
    assert (world.fruit, world.basket) == (BoardCell(3, 9), 1)
    press(mode, "space")
    assert mode.view().world.fruit is None


def test_a_race_changes_every_runner_at_one_step_and_is_not_kept(hub):
    race = Race({"env": "catch"}, recipes=("ppo",), seeds=2, stops=Stops(steps=20_000))
    info = GAMES["catch"].info
    mode = RaceMode(hub, race, info, pace=4)
    play_until(hub, mode, lambda: all(each.stats for each in mode.runners.all))
    mode.tick(1)
    run(mode, "preset 2")
    mode.screen.pace = math.inf
    play_until(hub, mode, lambda: mode.standings.finished)
    (changes,) = {each.changes for each in mode.runners.all}
    assert len(changes) == 1
    assert [words for _, words in mode.view().chart.marks] == ["swap left and right"]
    assert not any(kept.recall(entrant) for entrant in race.live_entrants(info))


def test_a_person_plays_the_painted_level_and_the_walker_waits_for_each_key(hub):
    mode = training(hub)
    for order in ("brush 2", "paint 14", "play-yourself"):
        run(mode, order)
    play = mode.front
    settle(hub, play)
    press(play, "right")
    settle(hub, play)
    for _ in range(20):
        play.tick(1)
    assert len(play.moves) == 1
    assert maze_cells(play.view().panels[0].picture, "walker") == [(0, 1)]
    for key in ("down", "right", "up", "right"):
        press(play, key)
    play_until(hub, play, lambda: play.phase is PlayPhase.DUEL)
    assert play.total(play.person) == 1
    assert mode.back()
    assert mode.front is mode


def test_a_key_that_is_no_move_does_not_start_a_walk(hub):
    mode = PlayMode(hub, SMALL_MAZE)
    settle(hub, mode)
    mode.press("enter")
    assert mode.status() == "press an arrow to start"


def test_painting_while_playing_starts_the_game_again(hub):
    mode = PlayMode(hub, SMALL_MAZE)
    settle(hub, mode)
    press(mode, "right")
    mode.tick(1)
    click(mode, BoardCell(0, 1))
    play_until(hub, mode, lambda: mode.phase is PlayPhase.READY and mode.settled)
    picture = mode.view().panels[0].picture
    assert maze_cells(picture, "wall") == [(0, 1)]
    assert maze_cells(picture, "walker") == [(0, 0)]
    assert rules_of(mode.person.spec) == mode.editor.rulebook.rules


def test_the_walker_on_screen_is_one_from_the_start_and_of_the_rules_in_force(hub):
    mode = training(hub)
    playhead = mode.run.playhead
    while not newest_from_a_start(mode.run.history.episodes[1:] or mode.run.history.episodes):
        one_update(hub, mode)
    playhead.go(mode.run.history.episodes[0], 0)
    playhead.cut(fps=10)
    assert maze_cells(playhead.episode.picture(playhead.step), "walker") == [(0, 0)]

    before = playhead.episode
    run(mode, "paint 55")
    one_update(hub, mode)
    playhead.go(before, 0)
    playhead.advance(0.01, fps=10, cuts=True)
    assert maze_cells(playhead.episode.picture(playhead.step), "wall") == [(4, 4)]
