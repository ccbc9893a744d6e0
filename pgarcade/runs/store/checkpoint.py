"""The checkpoint format, which docs/checkpoints.md describes. It holds only JSON and arrays."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from pgarcade.data.records.curves import MAX_CURVE_POINTS, Curve, Curves
from pgarcade.data.records.group import Group
from pgarcade.data.records.progress import Milestone, Progress
from pgarcade.data.records.snapshot import Fingerprints, Snapshot, prefixed, under
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import check_limits
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games import builtin
from pgarcade.envs.live_rules import info_under, with_checked_rules
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError, unknown
from pgarcade.runs.store import path_notes, sharing
from pgarcade.runs.store.config import from_stored, to_stored
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.migration import migrated_arrays, migrated_settings
from pgarcade.runs.store.schema import MAX_COUNT, MAX_REAL, SavedEnv, SavedMilestone, SavedRun
from pgarcade.text import label

FORMAT = "pgarcade"
FORMAT_VERSION = 6
SUFFIX = ".safetensors"
MAX_FILE_BYTES = 2**30
MAX_HEADER_BYTES = 2**21
LENGTH_BYTES = 8  # a safetensors file starts with the length of its JSON header
# The array that holds each field of Curves.
CURVE_ARRAYS = {
    "mean": "curve",
    "batch": "batch_curve",
    "evaluation": "eval_curve",
    "kl": "kl_curve",
}
CURVE_WIDTHS = (2, 3, 4)  # older formats kept fewer columns
# A batch in which no episode ended has NaN for its return, and a group for what is unknown.
MAY_HOLD_NAN = ("batch_curve", "group")

LFS_POINTER_START = b"version https://git-lfs"
ZIP_START = b"PK\x03\x04"
PICKLE_START = b"\x80"
TRUNCATED = "the file is truncated. Copy or download it again."


class FileContents(NamedTuple):
    version: int  # of the format
    text: str  # the run's JSON
    arrays: dict[str, np.ndarray]


def write(path: Path, run: Snapshot) -> None:
    arrays = _arrays_of(run)
    text = json.dumps(_description_of(run))
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "run": text,
        "checksum": checksum(text, arrays),
    }
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(arrays, metadata))


def _arrays_of(run: Snapshot) -> dict[str, np.ndarray]:
    arrays = {name: getattr(run.curves, field).rows for field, name in CURVE_ARRAYS.items()}
    arrays |= prefixed("state", run.state)
    for index, milestone in enumerate(run.milestones):
        arrays |= prefixed(f"milestone{index}", milestone.weights)
        if milestone.group:
            arrays |= prefixed(f"group{index}", milestone.group.arrays())
    # safetensors silently writes wrong values for an array that is not contiguous.
    return {name: np.asarray(array, order="C") for name, array in arrays.items()}


def _description_of(run: Snapshot) -> dict[str, Any]:
    """All that is not an array, in the shape that schema.py checks."""
    settings = to_stored(run.spec, round_trip=lambda table: json.loads(json.dumps(table)))
    shared_settings = sharing.without_folders(settings)
    env = asdict(run.info)
    env["kind"] = run.info.family
    env["rules"] = env.pop("version")
    env["name"] = sharing.without_folder(run.info.name)
    return {
        "spec": shared_settings,
        "env": env,
        "progress": asdict(run.progress),
        "milestones": [_figures_of(milestone) for milestone in run.milestones],
        "generators": run.generators,
        "fingerprints": asdict(run.fingerprints),
        "path_note": path_notes.remember(settings, shared_settings),
    }


def _figures_of(milestone: Milestone) -> dict[str, Any]:
    in_arrays = ("weights", "group")
    return {name: value for name, value in vars(milestone).items() if name not in in_arrays}


def checksum(text: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(text.encode(errors="replace"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {list(array.shape)}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def read(path: Path) -> Snapshot:
    try:
        _check_outline(path)
        contents = _verified_contents(path)
        saved = msgspec.convert(json.loads(contents.text), SavedRun)
        settings = path_notes.recall(saved.path_note, saved.spec)
        saved.spec = migrated_settings(settings, contents.version)
        arrays = migrated_arrays(contents.arrays, contents.version)
        return _snapshot(saved, arrays)
    except UsageError as error:
        raise UsageError(f"Cannot open {path}: {error}") from error
    except OSError as error:
        raise UsageError(f"Cannot open {path}: {error.strerror or error}.") from error
    except (KeyError, TypeError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"Cannot open {path}: it is malformed ({label(error, 200)}).") from error


def _check_outline(path: Path) -> None:
    """Say what a file is when it is not a whole safetensors file."""
    size = path.stat().st_size
    if not path.is_file():
        raise UsageError("it is a folder or a device, not a file.")
    with path.open("rb") as file:
        start = file.read(64)
    if not size:
        raise UsageError("the file is empty.")
    if start.startswith(LFS_POINTER_START):
        raise UsageError("it is a Git LFS pointer. Run `git lfs pull` to fetch the real file.")
    is_safetensors = start[LENGTH_BYTES:].startswith(b"{")
    if not is_safetensors and start.startswith((ZIP_START, PICKLE_START)):
        raise UsageError("it is a torch pickle or a zip. pgarcade never opens pickles.")
    if size > LENGTH_BYTES and not is_safetensors:
        raise UsageError("it is not a safetensors file, or its start is damaged.")
    header_bytes = int.from_bytes(start[:LENGTH_BYTES], "little")
    if size > MAX_FILE_BYTES or header_bytes > MAX_HEADER_BYTES:
        raise UsageError("its size is past the limit (1 GB, with a header of 2 MB).")
    if size < LENGTH_BYTES + header_bytes:
        raise UsageError(TRUNCATED)


def _damaged(problem: str) -> UsageError:
    return UsageError(f"the file is damaged: {problem}. Use another copy.")


def _verified_contents(path: Path) -> FileContents:
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            version = _readable_version(metadata)
            names = file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
    except safetensors.SafetensorError as error:
        if "not fully covered" in str(error):
            raise UsageError(TRUNCATED) from error
        raise _damaged("a bad header") from error
    if version < 1 or checksum(metadata["run"], arrays) != metadata["checksum"]:
        raise _damaged("its checksum does not match")
    return FileContents(version, metadata["run"], arrays)


def _readable_version(metadata: dict[str, str]) -> int:
    if metadata.get("format") != FORMAT:
        raise UsageError("it is a safetensors file of another project, not a pgarcade run.")
    version = int(metadata["format_version"])
    if version > FORMAT_VERSION:
        raise UsageError(
            f"it has the newer format {version}, and this pgarcade reads up to {FORMAT_VERSION}. "
            "Upgrade pgarcade."
        )
    return version


def _snapshot(saved: SavedRun, arrays: dict[str, np.ndarray]) -> Snapshot:
    spec = _spec(saved.spec)
    info = _env_info(saved.env, spec.at(saved.progress.updates))
    updates_with_new_settings = {0, *(change["update"] for change in spec.changes)}
    for update in updates_with_new_settings:
        check_limits(spec.at(update), info)
    _check_finite(arrays)

    milestones = [_milestone(index, each, arrays) for index, each in enumerate(saved.milestones)]
    curves = {field: _curve(arrays.get(name)) for field, name in CURVE_ARRAYS.items()}
    return Snapshot(
        spec=spec,
        info=info,
        progress=Progress(**msgspec.structs.asdict(saved.progress)),
        curves=Curves(**curves),
        milestones=milestones,
        state=under("state", arrays),
        generators=saved.generators,
        fingerprints=Fingerprints(**msgspec.structs.asdict(saved.fingerprints)),
    )


def _spec(stored: dict[str, Any]) -> RunSpec:
    settings = from_stored(stored)
    spec = msgspec.convert(settings, RunSpec)
    unknown_names = settings.keys() - vars(spec).keys()
    if unknown_names:
        raise unknown("setting", min(unknown_names), vars(spec))
    if builtin(spec.env):
        _check_levels_are_text(spec)
    return with_checked_rules(spec)


def _check_levels_are_text(spec: RunSpec) -> None:
    """Anything else would be looked for as a file, and a checkpoint never chooses what is read."""
    over_time = [spec.env_args, *(change.get("env_args", {}) for change in spec.changes)]
    for level in (rules["level"] for rules in over_time if "level" in rules):
        if not (isinstance(level, str) and level.endswith("\n")):
            raise _damaged("it holds a level that is not a level's text")


def _check_finite(arrays: dict[str, np.ndarray]) -> None:
    for name, array in arrays.items():
        if not name.startswith(MAY_HOLD_NAN) and not np.isfinite(array).all():
            raise _damaged("it holds NaN or infinity")


def _milestone(index: int, saved: SavedMilestone, arrays: dict[str, np.ndarray]) -> Milestone:
    weights = under(f"milestone{index}", arrays)
    answers = under(f"group{index}", arrays)
    group = None
    if answers:
        group = Group.from_arrays(answers)
    return Milestone(**msgspec.structs.asdict(saved), weights=weights, group=group)


def _curve(points: np.ndarray | None) -> Curve:
    if points is None or not _is_shaped_as_a_curve(points):
        raise _damaged("its curve is missing or misshapen")
    # With these at its ends, steps that are in order are in range too.
    steps = np.concatenate([[0], points[:, 0], [MAX_COUNT]])
    is_in_order = (steps[1:] >= steps[:-1]).all()
    if not is_in_order or (abs(points) > MAX_REAL).any():
        raise _damaged("its curve is out of order or out of range")
    return Curve(points)


def _is_shaped_as_a_curve(points: np.ndarray) -> bool:
    if points.dtype != float or points.ndim != 2:
        return False
    rows, columns = points.shape
    return rows <= MAX_CURVE_POINTS and columns in CURVE_WIDTHS


def _env_info(saved: SavedEnv, spec: RunSpec) -> EnvInfo:
    """pgarcade describes its own environments. Only an outside one is described by the file."""
    if spec.env in TASKS:
        return TASKS[spec.env]
    game = builtin(spec.env)
    if game:
        return _builtin_info(game.info, saved, spec)
    return _outside_info(saved, spec)


def _builtin_info(info: EnvInfo, saved: SavedEnv, spec: RunSpec) -> EnvInfo:
    if saved.rules != info.version:
        problem = f"it was trained on rule version {saved.rules} of {info.title}"
        raise UsageError(f"{problem}, which this pgarcade does not know. Upgrade pgarcade.")
    info = info_under(spec, info)
    if spec.endless == info.endless:
        return info
    return replace(info, endless=spec.endless, goal=None)  # the goal was for another way to score


def _outside_info(saved: SavedEnv, spec: RunSpec) -> EnvInfo:
    if saved.bounds:
        are_in_order = all(low <= high for low, high in saved.bounds)
        if len(saved.bounds) != len(saved.actions) or not are_in_order:
            raise _damaged("its actions' bounds do not fit them")
        action_values: tuple[int, ...] = ()
    else:
        action_values = tuple(range(len(saved.actions)))

    # The file's texts will be shown, so each is cut short and loses its control characters.
    fields = msgspec.structs.asdict(saved)
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = label(value, 200)
    fields["actions"] = tuple(label(name, 24) for name in saved.actions)
    fields["version"] = fields.pop("rules")
    family = fields.pop("kind")
    return EnvInfo(
        **fields,
        family=family,
        heavy=family == "atari",
        action_values=action_values,
        endless=spec.endless,
        first_std=spec.first_std,
    )
