"""No run is deleted unless a person asks."""

import os
from types import SimpleNamespace

import pytest

from pgarcade import paths
from pgarcade.data.messages import Finished
from pgarcade.data.settings.job import Job
from pgarcade.errors import UsageError
from pgarcade.runs.races import kept
from pgarcade.runs.store import library, saver
from pgarcade.runs.training import Training


def old_files(folder, names):
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    return set(folder.iterdir())


def test_a_periodic_autosave_leaves_every_earlier_run(home, monkeypatch):
    monkeypatch.setattr(saver, "PERIOD_SECONDS", -1)
    names = (f"catch-ppo-20200101-000000-{index:06x}.safetensors" for index in range(100))
    earlier = old_files(home / "autosaves", names)
    training = Training(Job({"env": "catch", "envs": 2}, autosave=True))
    training.step()
    assert set((home / "autosaves").iterdir()) == {*earlier, training.saver.latest[0]}
    training.close()


def test_a_race_leaves_the_runs_of_every_earlier_race(home, monkeypatch):
    earlier = old_files(home / "races", (f"{index:032x}.json" for index in range(2001)))
    monkeypatch.setattr(kept, "_path", lambda entrant: home / "races" / "new.json")
    kept.keep(None, Finished({}, SimpleNamespace()), kept.fingerprint())
    assert set((home / "races").iterdir()) == {*earlier, home / "races" / "new.json"}


def test_a_shipped_run_is_refused_under_any_name(tmp_path, monkeypatch):
    (run,) = old_files(tmp_path / "shipped", ["catch.safetensors"])
    monkeypatch.setattr(paths, "SHIPPED", run.parent)
    with pytest.raises(UsageError, match="cannot be deleted"):
        library.delete(run.parent / ".." / "shipped" / run.name)
    assert run.exists()
