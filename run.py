"""Set up .venv if need be, then run pgarcade or its tests. It needs only Python.

python run.py                 opens the app
python run.py watch pong      runs any pgarcade command
python run.py test            runs every check and test
python run.py test --quick    runs the checks, and every test that is not marked slow
python run.py check           runs only the checks
"""

# Keep this file readable by old Pythons, so that it can tell them what is wrong.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LONGEST_ROOT_ON_WINDOWS = 60  # torch holds a path of 167 characters, and Windows allows 260


def venv_for(root: Path, system: str) -> Path:
    if system != "win32" or len(str(root)) <= LONGEST_ROOT_ON_WINDOWS:
        return root / ".venv"
    return Path.home() / ".pgarcade" / hashlib.sha256(bytes(root)).hexdigest()[:8]


VENV = venv_for(ROOT, sys.platform)
BIN, EXE = (VENV / "Scripts", ".exe") if sys.platform == "win32" else (VENV / "bin", "")
RECORD = VENV / "installed.json"
NOTHING = {"extras": [], "gpu": False}
OLDEST, NEWEST = (3, 11), (3, 14)  # the Pythons that the pinned torch is built for
# By system and whether a GPU is wanted, where PyPI's own build of torch is the wrong one.
TORCH_INDEXES = {
    ("linux", False): "https://download.pytorch.org/whl/cpu",
    ("win32", True): "https://download.pytorch.org/whl/cu130",
}
CHECKS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])
# With worksteal, each process takes its tests in order, so that neighbours share their set-up, and
# one that runs out takes over the end of the other's list. -rfEs says why any test was skipped.
TESTS = ["pytest", "--numprocesses", "2", "--dist", "worksteal", "--quiet", "-rfEs"]


def obstacle(python: tuple[int, ...], build: str, macos: str) -> str:
    """Why torch cannot be installed here, if so. `build` is as in win-amd64 or macosx-arm64."""
    if not OLDEST <= python <= NEWEST:
        found, oldest, newest = (".".join(map(str, each)) for each in (python, OLDEST, NEWEST))
        return f"This is Python {found}. Run this with Python {oldest} to {newest} (python.org)."
    if build == "macosx-x86_64":
        return "torch has no build for Intel Macs. On Apple silicon, use an arm64 Python."
    if macos and int(macos.split(".")[0]) < 14:
        return f"This is macOS {macos}, and the pinned torch needs macOS 14 or later."
    if build in ("win32", "win-arm64"):
        return "On Windows, torch needs the 64-bit x86 Python (python.org), on Arm machines too."
    return ""


def this_build() -> str:
    """A Mac's Python may be built for both processors, so ask which it is running on."""
    return f"macosx-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quietly: bool = False) -> bool:
    """Progress goes to stderr, which leaves stdout to a command's own result."""
    output = subprocess.DEVNULL if quietly else sys.stderr
    return not subprocess.call(command, cwd=ROOT, stdout=output, stderr=output)


def install(*what: str, quietly: bool = False) -> bool:
    options = ["--disable-pip-version-check", "--prefer-binary", "--constraint", "constraints.txt"]
    return succeeds(BIN / "python", "-m", "pip", "install", *options, *what, quietly=quietly)


def install_torch(index: str) -> None:
    """A copy that is installed already, or in a folder named by PIP_FIND_LINKS, comes first."""
    alone = ("--no-deps", "torch")
    if not (install("--no-index", *alone, quietly=True) or install("--index-url", index, *alone)):
        sys.exit(
            f"Could not get torch from {index}. Check the network and try again, or name a folder "
            "that holds its wheel in PIP_FIND_LINKS."
        )


def set_up(extras: set[str], gpu: bool) -> None:
    """Whatever was asked for once stays, until .venv is deleted."""
    usable = all((BIN / f"{name}{EXE}").exists() for name in ("python", "pip"))
    had = json.loads(RECORD.read_text()) if usable and RECORD.exists() else NOTHING
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = {
        "extras": sorted({*extras, *had["extras"]}),
        "gpu": gpu or had["gpu"],
        "source": hashlib.sha256(bytes(ROOT) + lists).hexdigest(),
    }
    if wanted == had:
        return

    say(f"[1/3] Preparing {VENV}. Setting up takes a few minutes, once.")
    # --clear removes the links that an upgrade of Python leaves dangling.
    if not (usable or succeeds(sys.executable, "-m", "venv", "--clear", VENV)):
        sys.exit(f"Could not make {VENV}: see above.")
    say("[2/3] Choosing torch: " + ("the GPU build." if wanted["gpu"] else "the small build."))
    if wanted["gpu"] and not had["gpu"]:
        succeeds(BIN / "python", "-m", "pip", "uninstall", "--yes", "torch", quietly=True)
    RECORD.write_text(json.dumps({**wanted, "source": "unfinished"}))
    if index := TORCH_INDEXES.get((sys.platform, wanted["gpu"])):
        install_torch(index)
    say("[3/3] Installing pgarcade and what it needs.")
    if not install("--editable", f".[{','.join(wanted['extras'])}]" if wanted["extras"] else "."):
        sys.exit("Could not install: see above. The same command goes on from where it stopped.")
    RECORD.write_text(json.dumps(wanted))


def known_extras() -> list[str]:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return list(project["optional-dependencies"])


def become(program: str, *arguments: str) -> None:
    command = [str(BIN / program), *arguments]
    if sys.platform != "win32":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too, and saves first
    sys.exit(subprocess.call(command))


def main() -> None:
    if problem := obstacle(sys.version_info[:2], this_build(), platform.mac_ver()[0]):
        sys.exit(problem)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--gpu", action="store_true", help="install torch for CUDA: about 3 GB")
    parser.add_argument(
        "--extra", action="append", default=[], choices=known_extras(), help="install this too"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER)
    asked, unknown = parser.parse_known_args()
    command = unknown + asked.command
    developing = command[:1] in (["test"], ["check"])
    if command[:1] == ["check"] and command[1:]:
        parser.error("check takes nothing after it")
    set_up({*asked.extra, *["dev"] * developing}, asked.gpu)
    if not developing:
        become("pgarcade", *command)
    os.chdir(ROOT)
    os.environ["PYTHONUTF8"] = "1"  # the tests read files that hold γ
    for program, *arguments in CHECKS:
        say(" ".join([program, *arguments]))
        if status := subprocess.call([BIN / program, *arguments]):
            sys.exit(status)
    if command[0] == "test":
        become(*TESTS, *command[1:])


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
