"""Where pgarcade's own files and the user's files live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel holds the two folders inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _ROOT / "assets"
SHIPPED = _ROOT / "checkpoints"


def home() -> Path:
    """The user's data folder."""
    chosen = os.environ.get("PGARCADE_HOME")
    if chosen:
        return typed(chosen)
    return platformdirs.user_data_path("pgarcade")


def typed(name: str, folder: Path = Path()) -> Path:
    """A path as a person wrote it. An unknown ~user stays a name, where pathlib would raise."""
    return folder / os.path.expanduser(name)  # noqa: PTH111


def is_file(path: Path) -> bool:
    """Gives False for a name that is too long, where Path.is_file would raise."""
    return os.path.isfile(path)  # noqa: PTH113
