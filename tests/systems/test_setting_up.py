"""run.py, with pip stood in for. .ci/run sets up with the real one."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def script(tmp_path):
    """Its namespace, in a fresh clone. `ran` lists the commands, and `refuse` fails some."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    names = runpy.run_path(tmp_path / "run.py")["main"].__globals__
    names["ran"], names["refuse"] = [], ["--no-index"]

    def succeeds(*command, quietly=False):
        names["ran"].append(line := " ".join(map(str, command[1:])))
        names["BIN"].mkdir(parents=True, exist_ok=True)
        for program in ("python", "pip"):
            (names["BIN"] / f"{program}{names['EXE']}").touch()
        return not any(word in line for word in names["refuse"])

    names["succeeds"] = succeeds
    return names


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (((3, 10), "linux-x86_64", ""), "Python 3.11 to 3.14"),
        (((3, 15), "win-amd64", ""), "This is Python 3.15"),
        (((3, 12), "macosx-x86_64", "14.5"), "Intel Macs"),
        (((3, 12), "macosx-arm64", "13.6"), "macOS 14 or later"),
        (((3, 12), "win32", ""), "64-bit"),
    ],
)
def test_a_machine_that_torch_is_not_built_for_is_told_why(script, machine, words):
    assert words in script["obstacle"](*machine)
    for build, macos in (("linux-x86_64", ""), ("win-amd64", ""), ("macosx-arm64", "26.1")):
        assert script["obstacle"]((3, 11), build, macos) == ""


@pytest.mark.parametrize(
    ("system", "gpu", "index"),
    [
        ("linux", False, "/cpu"),
        ("linux", True, None),
        ("win32", False, None),
        ("win32", True, "/cu130"),
        ("darwin", False, None),
    ],
)
def test_torch_is_the_small_build_unless_a_gpu_is_asked_for(
    script, monkeypatch, system, gpu, index
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        script["set_up"](set(), gpu)
    indexes = [line.split()[-3] for line in script["ran"] if "--index-url" in line]
    assert [each[each.rindex("/") :] for each in indexes] == [index] * bool(index)
    assert script["ran"][-1].endswith("--editable .")


def test_it_sets_up_once_and_keeps_the_extras_asked_for_before(script):
    script["set_up"]({"atari"}, False)
    script["ran"].clear()
    script["set_up"](set(), False)
    assert script["ran"] == []
    script["set_up"]({"video"}, False)
    assert script["ran"][-1].endswith(".[atari,video]")


def test_a_failed_install_is_tried_again(script):
    script["refuse"].append("--editable")
    with pytest.raises(SystemExit, match="Could not install"):
        script["set_up"](set(), False)
    script["refuse"].pop()
    script["ran"].clear()
    script["set_up"](set(), False)
    assert "--editable" in script["ran"][-1]


def test_a_deep_clone_on_windows_keeps_its_packages_where_the_path_is_short(script):
    deep = Path("/" + "OneDrive - A University/" * 3 + "pgarcade")
    assert script["venv_for"](deep, "linux") == deep / ".venv"
    assert script["venv_for"](Path("/code/pgarcade"), "win32") == Path("/code/pgarcade/.venv")
    short, other = (script["venv_for"](each, "win32") for each in (deep, deep / "again"))
    assert short != other and len(str(short.relative_to(Path.home()))) < 20


@pytest.mark.skipif(sys.platform == "win32", reason="There a venv holds copies, not links")
def test_a_venv_whose_python_is_gone_is_made_again(script):
    script["BIN"].mkdir(parents=True)
    for name in ("python", "python3"):
        (script["BIN"] / name).symlink_to("/no/such/python")

    def succeeds(*command, quietly=False):
        return "venv" not in command or not subprocess.call([*command, "--without-pip"])

    script["succeeds"] = succeeds
    script["set_up"](set(), gpu=False)
    assert (script["BIN"] / "python").exists()
