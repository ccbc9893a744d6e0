"""Checks of the machine, for before a talk."""

import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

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

# Each extra, and a module that it installs.
EXTRAS = {
    "atari": "ale_py",
    "minigrid": "minigrid",
    "minatar": "minatar",
    **ENGINES,
    "video": "imageio_ffmpeg",
    "tensorboard": "tensorboard",
    "cluster": "distributed",
    "language": "peft",
}
LEAST_FREE_BYTES = 100 * 2**20
LEAST_COLUMNS = 80
LEAST_ROWS = 24
PATIENCE_SECONDS = 90


@dataclass(frozen=True)
class Diagnosis:
    name: str
    verdict: Literal["ok", "note", "fault"]  # a note is something that pgarcade works around
    detail: str
    remedy: str = ""


def examine() -> list[Diagnosis]:
    essentials = [_terminal(), _pygame(), _display(), _torch(), _data_folder(), _shipped()]
    extras = [_extra(extra, module) for extra, module in EXTRAS.items()]
    return [*essentials, *extras, _model()]


def _try_in_a_child(code: str) -> tuple[bool, str]:
    """Whether the code works, and the last line that it printed. A broken library may crash."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", code],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
            **child_options(),
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {PATIENCE_SECONDS} s"
    works = done.returncode == 0
    printed = done.stdout if works else done.stderr
    lines = printed.strip().splitlines()
    if not lines:
        return works, "it crashed"
    return works, label(lines[-1], 200)


def _terminal() -> Diagnosis:
    columns, rows = shutil.get_terminal_size()
    size = f"{columns}×{rows}"
    if not (sys.stdin.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        remedy = "Run the app in a terminal. `train` needs none."
        return Diagnosis("terminal", "note", "none here", remedy)
    if columns < LEAST_COLUMNS or rows < LEAST_ROWS:
        remedy = f"Enlarge it to {LEAST_COLUMNS}×{LEAST_ROWS} or more, or shrink its font."
        return Diagnosis("terminal", "fault", size, remedy)
    if "utf" not in sys.stderr.encoding.lower():
        return Diagnosis("terminal", "fault", f"{size}, {sys.stderr.encoding}", "Set LANG=C.UTF-8.")
    return Diagnosis("terminal", "ok", size)


def _pygame() -> Diagnosis:
    code = "from pgarcade.render.painters.import_pygame import pygame; print(pygame.__version__)"
    works, version = _try_in_a_child(code)
    if works:
        return Diagnosis("pygame", "ok", f"pygame-ce {version}")
    detail = "pygame-ce is missing, or pygame was installed over it"
    return Diagnosis("pygame", "fault", detail, mending_pygame())


def _display() -> Diagnosis:
    code = "import pygame; pygame.display.init(); print(pygame.display.get_driver())"
    works, driver = _try_in_a_child(code)
    if works and driver not in ("offscreen", "dummy"):
        return Diagnosis("display", "ok", driver)
    remedy = "For a window, run on a desktop, or set DISPLAY (with ssh, add -X)."
    return Diagnosis("display", "note", "none, so games are drawn in the terminal", remedy)


def _torch() -> Diagnosis:
    works, detail = _try_in_a_child(
        "import pgarcade, torch; from pgarcade.learn.device import available_devices as devices;"
        "pgarcade.train('catch', steps=1); print(torch.__version__, 'trains; devices:', *devices())"
    )
    if works:
        return Diagnosis("torch", "ok", detail)
    with_pip = "pip install --force-reinstall torch"
    remedy = f"Delete .venv and run `python run.py`, or with pip: {with_pip}"
    return Diagnosis("torch", "fault", detail, remedy)


def _data_folder() -> Diagnosis:
    remedy = "Set PGARCADE_HOME to a folder that you can write, with room to spare."
    try:
        check_writable(paths.home() / "check", overwrite=True)
    except UsageError:
        return Diagnosis("data folder", "fault", f"cannot write {paths.home()}", remedy)
    if shutil.disk_usage(paths.home()).free < LEAST_FREE_BYTES:
        return Diagnosis("data folder", "fault", f"under 100 MB is free in {paths.home()}", remedy)
    return Diagnosis("data folder", "ok", str(paths.home()))


def _shipped() -> Diagnosis:
    try:
        for name in {*GAMES, *library.shipped_names()}:
            opening.open_run(Source(name))
    except UsageError as error:
        return Diagnosis("checkpoints", "fault", str(error), "Install pgarcade again.")
    return Diagnosis("checkpoints", "ok", ", ".join(library.shipped_names()))


def _model() -> Diagnosis:
    if is_here():
        return Diagnosis("model", "ok", f"{DEFAULT_MODEL} is here, and needs no network")
    remedy = "Run `pgarcade download` while there is a network. Until then, sums and no-e replay."
    return Diagnosis("model", "note", f"{DEFAULT_MODEL} is not here", remedy)


def _extra(extra: str, module: str) -> Diagnosis:
    if importlib.util.find_spec(module):
        return Diagnosis(extra, "ok", "installed")
    return Diagnosis(extra, "note", "not installed", str(missing_extra("It", extra)))
