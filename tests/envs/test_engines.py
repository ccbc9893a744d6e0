import importlib.util

import pytest

import pgarcade
from pgarcade.app.modes.train import TrainMode
from pgarcade.data.settings.job import Job
from pgarcade.envs.outside import opengl
from tests.helpers import play_until

ENV = "InvertedPendulum-v5"


@pytest.fixture
def no_opengl(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "glfw")  # which needs a display, and the tests have none
    if opengl.works():
        pytest.skip("MuJoCo draws here even so")


def test_with_no_opengl_every_export_works_and_says_why_it_has_no_picture(no_opengl, tmp_path):
    run = pgarcade.train(ENV, steps=1)
    assert run.export(tmp_path / "run.gif") == opengl.NO_OPENGL
    run.export(tmp_path / "run.html")
    assert opengl.NO_OPENGL in (tmp_path / "run.html").read_text("utf-8")
    assert pgarcade.record(lambda _: (0, 1), ENV).export(tmp_path / "a.gif") == opengl.NO_OPENGL
    with pytest.raises(pgarcade.PgarcadeError, match="could not start OpenGL"):
        pgarcade.train(ENV, observe="pixels")


def test_with_no_opengl_it_can_be_watched_and_inspected(no_opengl, hub):
    mode = TrainMode(hub, Job({"env": ENV}, open_ended=True))
    play_until(hub, mode, lambda: mode.run.playhead.episode)
    assert opengl.NO_OPENGL in [each.text for each in mode.notices]
    mode.set_paused(True)
    assert mode.view().panels[0].choice.bells[0].name == "push"


@pytest.mark.parametrize(("env", "extra"), [(ENV, "mujoco"), ("LunarLander-v3", "box2d")])
def test_a_missing_engine_names_its_extra(cli, monkeypatch, env, extra):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n: None if n.lower() == extra else find(n)
    )
    status, _, said = cli("train", env)
    assert (status, f"--extra {extra}" in said) == (2, True)
