"""Exports of the maze, and of runs whose rules changed."""

import numpy as np
import pytest
from PIL import Image

import pgarcade
from pgarcade.export.change_marks import change_marks
from pgarcade.runs.store import checkpoint
from tests.export.phone import PHONE
from tests.helpers import read_csv

CHANGES = [{"update": 2, "env_args": {"level": "S#G\n...\n", "step_reward": -0.01}}]


@pytest.fixture(scope="module")
def changed_maze():
    options = {"envs": 16, "rollout": 32, "env_args": {"level": "S.G\n...\n"}}
    return pgarcade.train("maze", updates=4, changes=CHANGES, **options)


def test_a_planned_change_is_marked_at_its_step(changed_maze, tmp_path):
    changed_maze.save(tmp_path / "run.safetensors")
    marks = change_marks(checkpoint.read(tmp_path / "run.safetensors"))
    assert marks == ((2 * 16 * 32, "a new level, step_reward -0.01"),)


def test_the_truth_of_a_table_follows_the_rules(tmp_path):
    run = pgarcade.load("catch", env_args={"catch_reward": 0, "miss_reward": 0})
    run.export(tmp_path / "steps.csv", truth=True)
    rows = read_csv(tmp_path / "steps.csv")
    assert {float(row["reward"]) for row in rows} == {0}
    assert {float(row["true_q"]) for row in rows} == {0}


def test_the_map_view_is_of_the_milestone(changed_maze, tmp_path):
    boards = []
    for milestone in (0, -1):
        path = tmp_path / f"{milestone}.png"
        changed_maze.export(path, view="map", milestone=milestone)
        with Image.open(path) as picture:
            boards.append(np.asarray(picture)[100:250, :300])
    assert not np.array_equal(*boards)


@pytest.mark.slow
def test_a_page_states_the_rules_and_maps_each_milestone(changed_maze, tmp_path, browse):
    changed_maze.export(tmp_path / "run.html", milestone=1)
    page = browse(tmp_path / "run.html", **PHONE)
    assert "step_reward -0.01" in page.inner_text("#rules")
    assert "a new level" in page.inner_text("#changes")
    assert "under earlier rules" in page.inner_text("#about")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    early_map = page.inner_html("#map")
    page.evaluate("change({ milestone: Infinity })")
    assert page.inner_html("#map") != early_map
    assert "earlier" not in page.inner_text("#about")
    assert f"{changed_maze.evaluate(1).reaches_treasure:.0%}" in page.inner_text("#map-words")
