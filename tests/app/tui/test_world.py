"""Changing the world from the terminal, by the mouse and by keys."""

import numpy as np
import pytest
from textual import events
from textual.geometry import Offset, Size

from pgarcade.app.tui.draw import maze
from pgarcade.app.tui.draw.maze_tiles import brief
from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.targets import BoardCell, Pointed
from pgarcade.envs.games.level import Level
from pgarcade.envs.games.maze import Maze, MazeRules
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.envs.live_rules import rules_of
from pgarcade.render.figures import MazeMapFigure
from pgarcade.render.palette import DARK
from pgarcade.render.view import Panel, View
from pgarcade.runs.races.plan import Race
from tests.helpers import screen_text, until
from tests.piloting import mouse

LEFT, RIGHT = 1, 3
SIZES = [(80, 24), (140, 40)]
CELL_SIZES = {(80, 24): Size(5, 2), (140, 40): Size(9, 4)}


def watch_maze(app):
    app.watch_job(Job({"env": "maze", "env_args": {"level": "empty"}}, open_ended=True))


async def until_mapped(app):
    """The toolbar takes a frame to find its height, which moves the board."""
    await until(app, "solved exactly")
    await until(app, "paints by keys")


def place_of(app, words):
    for y, line in enumerate(screen_text(app).splitlines()):
        if words in line:
            return Offset(line.index(words), y)
    raise AssertionError(f"{words!r} is not in:\n{screen_text(app)}")


def place_of_cell(app, row, column):
    """Counted from the S that is drawn in the first cell."""
    board = app.stage.canvas("games").content_region
    line = screen_text(app).splitlines()[board.y]
    width, height = CELL_SIZES[app.size]
    return Offset(line.index("S") + column * width, board.y + row * height)


async def click(app, place, button=LEFT):
    await mouse(app, events.MouseDown, place, button)
    await mouse(app, events.MouseUp, place, button)


def rules_in_force(app):
    """As the worker last reported them."""
    return rules_of(app.stage.mode.run.spec)


def row_of_level(app, row):
    return Level.parse(rules_in_force(app).level).rows[row]


@pytest.mark.parametrize("size", SIZES)
async def test_a_drag_builds_a_wall_that_shows_before_it_is_let_go(arcade, size):
    async with arcade(watch_maze, size) as (app, _):
        await until_mapped(app)
        await mouse(app, events.MouseDown, place_of_cell(app, 3, 1))
        await mouse(app, events.MouseMove, place_of_cell(app, 3, 5))
        x, y = place_of_cell(app, 3, 4)
        assert screen_text(app).splitlines()[y][x] == "▁"
        assert row_of_level(app, 3) == "........"

        await mouse(app, events.MouseUp, Offset(size[0] - 1, 0))  # far from the board
        await until(app, lambda: row_of_level(app, 3) == ".#####..")
        await click(app, place_of(app, "lava"))
        await click(app, place_of_cell(app, 6, 7))
        await until(app, lambda: row_of_level(app, 6) == ".......L")
        await click(app, place_of(app, "undo"))
        await until(app, lambda: row_of_level(app, 6) == "........")
        await click(app, place_of(app, "freeze"))
        await until(app, "learning is frozen")


async def test_a_stroke_ends_when_its_release_never_comes(arcade):
    async with arcade(watch_maze) as (app, pilot):
        await until_mapped(app)
        await mouse(app, events.MouseDown, place_of_cell(app, 2, 2))
        await mouse(app, events.MouseMove, place_of_cell(app, 2, 6), button=0)
        await until(app, lambda: row_of_level(app, 2) == "..#.....")

        await mouse(app, events.MouseDown, place_of_cell(app, 4, 4))
        await pilot.press("question_mark")
        await until(app, lambda: row_of_level(app, 4) == "....#...")


async def test_keys_paint_and_the_right_button_opens_a_cells_term(arcade):
    async with arcade(watch_maze) as (app, pilot):
        await until_mapped(app)
        await pilot.press("space", "P", "left", "enter")
        await until(app, lambda: row_of_level(app, 4) == "...#....")
        await pilot.press("l")
        await click(app, place_of_cell(app, 1, 2), RIGHT)
        await until(app, "Row 2, column 3")
        await until(app, "with scatter")
        assert "#" not in app.stage.moment().world.level.split()[1]
        await pilot.press("escape", "l")
        await until(app, "pay it to cheat")


async def test_the_windows_stroke_shows_in_the_terminal_at_once(arcade):
    async with arcade(watch_maze) as (app, _):
        await until_mapped(app)
        x, y = place_of_cell(app, 5, 5)
        board = app.stage.canvas("games")
        app.window_pointed(Pointed("press", BoardCell(5, 5)))
        left, top = board.content_region.offset
        assert board.render_line(y - top).text[x - left] == "▁"


async def test_every_control_of_the_rules_fits_the_smallest_terminal(arcade):
    async with arcade(watch_maze) as (app, _):
        await until_mapped(app)
        await click(app, place_of(app, "l rules"))
        await until(app, "✓empty")  # on the panel's last row
        world = app.stage.moment().world
        for each in (*world.rules, *world.presets, *world.levels, *world.brushes, *world.actions):
            assert each.words in screen_text(app)

        row = place_of(app, "pad reward").y
        plus = screen_text(app).splitlines()[row].rindex("+")
        await click(app, Offset(plus, row))
        await until(app, lambda: rules_in_force(app).pad_reward == 0.3)
        await click(app, place_of(app, "corner"))
        await until(app, lambda: rules_in_force(app).level == LEVELS["corner"].text)


async def test_catch_has_only_a_link_until_its_rules_are_opened(arcade):
    async with arcade(lambda app: app.replay(Source("catch"))) as (app, pilot):
        await until(app, "l rules")
        assert "undo" not in screen_text(app)
        await pilot.click(offset=place_of(app, "l rules"))
        await until(app, "swap left and right")
        await click(app, place_of(app, "swap left and right"))
        await until(app, lambda: rules_in_force(app).mirror)


async def test_the_fruit_is_dragged_in_a_pause_and_the_policy_answers(arcade):
    async with arcade(lambda app: app.replay(Source("catch"))) as (app, pilot):
        await until(app, "l rules")
        await pilot.press("6", "space")
        await until(app, "solved exactly")
        assert "drawn in the window" not in screen_text(app)
        await until(app, "▚▚▚▚▚▚")
        board = app.stage.canvas("games").content_region
        left = board.x + (board.width - 32) // 2

        def chance_of(action):
            line = screen_text(app).splitlines()[place_of(app, f"│ {action} ").y]
            return float(line.rstrip("│ ").split()[-1])

        await click(app, Offset(left + 16, board.y + 15))
        await mouse(app, events.MouseDown, Offset(left + 8, board.y + 10))
        assert chance_of("left") > 0.5
        await mouse(app, events.MouseMove, Offset(left + 24, board.y + 10))
        assert chance_of("right") > 0.5
        assert place_of(app, "()") == Offset(left + 24, board.y + 10)


async def test_one_key_starts_the_maze_on_the_level_that_the_form_names(arcade):
    async with arcade() as (app, pilot):
        await until(app, "Eight fruit fall")
        await pilot.press("s")
        assert "or a file" not in screen_text(app)
        await pilot.press("m")
        await until(app, "reaches the treasure")
        await pilot.press("escape")
        await until(app, "or a file")

        await pilot.click("#level")
        await pilot.press(*"cheet", "enter")
        await until(app, "cheet")
        assert app.stage is None
        await pilot.press("backspace", "backspace", "a", "t", "enter")
        await until(app, "reaches the treasure")
        await until(app, lambda: rules_in_force(app).level == LEVELS["cheat"].text)


def test_a_cell_shows_its_likeliest_move_and_both_values():
    rules = MazeRules(level="S...G\n")
    probs = np.zeros((8, 8, 4))
    probs[0, :4] = [[0.25] * 4, [0.4, 0.2, 0.2, 0.2], [0.1, 0.1, 0.7, 0.1], [0, 0, 0.1, 0.9]]
    solved = PolicyMap(
        level=rules.level,
        treasure=None,
        gamma=0.9,
        scatter=0.0,
        probs=probs,
        q=np.zeros((8, 8, 4)),
        value=np.full((8, 8), 0.5),
        visits=np.ones((8, 8)),
        training_visits=np.ones((8, 8)),
        critic=np.full((8, 8), -0.25),
        score=0.4,
        reaches_treasure=0.37,
    )
    view = View(panels=(Panel("", "", picture=None),))
    drawing = maze.policy_map(MazeMapFigure(rules, solved), view, 72, 34, DARK)
    lines = ["".join(span.text for span in line) for line in drawing.lines]
    assert lines[1][:36].split() == ["·", "↑", "◀────", "━━━━▶"]
    assert lines[3][:36].split() == [".50/−.25"] * 4
    assert "reaches the treasure 37%" in lines[32]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.824, ".82"), (-0.001, ".00"), (0.999, "1.0"), (-9.96, "−10"), (-999.9, "−1e3")],
)
def test_a_value_is_rounded_to_fit_its_cell(value, text):
    assert brief(value) == text


async def test_a_race_names_the_run_whose_map_is_shown_and_any_board_can_be_painted(arcade):
    race = Race({"env": "maze", "env_args": {"level": "empty"}}, seeds=1)
    async with arcade(lambda app: app.race(race, Maze.info)) as (app, pilot):
        await until(app, "The map of ● ")
        await pilot.press("tab")
        await until(app, "The map of ■ ")
        await pilot.press("1")
        await until(app, lambda: screen_text(app).count("◆ discounted") == 2)  # its board and row
        board = app.stage.canvas("games").content_region
        last_start = screen_text(app).splitlines()[board.y].rindex("S")
        await click(app, Offset(last_start + 6, board.y + 2))
        await until(app, lambda: row_of_level(app, 2) == "...#....")
