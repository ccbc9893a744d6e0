"""The maze plays by the rules that its manual gives."""

import gymnasium
import numpy as np
import pytest

from pgarcade.envs.games.catch import Catch, CatchRules
from pgarcade.envs.games.level import Cell, Level
from pgarcade.envs.games.maze import Maze, MazeRules
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.errors import UsageError

UP, DOWN, LEFT, RIGHT = range(4)


def walk(level, moves, **rules):
    """Each step's reward, and how the last one ended."""
    env = gymnasium.make("pgarcade/Maze-v0", level=level, **rules)
    env.reset(seed=0)
    steps = [env.step(move) for move in moves]
    return [step[1] for step in steps], steps[-1][2:4]


@pytest.mark.parametrize(("cell", "paid"), [("G", 1), ("C", 0.3), ("L", -1), ("?", 1)])
def test_entering_treasure_a_coin_or_lava_pays_and_ends(cell, paid):
    assert walk(f"S.{cell}", [RIGHT, RIGHT]) == ([0, paid], (True, False))


def test_a_pad_pays_each_time_that_it_is_entered_and_a_wall_pays_only_the_step():
    rewards, _ = walk("SP#G", [RIGHT, RIGHT, UP, LEFT, RIGHT], step_reward=-0.01)
    assert rewards == pytest.approx([0.19, -0.01, -0.01, -0.01, 0.19])


def test_the_actions_are_up_down_left_and_right():
    level = ".G./CSL/.P."
    assert [walk(level, [move])[0] for move in range(4)] == [[1], [0.2], [0.3], [-1]]


def test_the_time_limit_truncates():
    assert walk("S.G", [LEFT] * 3, max_steps=3)[1] == (False, True)


def test_scatter_is_a_share_of_starts_and_never_puts_the_walker_on_the_treasure():
    game = Maze(4000, MazeRules(level="S.?/S#?", scatter=0.6))
    game.reset(0)
    assert set(game.treasure) == {2, 10} and (game.place != game.treasure).all()
    shares = np.bincount(game.place, minlength=11)[[0, 8, 1, 2, 10]] / 4000
    assert shares == pytest.approx([0.35, 0.35, 0.15, 0.075, 0.075], abs=0.025)
    assert (game.unscored() == ~np.isin(game.place, [0, 8])).all()


def test_gymnasium_starts_on_s_unless_it_is_told_to_scatter():
    def starts(**rules):
        env = gymnasium.make("pgarcade/Maze-v0", **rules)
        return len({env.reset(seed=seed)[0].tobytes() for seed in range(20)})

    assert starts() == 1 < starts(scatter=1)


@pytest.mark.parametrize(
    "saved",
    ["\ufeffS.#\r\n..G\r\n", "s.#\n\n..g", "S . #\n. . G\n", "S,.,#\n.,.,G\n", "S\t.\t#\n.;.;G"],
)
def test_a_level_as_people_save_it_is_the_clean_one(tmp_path, saved):
    (tmp_path / "level.txt").write_bytes(saved.encode())
    assert MazeRules(level=str(tmp_path / "level.txt")).level == "S.#\n..G\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n\n.x.\n", "Row 3, column 2: 'x' is not a cell"),
        ("S..\n.G\n", "Row 2, column 3: this row has 2 cells"),
        ("S........\n", "Row 1, column 9"),
        ("S\n" * 9, "Row 9, column 1"),
        ("My level\nS.G\n", "Row 1, column 1: 'M'"),
        ("S . x\n", "Row 1, column 3: 'x'"),
        ("S G\n", "Row 1, column 2: ' '"),
        ("S,,G\n", "Row 1, column 2: ' '"),
        ("..G\n", "no start"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_by_its_row_and_column(tmp_path, text, message):
    (tmp_path / "level.txt").write_text(text)
    with pytest.raises(UsageError, match=f"level.txt: .*{message}"):
        MazeRules(level=str(tmp_path / "level.txt"))


def test_a_painted_level_with_no_start_or_no_route_gets_only_a_remark():
    level = Level.parse("S.G")
    assert level.remark() == ""
    assert "no route" in level.painted([Cell(0, 1)], "L").remark()
    without_start = level.painted([Cell(0, 0)], ".")
    assert "no start" in without_start.remark()
    game = Maze(8, MazeRules(level=without_start.text))
    game.reset(0)
    assert game.unscored().all()


def test_every_shipped_level_has_a_route():
    assert [Level.parse(each.text).remark() for each in LEVELS.values()] == [""] * len(LEVELS)


def test_the_listed_goal_is_that_of_the_default_level():
    listed = (Maze.info.random_return, Maze.info.goal)
    assert Maze.random_and_goal(MazeRules()) == pytest.approx(listed, abs=0.005)


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        (Catch, CatchRules(move_reward=-0.1, first_column=0, last_column=3)),
        (Maze, MazeRules(level="SP./.L?/..?", step_reward=-0.02, scatter=0, max_steps=9)),
    ],
)
def test_the_random_line_is_what_random_play_scores_under_those_rules(kind, rules):
    game, rng = kind(3000, rules), np.random.default_rng(0)
    game.reset(0)
    totals, playing = np.zeros(3000), np.ones(3000, bool)
    while playing.any():
        step = game.step(rng.integers(len(kind.info.actions), size=3000))
        totals += playing * step.rewards
        playing &= ~(step.terminated | step.truncated)
    error = totals.std() / 3000**0.5
    assert kind.random_and_goal(rules)[0] == pytest.approx(totals.mean(), abs=4 * error)


def test_a_mirror_swaps_catchs_moves_and_keeps_its_goal():
    game = Catch(2, CatchRules(mirror=True, first_column=3, last_column=3))
    game.reset(0)
    game.step(np.array([0, 2]))
    assert game.paddle.tolist() == [9, 7] and game.column.tolist() == [3, 3]
    assert Catch.random_and_goal(CatchRules(mirror=True)) == pytest.approx((-5, 7.2), abs=0.01)
