"""Why it is not learning, on small levels, under policies that are written by hand."""

import numpy as np
import pytest

from pgarcade.data.records.questions import AskMap
from pgarcade.envs.games.level import MOVES
from pgarcade.envs.games.maze import MazeRules, board_of
from pgarcade.lab.maze_moves import standing_places
from pgarcade.lab.truth.exact import whole_map
from pgarcade.lab.truth.maze import MazeSolution
from pgarcade.lab.truth.maze_remarks import PATIENCE, Schooling, remark
from tests.helpers import trainer


def remark_on(level, likes="", gamma=0.98, frozen=False, updates=0, **changes):
    """The policy nearly always takes one of the moves that it likes, or else is uniform."""
    rules = MazeRules(level=level, **changes)
    board = board_of(rules)
    odds = np.array([1 + 1000 * (move in likes.split()) for move in MOVES])
    solved = []
    for treasure in board.treasures:
        probs = np.zeros((64, 4))
        probs[standing_places(board, treasure)] = odds / odds.sum()
        solved.append(MazeSolution(board, treasure, probs, critic=np.zeros(64)))
    return remark(solved, Schooling(gamma, rules.scatter, frozen, updates))


@pytest.mark.parametrize(
    ("level", "given", "words"),
    [
        ("..G", {}, "no start"),
        ("S..", {}, "no treasure"),
        ("S#G", {}, "no route"),
        ("SL?", {}, "no route"),
        ("S...G", {"max_steps": 3}, "takes 4 steps, and the time limit is 3"),
        ("PPS..G/PP####", {"likes": "left"}, ""),  # pushing against a wall is not paid
        ("S..G", {"likes": "left", "step_reward": 0.05}, "more for taking steps"),
        ("LS..G", {"likes": "left", "lava_reward": 2}, "more for stepping into lava"),
        ("LS.....G", {"likes": "left", "step_reward": -1}, "Steps cost so much"),
        (
            "CS.....G",
            {"likes": "left", "gamma": 0.5},
            "γ = 0.5 the far treasure is worth only 0.031",
        ),
        ("CS....??", {"likes": "left", "gamma": 0.5}, "near coin"),
        ("CS.G", {"likes": "left", "coin_reward": 2}, "lower coin_reward"),
        ("S..G", {"likes": "left", "treasure_reward": 0}, "The treasure pays 0"),
        ("G.S..", {"likes": "right", "frozen": True}, "frozen, and sure of a way"),
        ("rooms", {"frozen": True}, "frozen, so nothing"),
        ("G.S..", {"likes": "right", "scatter": 0}, "does not lead to the treasure: raise scatter"),
        ("long", {"scatter": 0}, "of training's episodes meets the treasure"),
    ],
)
def test_what_will_not_pass_is_said_at_once(level, given, words):
    said = remark_on(level, **given)
    assert words in said
    assert bool(said) == bool(words)


def test_shuffling_over_pads_is_cheating_only_where_it_pays_more():
    level = "PS.....G/P#######"
    assert "more for the pads" in remark_on(level, likes="up down left")
    assert remark_on(level, likes="up down left", pad_reward=0.001) == ""


def test_the_odds_are_those_of_an_episode_of_training():
    said = remark_on("S......G", scatter=0, max_steps=7)  # it has to go right seven times
    assert said.startswith("Only 1 in 16,000 ")
    assert remark_on("S......G", scatter=0.9, max_steps=7, updates=PATIENCE) == ""


@pytest.mark.parametrize(
    ("level", "likes", "words"),
    [
        ("##LLL#/S....G/##LLL#", "left", "standing still is safer"),
        ("##LLL#/S....G/......", "left", "sure of a way"),
        ("G.S..", "right", "raise the entropy bonus"),
        ("CS.....G", "left", "sure of a way"),  # the treasure is worth more than this coin
    ],
)
def test_what_may_pass_is_said_only_once_it_has_had_time(level, likes, words):
    assert remark_on(level, likes, updates=PATIENCE - 1) == ""
    assert words in remark_on(level, likes, updates=PATIENCE)


@pytest.mark.parametrize("level", ["S..G", "S..?", "S.C"])
def test_a_policy_that_gets_there_needs_no_remark(level):
    assert remark_on(level, likes="right", frozen=True, updates=1000) == ""


def remark_of(learner, settings=None):
    now = learner.progress.updates
    asked = AskMap(now, settings or learner.spec.at(now))
    return whole_map(learner.policy, asked, learner.spec).remark


def test_a_run_that_learns_hears_nothing_until_it_is_frozen_and_the_treasure_moves():
    learner = trainer("maze", env_args={"level": "S..G/..../..../...."}, envs=64)
    for _ in range(30):
        assert remark_of(learner) == ""
        learner.update()
    learner.change({"env_args": {"level": "S.../..../..../G..."}, "frozen": True})
    assert "It is frozen" in remark_of(learner)


def test_a_replay_is_judged_by_the_scatter_that_it_was_trained_with():
    scattered = trainer("maze", env_args={"level": "long"}, envs=16)
    unscattered = trainer("maze", env_args={"level": "long", "scatter": 0}, envs=16)
    assert "raise scatter" in remark_of(unscattered)
    assert remark_of(scattered, settings=unscattered.settings) == ""
