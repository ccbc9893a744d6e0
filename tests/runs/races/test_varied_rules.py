"""Races whose runners play under rules."""

import json

import pytest

from pgarcade.data.settings.spec import Stops
from pgarcade.envs.games import GAMES
from pgarcade.errors import UsageError
from pgarcade.runs.races import kept
from pgarcade.runs.races.plan import Race

MAZE = GAMES["maze"].info
CATCH = GAMES["catch"].info


def test_a_varied_rule_names_its_runners_and_keeps_the_other_rules():
    options = {"env": "maze", "env_args": {"level": "long"}}
    race = Race(options, vary={"Scatter": ["0", "0.9"]})
    assert race.differences(MAZE) == {
        "scatter 0.0": {"scatter": 0.0},
        "scatter 0.9": {"scatter": 0.9},
    }
    assert all("#######" in each.job.options["env_args"]["level"] for each in race.entrants(MAZE))
    assert race.shared_info(MAZE).goal is not None


def test_levels_are_labelled_briefly():
    race = Race({"env": "maze"}, vary={"level": ["cheat", "S.G\n", "S/G"]})
    assert race.differences(MAZE) == {
        "level cheat": {"level": "cheat"},
        "level 2": {"level": "S.G"},
        "level S/G": {"level": "S/G"},
    }


def test_runners_with_different_goals_share_no_line():
    race = Race({"env": "catch"}, vary={"catch_reward": [1, 10]})
    assert race.shared_info(CATCH).levels == ()
    assert "goal of its own rules" in race.remarks(CATCH)[0]


def test_a_race_names_the_rules_that_it_could_vary():
    with pytest.raises(UsageError, match="mirror"):
        Race({"env": "catch"}, vary={"env_args": [{}]}).entrants(CATCH)


def test_an_edited_level_does_not_recall_the_old_ones_runs(cli, tmp_path):
    level = tmp_path / "level.txt"
    level.write_text("S.G\n")
    arguments = ("--env-arg", "level=level.txt", "--recipes", "ppo", "--seeds", 1, "--updates", 1)
    status, out, _ = cli("race", "maze", *arguments, "--json")
    assert status == 0
    assert json.loads(out)["runs"][0]["reaches_treasure"] > 0.9

    options = {"env": "maze", "env_args": {"level": "level.txt"}}
    race = Race(options, recipes=("ppo",), seeds=1, stops=Stops(updates=1))
    assert kept.recall(race.entrants(MAZE)[0])
    level.write_text("S#G\n")
    assert not kept.recall(race.entrants(MAZE)[0])
