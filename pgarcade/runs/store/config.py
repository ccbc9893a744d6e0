"""Settings as TOML, and as a checkpoint stores them."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli_w

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings import tagged
from pgarcade.data.settings.resolve import sources
from pgarcade.data.settings.spec import RunSpec, clean
from pgarcade.errors import UsageError
from pgarcade.runs.store.files import replacing

MAX_BYTES = 2**20
TAGGED = "tagged_env_args"
CHOSEN = "Chosen for this run"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise UsageError(f"{path} is past the limit of 1 MB.")
        # The added line break makes an error at the very end name its line too.
        document = tomllib.loads(text + "\n")
        repr(document)  # a number or a nesting too vast to print could not be named in a message
        return document
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        problem = str(error).replace("end of document", f"line {len(text.splitlines())}")
        if "Invalid value" in problem:
            problem += ". Text needs straight quotes, and true and false are in lower case"
        raise UsageError(f"{path} is not valid TOML: {problem}.") from error


def read_config(path: Path) -> dict[str, Any]:
    options = read_toml(path)
    try:
        return clean(from_stored(options))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def write_config(path: Path, run: Snapshot) -> None:
    """Every setting, so that a change of defaults cannot change a rerun.

    They are in sections, each under a comment that says where its values come from.
    """
    settings = to_stored(run.spec, lambda table: tomllib.loads(tomli_w.dumps(table)))
    # In TOML, every plain key must come before the first table.
    tables = {}
    for name in ("changes", "env_args", TAGGED):
        if name in settings:
            tables[name] = settings.pop(name)
    source_of = sources(run.spec, run.info)

    sections: dict[str, dict[str, Any]] = {CHOSEN: {"steps": run.progress.steps}}
    for name, value in settings.items():
        source = source_of[name]
        heading = f"Default: {source}" if source else CHOSEN
        sections.setdefault(heading, {})[name] = value
    sections["Changes in mid-run, and the environment's arguments"] = tables

    texts = []
    for heading, section in sections.items():
        # A level is written row by row. Other text is not, since that would lose any \r in it.
        table = tomli_w.dumps(section, multiline_strings=run.info.paintable)
        texts.append(f"# {heading}\n{table}")
    with replacing(path) as scratch:
        scratch.write_text("\n".join(texts), "utf-8")


def to_stored(spec: RunSpec, round_trip: Callable[[dict[str, Any]], Any]) -> dict[str, Any]:
    """The settings. An argument that the format's round trip would alter is set apart, tagged."""

    def survives(table: dict[str, Any]) -> bool:
        try:
            return repr(round_trip(table)) == repr(table)  # unlike ==, this sees types and NaN
        except (TypeError, ValueError):
            return False

    plain = {}
    apart = {}
    for key, value in spec.env_args.items():
        if survives({key: value}):
            plain[key] = value
        else:
            apart[key] = tagged.pack(value)
    stored = spec.to_dict() | {"env_args": plain}
    if apart:
        stored[TAGGED] = apart
    return stored


def from_stored(stored: dict[str, Any]) -> dict[str, Any]:
    """The settings, with each tagged argument back among the others."""
    if TAGGED not in stored:
        return stored
    settings = dict(stored)
    try:
        apart = {key: tagged.unpack(value) for key, value in settings.pop(TAGGED).items()}
        settings["env_args"] = apart | settings.get("env_args", {})
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{TAGGED} or env_args is not as pgarcade writes it.") from error
    return settings


def parse_value(text: str) -> Any:
    """The value in `key=value`: a TOML value where it is one, and otherwise text."""
    if text in ("True", "False"):  # as Python spells them
        return text == "True"
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text
