"""Whatever stops a run, it is kept, and the error says where."""

import errno
import io
import os
import re
import traceback
from pathlib import Path

import pytest

import pgarcade
from pgarcade.app.worker.training import HostedTraining
from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.spec import Stops
from pgarcade.errors import RunError
from pgarcade.runs.training import Training
from tests.helpers import same_weights
from tests.toy_envs import Toy

SMALL = {"envs": 2, "rollout": 8, "recipe": "ppo"}


def printed(error):
    return "".join(traceback.format_exception_only(error))


def kept_in(error):
    return [Path(each) for each in re.findall(r"kept in (\S+safetensors)", printed(error))]


def raising_at(update, error):
    def on_update(stats):
        if stats.updates == update:
            raise error

    return on_update


@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt(), SystemExit(3)])
def test_a_run_is_kept_when_on_update_raises_and_the_error_is_still_its_own(error):
    arguments = error.args
    with pytest.raises(type(error)) as caught:
        pgarcade.train("catch", **SMALL, updates=4, on_update=raising_at(2, error))
    assert (caught.value, error.args) == (error, arguments)
    (kept,) = kept_in(error)
    unbroken = pgarcade.train("catch", **SMALL, updates=4)
    assert same_weights(pgarcade.train(resume=kept, updates=4).weights, unbroken.weights)


@pytest.mark.parametrize("culprit", ["env", "advantage"])
def test_the_error_of_your_own_code_gives_the_call_that_carries_on(culprit):
    broken = set()

    class Mine(Toy):
        def step(self, action):
            assert "env" not in broken
            return super().step(action)

    def mine(episode):
        assert "advantage" not in broken
        return episode.rewards

    def break_it(stats):
        broken.add(culprit)

    with pytest.raises(RunError, match="The run is kept in") as caught:
        pgarcade.train(Mine, advantage=mine, envs=2, updates=3, on_update=break_it)
    (kept,) = kept_in(caught.value)
    call = f"pgarcade.train(resume={str(kept)!r}, env=Mine, advantage=mine)"
    assert call in printed(caught.value)
    broken.clear()
    assert pgarcade.load(kept, env=Mine).steps > 0
    assert len(pgarcade.train(resume=kept, env=Mine, advantage=mine, updates=3).batch_curve) == 3


def test_a_run_that_ends_well_or_has_a_file_leaves_no_autosave(home, tmp_path):
    pgarcade.train("catch", **SMALL, updates=1)
    out, error = tmp_path / "run.safetensors", ValueError()
    with pytest.raises(ValueError, match="kept in"):
        pgarcade.train("catch", **SMALL, out=out, on_update=raising_at(1, error))
    assert kept_in(error) == [out]
    assert not home.exists()


def test_a_race_keeps_its_finished_runs_and_the_one_that_failed():
    heard = []

    def on_update(stats):
        heard.append(stats)
        assert len(heard) < 5

    with pytest.raises(AssertionError) as caught:
        pgarcade.race("catch", seeds=4, **SMALL, updates=2, on_update=on_update)
    runs = [pgarcade.load(path) for path in kept_in(caught.value)]
    assert {run.settings["seed"]: run.steps for run in runs} == {0: 32, 1: 32, 2: 16}


class Disk:
    """A folder whose files can no longer be written, once it is `full`."""

    def __init__(self, folder):
        self.folder, self.full = folder, False


@pytest.fixture
def disk(tmp_path, monkeypatch):
    disk, real_open = Disk(tmp_path / "disk"), Path.open

    class File(io.FileIO):
        def write(self, data):
            if disk.full:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    def open_file(path, mode="r", *more, **options):
        if disk.folder not in path.parents or "w" not in mode:
            return real_open(path, mode, *more, **options)
        file = io.BufferedWriter(File(path, "w"))
        return file if "b" in mode else io.TextIOWrapper(file, **options)

    monkeypatch.setattr(Path, "open", open_file)
    return disk


def fill_after_one_update(disk, updates, **files):
    job = Job({"env": "catch", **SMALL}, Stops(updates=updates), autosave_on_error=True, **files)

    def fill(stats):
        disk.full = True
        return True

    with pytest.raises(RunError) as caught:
        Training(job).run(go_on=fill)
    return caught.value


@pytest.mark.parametrize("updates", [1, 40], ids=["at the end", "in mid-run"])
@pytest.mark.parametrize("files", ["trace", "out trace", "out trace tensorboard"])
def test_a_full_disk_is_one_error_that_says_where_the_run_is(disk, home, files, updates):
    places = {name: disk.folder / name for name in files.split()}
    error = fill_after_one_update(disk, updates, **places)
    for name in places.keys() - {"tensorboard"}:
        assert str(error).count(f"Could not write {places[name]}:") == 1
    (kept,) = kept_in(error)
    assert kept.parent == home / "autosaves"
    assert pgarcade.load(kept).steps > 0


def test_tensorboard_on_a_full_disk_is_an_error_in_words(disk, capfd):
    error = fill_after_one_update(disk, 3, tensorboard=disk.folder / "board")
    assert str(error).count(f"Could not write {disk.folder / 'board'}: No space") == 1
    assert pgarcade.load(*kept_in(error)).steps == 32
    assert capfd.readouterr().err == ""


def test_with_nowhere_to_write_the_error_says_so(disk, monkeypatch):
    monkeypatch.setenv("PGARCADE_HOME", str(disk.folder / "home"))
    assert "is not saved" in str(fill_after_one_update(disk, 1, out=disk.folder / "out"))


def test_the_worker_reports_a_trace_that_fails_as_it_closes(disk):
    job = Job({"env": "catch", **SMALL}, Stops(updates=1), autosave=True, trace=disk.folder / "t")

    def fill_once_played(event):
        disk.full |= isinstance(event, m.Played)

    hosted = HostedTraining(m.Train(job, watched=False), fill_once_played)
    hosted.advance()
    with pytest.raises(RunError, match=r"Could not write .*t: No space.* The run is kept in"):
        hosted.close()
