import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pgarcade
from pgarcade import paths
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import MAX_CHANGES
from pgarcade.envs.games import GAMES
from pgarcade.errors import RunError, UsageError
from pgarcade.runs.store import checkpoint, library, saver
from pgarcade.runs.training import Training
from tests.helpers import ROOT, same_weights
from tests.runs.store.forging import GOOD, VERSION_1, contents, forge


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


BAD_FILES = {
    "truncated": lambda path: path.write_bytes(GOOD[: len(GOOD) // 2]),
    "empty": lambda path: path.write_bytes(b""),
    "checksum": lambda path: path.write_bytes(GOOD[:-9] + bytes([GOOD[-9] ^ 1]) + GOOD[-8:]),
    "Git LFS": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
    "pickle": lambda path: torch.save(Trap(), path),
    "another project": lambda path: safetensors.numpy.save_file({"w": np.zeros(1)}, path),
    "newer format": lambda path: forge(path, format_version="99"),
    "rule version 9": lambda path: forge(path, lambda about: about["env"].update(rules=9)),
    "hidden must be": lambda path: forge(path, lambda about: about["spec"].update(hidden=10**12)),
    "length <= 64": lambda path: forge(
        path, lambda about: about["milestones"].extend(about["milestones"] * 99)
    ),
    "got `null` - at `$.gamma`": lambda path: forge(
        path, lambda about: about["spec"].update(gamma=None)
    ),
    "setting 'newer'": lambda path: forge(path, lambda about: about["spec"].update(newer=1)),
    "do not fit": lambda path: forge(path, lambda about: about["spec"].update(hidden=99)),
    "malformed": lambda path: forge(path, lambda about: about.pop("progress")),
    "past the limit": lambda path: path.write_bytes(b"\xff" * 8 + b"{}"),
    "No such file": lambda path: None,
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_each_bad_file_gets_its_own_message(cli, tmp_path, message):
    BAD_FILES[message](tmp_path / "bad.safetensors")
    status, out, err = cli("eval", "bad.safetensors")
    assert (status, out) == (2, "")
    assert message in err
    assert len(err.splitlines()) == 1
    assert not (tmp_path / "sprung").exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, 6000) | st.integers(0, len(GOOD) - 1), st.integers(1, 255))
def test_any_changed_byte_is_noticed(tmp_path, place, flip):
    changed = bytearray(GOOD)
    changed[place] ^= flip
    (tmp_path / "bad.safetensors").write_bytes(changed)
    with pytest.raises(UsageError):
        checkpoint.read(tmp_path / "bad.safetensors")


def test_the_longest_description_of_a_run_opens_whole(tmp_path):
    run = checkpoint.read(VERSION_1)
    recent = (np.random.default_rng(0).normal(size=20_000) * 1e-100).tolist()
    change = {"step": 10**12, **RECIPES["ppo"].parts, "recipe": "ppo"}
    spec = replace(run.spec, changes=[{"update": 10**12, **change}] * MAX_CHANGES)
    longest = replace(run, spec=spec, progress=replace(run.progress, recent=recent))
    checkpoint.write(tmp_path / "run.safetensors", longest)
    opened = checkpoint.read(tmp_path / "run.safetensors")
    assert (opened.spec, opened.progress) == (spec, longest.progress)


def test_version_1_opens_whole_and_resumes(tmp_path):
    run = pgarcade.load(VERSION_1)
    assert (run.steps, run.milestones, run.settings["seed"]) == (
        2400,
        [0, 480, 960, 1440, 1920, 2400],
        1,
    )
    assert run.settings["changes"] == ({"update": 2, "step": 960, "gamma": 0.5},)
    assert len(run.step_table()["step"]) == 120
    assert (
        pgarcade.train(resume=VERSION_1, out=tmp_path / "on.safetensors", steps=2880).steps == 2880
    )


@pytest.mark.parametrize("name", GAMES)
def test_a_shipped_run_meets_its_goal(name):
    run = pgarcade.load(name)
    assert run.evaluate(100, seed=11).mean_return >= GAMES[name].info.goal
    assert run.evaluate(100, milestone=0).mean_return < GAMES[name].info.random_return + 2


@pytest.mark.slow
def test_the_shipped_atari_run_wins():
    assert pgarcade.load("atari-pong").evaluate(3).mean_return >= 18


def test_the_shipped_runs_are_small():
    sizes = {path.stem: path.stat().st_size for path in paths.SHIPPED.glob("*.safetensors")}
    assert sizes.pop("atari-pong") <= 10e6
    assert sum(sizes.values()) <= 15e6


@pytest.mark.parametrize(
    "names_code",
    [{"env": "trap:X-v0"}, {"env": "CartPole-v1", "env_args": {"id": "trap:X-v0"}}],
)
def test_a_checkpoint_never_imports_what_it_names(cli, tmp_path, names_code):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    forge(tmp_path / "run.safetensors", lambda about: about["spec"].update(names_code))
    status, _, err = cli("eval", "run.safetensors")
    assert status == 2
    assert f"--env {names_code['env']}" in err
    assert not (tmp_path / "sprung").exists()


def test_a_checkpoint_never_runs_the_estimator_that_it_names(cli, tmp_path):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')\nf = lambda episode: episode.rewards")
    forge(tmp_path / "run.safetensors", lambda about: about["spec"].update(advantage="trap.py:f"))
    assert cli("export", "run.safetensors", "steps.csv")[0] == 0
    assert "--advantage trap.py:f" in cli("train", "--resume", "run.safetensors")[2]
    assert not (tmp_path / "sprung").exists()
    repeated = ("--advantage", "trap.py:f", "--steps", 2500)
    assert cli("train", "--resume", "run.safetensors", *repeated)[0] == 0
    assert (tmp_path / "sprung").exists()


def test_a_full_disk_leaves_the_previous_file_whole(tmp_path, monkeypatch):
    out = tmp_path / "run.safetensors"
    first = pgarcade.train("catch", steps=1, out=out)

    def fill_up(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(RunError, match="No space left"):
        pgarcade.train(resume=out, steps=4000)
    assert same_weights(pgarcade.load(out).weights, first.weights)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [out]


def test_named_files_are_not_overwritten_unasked(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("precious")
    for command in (
        ("train", "catch", "--out"),
        ("train", "catch", "--trace"),
        ("export", "catch"),
    ):
        status, _, err = cli(*command, "mine.csv")
        assert (status, "already exists" in err) == (2, True)
    assert "Cannot write" in cli("train", "catch", "--out", "mine.csv/run.safetensors")[2]
    assert (tmp_path / "mine.csv").read_text() == "precious"
    assert cli("export", "catch", "mine.csv", "--force")[0] == 0


def test_resuming_a_shipped_run_leaves_it_alone():
    before = library.locate("catch").read_bytes()
    steps = pgarcade.load("catch").steps
    assert pgarcade.train(resume="catch", steps=steps + 1).steps > steps
    assert library.locate("catch").read_bytes() == before


def test_two_runs_do_not_collide(tmp_path, home):
    out = tmp_path / "run.safetensors"
    holder = Training(Job({"env": "catch"}, out=out))
    with pytest.raises(UsageError, match="Another pgarcade"):
        Training(Job({"env": "catch"}, out=out))
    holder.close()
    for training in [Training(Job({"env": "catch"}, autosave=True)) for _ in range(2)]:
        training.step()
        training.close()
    assert len(list((home / "autosaves").iterdir())) == 2


def test_autosaves_are_periodic_and_none_is_deleted(home, monkeypatch):
    monkeypatch.setattr(saver, "PERIOD_SECONDS", -1)
    (home / "autosaves").mkdir(parents=True)
    (home / "autosaves" / "mine.safetensors").write_bytes(GOOD)
    for _ in range(4):
        training = Training(Job({"env": "catch", "envs": 2}, autosave=True))
        training.step()
        training.save()
    assert len(list((home / "autosaves").iterdir())) == 5
    assert (home / "autosaves" / "mine.safetensors").exists()
    assert len(list((home / "saved").iterdir())) == 4


def test_format_3_opens_with_its_three_curves():
    run = pgarcade.load((ROOT / "tests") / "fixtures" / "version-3.safetensors")
    assert [len(each) for each in (run.batch_curve, run.eval_curve)] == [4, 2]
    assert run.settings["lr_fade"] == 5000 and run.evaluate(2).episodes == 2


def test_format_4_opens_whole_and_resumes(tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "version-4.safetensors", tmp_path)
    run = pgarcade.load(path)
    assert (run.steps, run.settings["seed"], len(run.eval_curve)) == (960, 4, 2)
    assert checkpoint.read(Path(path)).is_exact
    assert pgarcade.train(resume=path, updates=5).steps == 1200


@pytest.mark.parametrize(("version", "playfield"), [(5, False), (6, True)])
def test_a_run_of_atari_pong_goes_on_seeing_what_it_learned_from(tmp_path, version, playfield):
    path = shutil.copy(ROOT / "tests" / "fixtures" / f"version-{version}.safetensors", tmp_path)
    sees = checkpoint.read(Path(path)).info.sees
    run = pgarcade.train(resume=path, updates=2)
    assert (run.settings["playfield"], run.steps) == (playfield, 16)
    assert checkpoint.read(Path(path)).info.sees == sees


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_an_older_format_resumes_and_is_saved_in_the_newest(tmp_path, version):
    old = ROOT / "tests" / "fixtures" / f"version-{version}.safetensors"
    before, out = checkpoint.read(old), tmp_path / "run.safetensors"
    pgarcade.train(resume=old, out=out, updates=before.progress.updates + 1)
    after = checkpoint.read(out)
    assert (after.spec, after.progress.updates) == (before.spec, before.progress.updates + 1)
    assert contents(out)[0]["format_version"] == "6"
