"""Settings as TOML."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from pgarcade.errors import UsageError
from pgarcade.snapshot import Snapshot
from pgarcade.spec import clean
from pgarcade.store.files import replacing

MAX_BYTES = 2**20


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise UsageError(f"{path} is past the limit of 1 MB.")
        # The added line break makes an error at the very end name its line too.
        return tomllib.loads(text + "\n")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        problem = str(error).replace("end of document", f"line {len(text.splitlines())}")
        hint = " Text needs straight quotes, and true and false are in lower case."
        raise UsageError(
            f"{path} is not valid TOML: {problem}.{hint if 'Invalid value' in problem else ''}"
        ) from error


def read_config(path: Path) -> dict[str, Any]:
    options = read_toml(path)
    try:
        return clean(options)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def write_config(path: Path, run: Snapshot) -> None:
    """Every setting, so that a change of defaults cannot change a rerun."""
    settings = {**run.spec.to_dict(), "steps": run.progress.steps}
    with replacing(path) as scratch:
        scratch.write_text(tomli_w.dumps(settings), encoding="utf-8")


def parse_value(text: str) -> Any:
    """The value in `key=value`: a TOML value where it is one, and otherwise text."""
    try:
        return tomllib.loads(f"v = {text.lower() if text in ('True', 'False') else text}")["v"]
    except tomllib.TOMLDecodeError:
        return text
