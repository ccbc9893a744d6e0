"""When in doubt, a race runs again."""

import importlib.metadata
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import pgarcade
from pgarcade.data.messages import Finished
from pgarcade.data.records.curves import Curves
from pgarcade.envs.games import GAMES
from pgarcade.runs.races import kept
from pgarcade.runs.races.plan import Race

(ENTRANT,) = Race({}, ("ppo",), seeds=1).entrants(GAMES["catch"].info)
RUN = Finished({"steps": 1}, Curves())


@pytest.mark.parametrize(
    ("settings", "is_kept"),
    [
        ({}, True),
        ({"env": "CartPole-v1"}, True),
        ({"env": "my_game:Chase-v0"}, False),
        ({"advantage": "mine.py:f"}, False),
        ({"changes": [{"update": 3, "advantage": "mine.py:f"}]}, False),
    ],
)
def test_only_a_run_whose_code_is_all_known_is_kept(settings, is_kept):
    entrant = replace(ENTRANT, spec=replace(ENTRANT.spec, **settings))
    kept.keep(entrant, RUN, kept.fingerprint())
    assert bool(kept.recall(entrant)) == is_kept


def test_a_run_made_by_other_code_on_a_cluster_is_not_kept():
    kept.keep(ENTRANT, RUN, "another machine's")
    assert not kept.recall(ENTRANT)


def test_nothing_is_kept_once_the_source_is_not_what_was_loaded(monkeypatch):
    code = kept.fingerprint()
    monkeypatch.setattr(kept, "OWN_SOURCE", "before an edit")
    kept.keep(ENTRANT, RUN, code)
    assert not kept.recall(ENTRANT)


def test_a_dependencys_version_counts(tmp_path, monkeypatch):
    installed = [importlib.metadata.Distribution.at(tmp_path)]
    monkeypatch.setattr(importlib.metadata, "distributions", lambda: installed)
    monkeypatch.setattr(kept, "fingerprint", kept.fingerprint.__wrapped__)
    (tmp_path / "METADATA").write_text("Name: torch\nVersion: 1")
    kept.keep(ENTRANT, RUN, kept.fingerprint())
    assert kept.recall(ENTRANT)
    (tmp_path / "METADATA").write_text("Name: torch\nVersion: 2")
    assert not kept.recall(ENTRANT)


@pytest.mark.slow
def test_an_edit_to_pgarcade_counts(tmp_path):
    copy = shutil.copytree(Path(pgarcade.__file__).parent, tmp_path / "pgarcade")
    command = [
        sys.executable,
        "-c",
        "from pgarcade.runs.races import kept; print(kept.fingerprint())",
    ]
    before, again = (subprocess.check_output(command, cwd=tmp_path) for _ in range(2))
    with (copy / "credit" / "returns.py").open("a") as file:
        file.write("EDITED = True\n")
    assert before == again != subprocess.check_output(command, cwd=tmp_path)
