"""Checks of the machine, for before a talk."""

import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

from pgarcade import paths
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.envs.games import GAMES
from pgarcade.envs.models import is_here
from pgarcade.envs.outside.registry import ENGINES
from pgarcade.errors import UsageError, mending_pygame, missing_extra
from pgarcade.processes import child_options
from pgarcade.runs.store import library, opening
from pgarcade.runs.store.files import check_writable
from pgarcade.text import label

EXTRAS = {
    "atari": "ale_py", "minigrid": "minigrid", "minatar": "minatar", **ENGINES,
    "video": "imageio_ffmpeg", "tensorboard": "tensorboard", "cluster": "distributed",
    "language": "peft",
}  # fmt: skip
LEAST_FREE_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: str  # ok; note, if pgarcade works around it; or fault
    detail: str
    remedy: str = ""


def examine() -> list[Finding]:
    extras = [_extra(*pair) for pair in EXTRAS.items()]
    checks = (_terminal, _pygame, _display, _torch, _data_folder, _shipped)
    return [*(check() for check in checks), *extras, _model()]


def _ask(code: str) -> tuple[bool, str]:
    """Run it in a child, since a broken library may crash or hang."""
    command, options = [sys.executable, "-P", "-c", code], child_options()
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=90, **options
        )
    except subprocess.TimeoutExpired:
        return False, "no answer in 90 s"
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines()
    return not done.returncode, label(lines[-1] if lines else "it crashed", 200)


def _terminal() -> Finding:
    columns, rows = shutil.get_terminal_size()
    size = f"{columns}×{rows}"
    if not (sys.stdin.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        remedy = "Run the app in a terminal. `train` needs none."
        return Finding("terminal", "note", "none here", remedy)
    if columns < 80 or rows < 24:
        remedy = "Enlarge it to 80×24 or more, or shrink its font."
        return Finding("terminal", "fault", size, remedy)
    if "utf" not in sys.stderr.encoding.lower():
        return Finding("terminal", "fault", f"{size}, {sys.stderr.encoding}", "Set LANG=C.UTF-8.")
    return Finding("terminal", "ok", size)


def _pygame() -> Finding:
    code = "from pgarcade.render.painters.import_pygame import pygame; print(pygame.__version__)"
    works, version = _ask(code)
    if works:
        return Finding("pygame", "ok", f"pygame-ce {version}")
    detail = "pygame-ce is missing, or pygame was installed over it"
    return Finding("pygame", "fault", detail, mending_pygame())


def _display() -> Finding:
    works, driver = _ask("import pygame; pygame.display.init(); print(pygame.display.get_driver())")
    if works and driver not in ("offscreen", "dummy"):
        return Finding("display", "ok", driver)
    remedy = "For a window, run on a desktop, or set DISPLAY (with ssh, add -X)."
    return Finding("display", "note", "none, so games are drawn in the terminal", remedy)


def _torch() -> Finding:
    works, detail = _ask(
        "import pgarcade, torch; from pgarcade.learn.device import available_devices as devices;"
        "pgarcade.train('catch', steps=1); print(torch.__version__, 'trains; devices:', *devices())"
    )
    with_pip = "pip install --force-reinstall torch"
    remedy = f"Delete .venv and run `python run.py`, or with pip: {with_pip}"
    return Finding("torch", "ok", detail) if works else Finding("torch", "fault", detail, remedy)


def _data_folder() -> Finding:
    remedy = "Set PGARCADE_HOME to a folder that you can write, with room to spare."
    try:
        check_writable(paths.home() / "check", overwrite=True)
    except UsageError:
        return Finding("data folder", "fault", f"cannot write {paths.home()}", remedy)
    if shutil.disk_usage(paths.home()).free < LEAST_FREE_BYTES:
        return Finding("data folder", "fault", f"under 100 MB is free in {paths.home()}", remedy)
    return Finding("data folder", "ok", str(paths.home()))


def _shipped() -> Finding:
    try:
        for name in {*GAMES, *library.shipped_names()}:
            opening.open_run(Source(name))
    except UsageError as error:
        return Finding("checkpoints", "fault", str(error), "Install pgarcade again.")
    return Finding("checkpoints", "ok", ", ".join(library.shipped_names()))


def _model() -> Finding:
    if is_here():
        return Finding("model", "ok", f"{DEFAULT_MODEL} is here, and needs no network")
    remedy = "Run `pgarcade download` while there is a network. Until then, sums and no-e replay."
    return Finding("model", "note", f"{DEFAULT_MODEL} is not here", remedy)


def _extra(extra: str, module: str) -> Finding:
    if importlib.util.find_spec(module):
        return Finding(extra, "ok", "installed")
    return Finding(extra, "note", "not installed", str(missing_extra("It", extra)))
