"""Quitting saves a run whose own code lets no other thread of the worker run."""

import math
import sys

import pytest

from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job
from tests.helpers import PATIENCE, wait

STUCK_AT_THE_SECOND_UPDATE = """
import itertools, pathlib, re
calls = itertools.count()
def f(episode):
    if next(calls) == 2:
        pathlib.Path(__file__).with_name("stuck").touch()
        re.match("(a+)+$", "a" * 60 + "b")
    return episode.rewards
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a signal from one process to another")
def test_quitting_interrupts_a_runaway_regular_expression(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(m, "SAVING_SECONDS", PATIENCE)
    (tmp_path / "mine.py").write_text(STUCK_AT_THE_SECOND_UPDATE)
    options = {
        "env": "catch",
        "envs": 2,
        "advantage": f"{tmp_path}/mine.py:f",
        "step_timeout": 3600,
    }
    out = tmp_path / "run.safetensors"
    hub.open(m.Train(Job(options, out=out), watched=False), lambda _: None).send(m.Allow(math.inf))
    wait((tmp_path / "stuck").exists)
    hub.close()
    assert out.exists()
    assert [each.failed for each in hub.farewells] == [False]
