"""A person's file imports the files beside it, and the caller's own imports stay as they were."""

import os
import sys
from types import ModuleType

import pytest

import pgarcade
from pgarcade.errors import PgarcadeError
from pgarcade.user_code import UserFunction
from tests.helpers import trainer

AT_THE_TOP = "import helper\ndef f(): return helper.VALUE"
LATER = "def f():\n    import helper\n    return helper.VALUE"
BY_NAME = "import importlib\ndef f(): return importlib.import_module('helper').VALUE"


def folder_of(folder, **files):
    for name, text in files.items():
        path = folder / f"{name.replace('_in_', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return f"{folder / 'mine.py'}:f"


@pytest.mark.parametrize("timeout", [None, 600])
@pytest.mark.parametrize("mine", [AT_THE_TOP, LATER, BY_NAME])
def test_each_file_has_its_own_neighbours_and_the_caller_keeps_its_own(
    tmp_path, monkeypatch, mine, timeout
):
    monkeypatch.setitem(sys.modules, "helper", callers := ModuleType("helper"))
    before = list(sys.path), list(sys.meta_path)
    first, second = (
        UserFunction(folder_of(tmp_path / x, mine=mine, helper=f"VALUE = {x}"), "reward", timeout)
        for x in "12"
    )
    assert [first(), second(), first()] == [1, 2, 1]
    assert sys.modules["helper"] is callers
    assert (sys.path, sys.meta_path) == before


def test_a_neighbour_is_run_once_in_a_run_and_afresh_for_the_next(tmp_path):
    mine = "def f():\n    import helper\n    helper.VALUE += 1\n    return helper.VALUE"
    reference = folder_of(tmp_path, mine=mine, helper="VALUE = 10")
    first = UserFunction(reference, "reward")
    assert [first(), first()] == [11, 12]

    as_it_was = (tmp_path / "helper.py").stat()
    folder_of(tmp_path, helper="VALUE = 20")
    os.utime(tmp_path / "helper.py", ns=(as_it_was.st_atime_ns, as_it_was.st_mtime_ns))
    assert [UserFunction(reference, "reward")(), first()] == [21, 13]
    assert "helper" not in sys.modules


@pytest.mark.parametrize("marks", [{}, {"kit_in___init__": ""}])
def test_a_folder_beside_it_is_a_package(tmp_path, marks):
    mine = "def f():\n    from kit.outer import VALUE\n    return VALUE"
    for x in "12":
        kit = {"kit_in_outer": "from .inner import VALUE", "kit_in_inner": f"VALUE = {x}"}
        reference = folder_of(tmp_path / x, mine=mine, **kit, **marks)
        assert UserFunction(reference, "reward")() == int(x)
    assert not {"kit", "kit.outer", "kit.inner"} & sys.modules.keys()


def test_it_does_not_depend_on_the_working_folder(tmp_path, monkeypatch):
    folder_of(tmp_path / "work", mine=LATER, helper="VALUE = 1")
    monkeypatch.chdir(tmp_path / "work")
    function = UserFunction("mine.py:f", "reward")
    monkeypatch.chdir(tmp_path)
    assert function() == 1


def test_no_neighbour_takes_the_place_of_the_standard_library(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    mine = "import colorsys, random\ndef f(): return colorsys.ONE_THIRD, random.uniform(2, 2)"
    reference = folder_of(tmp_path, mine=mine, colorsys="1 / 0", random="1 / 0")
    assert UserFunction(reference, "reward")() == (1 / 3, 2)


@pytest.mark.parametrize("mine", [AT_THE_TOP, LATER])
@pytest.mark.parametrize(("fault", "error"), [("1 / 0", "ZeroDivision"), ("(", "Syntax")])
def test_a_neighbours_fault_names_its_own_line(tmp_path, mine, fault, error):
    path = list(sys.path)
    with pytest.raises(PgarcadeError, match=f"helper.py, line 2: {error}Error"):
        UserFunction(folder_of(tmp_path, mine=mine, helper=f"\n{fault}"), "reward")()
    assert sys.path == path


def test_an_advantage_may_come_from_a_neighbour(tmp_path):
    helper = "def f(episode): return 0 * episode.rewards + 7"
    reference = folder_of(tmp_path, mine="from helper import f", helper=helper)
    assert set(trainer(advantage=reference).update().batch.of_copy(0).weight) == {7}


def test_a_network_may_import_as_it_is_made_and_as_it_runs(tmp_path):
    layers = (
        "import torch\nclass Squashed(torch.nn.Linear):\n    def forward(self, x):\n"
        "        from helper import squash\n        return squash(super().forward(x))"
    )
    mine = "from layers import Squashed\ndef f(space, outputs): return Squashed(4, outputs)"
    reference = folder_of(tmp_path, mine=mine, layers=layers, helper="squash = lambda x: x.tanh()")
    run = pgarcade.train("CartPole-v1", network=reference, updates=1, envs=2, rollout=16)
    assert run.evaluate(1).episodes == 1
    assert not {"layers", "helper"} & sys.modules.keys()
