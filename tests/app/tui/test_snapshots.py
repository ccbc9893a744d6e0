"""Screens whose numbers are the same on every machine. Accept a change with --snapshot-update."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest

from pgarcade.app.modes.mode import StillMode
from pgarcade.app.tui.app import Arcade
from pgarcade.app.tui.screens.stage import Stage
from pgarcade.data.settings.job import Source
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.level import MOVES
from pgarcade.envs.games.maze import MazeRules, board_of, cell_at
from pgarcade.lab.problems import load
from pgarcade.lab.study import EPISODES, Study
from pgarcade.lab.truth.maze import policy_map
from pgarcade.render.figures import MazeMapFigure
from pgarcade.render.view import Panel, View
from pgarcade.render.world import WorldControls
from tests.helpers import until
from tests.talks import read_scenes, scene, slide


def compare(snap_compare, app, size, drive):
    async def before(pilot):
        await drive(pilot)
        await pilot.pause()

    with contextlib.closing(app.hub):
        return snap_compare(app, terminal_size=size, run_before=before)


@pytest.mark.parametrize(("size", "light"), [((80, 24), False), ((160, 48), True)])
def test_inspector(snap_compare, size, light):
    app = Arcade(lambda app: app.replay(Source("catch", milestone=0)), window=False, light=light)

    async def drive(pilot):
        await pilot.press("space")
        await until(app, "log-prob")
        await pilot.press("home", "r", "r", "left")

    assert compare(snap_compare, app, size, drive)


def test_lab(snap_compare):
    app = Arcade(lambda app: app.lab(Study(load("corridor")), EPISODES), window=False)

    async def drive(_):
        await until(app, lambda: app.stage.mode.complete)
        app.stage.redraw()  # the terminal may be a moment behind its mode

    assert compare(snap_compare, app, (80, 24), drive)


def test_edited_rewards(snap_compare, tmp_path):
    rewards = scene("Reward-to-go", "rewards", commands=["reveal", "reveal"], notes="Ask first.")
    app = Arcade(lambda app: app.talk(read_scenes(tmp_path, rewards)), window=False)

    async def drive(pilot):
        await until(app, lambda: app.stage.director.has_picture)  # the script's reveals come first
        await pilot.press("e", "right", "up", "up")
        app.stage.redraw()

    assert compare(snap_compare, app, (80, 24), drive)


def test_list_of_scenes(snap_compare, tmp_path):
    main = [slide(f"Scene {number}") for number in range(1, 19)]
    scenes = read_scenes(tmp_path, *main, slide("Why [b]not[/b]?", spare=True))
    app = Arcade(lambda app: app.talk(scenes, 6), window=False)
    assert compare(snap_compare, app, (80, 24), lambda pilot: pilot.press("G", "right"))


def test_truth(snap_compare):
    app = Arcade(lambda app: app.replay(Source("catch", milestone=0)), window=False)

    async def drive(pilot):
        await pilot.press("space")
        await until(app, "log-prob")
        await pilot.press("j")
        await until(app, ", but it was")

    assert compare(snap_compare, app, (80, 24), drive)


@pytest.mark.parametrize("light", [False, True])
def test_rules_of_the_maze(snap_compare, light):
    app = Arcade(lambda app: app.play({"env": "maze"}, seed=0), window=False, light=light)

    async def drive(pilot):
        await until(app, "l rules")
        await pilot.press("l", "down")

    assert compare(snap_compare, app, (80, 24), drive)


def map_of_a_scripted_policy(rules):
    """From each cell it takes the shortest way to the treasure five times in six."""
    board = board_of(rules)
    no_start = board.level.painted(board.level.cells_of("S"), ".")
    probs = np.full((len(board.floor), len(MOVES)), 1 / 18)
    for chances, place in zip(probs, board.floor, strict=True):
        here, there, *_ = no_start.painted([cell_at(place)], "S").route()
        chances[[board.level.after(here, move) for move in MOVES.values()].index(there)] = 5 / 6
    policy = SimpleNamespace(
        judge=lambda _: (np.log(probs), np.full(len(probs), 0.5)),
        distribution=GAMES["maze"].info.distribution,
    )
    return policy_map(policy, rules, gamma=0.95, has_critic=True)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_map_of_the_maze(snap_compare, size):
    rules = MazeRules(level="cheat", pad_reward=0.05)
    game = GAMES["maze"](1, rules.for_scoring())
    view = View(
        panels=(Panel("", "", picture=game.reset(0)[0]),),
        figure=MazeMapFigure(rules, map_of_a_scripted_policy(rules)),
        world=WorldControls(
            is_open=False, level=rules.level, cursor=BoardCell(5, 1), opened_cell=BoardCell(2, 4)
        ),
    )

    def first(app):
        app.stage = Stage(StillMode(view))
        app.push_screen(app.stage)

    app = Arcade(first, window=False)
    assert compare(snap_compare, app, size, lambda _: until(app, "with scatter"))
