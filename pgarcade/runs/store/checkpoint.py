"""The checkpoint format, which docs/checkpoints.md describes. It holds only JSON and arrays."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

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
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError, unknown
from pgarcade.runs.store import path_notes, sharing
from pgarcade.runs.store.config import from_stored, to_stored
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.migration import migrated_arrays, migrated_settings
from pgarcade.runs.store.schema import MAX_COUNT, MAX_REAL, SavedEnv, SavedRun
from pgarcade.text import label

FORMAT = "pgarcade"
FORMAT_VERSION = 4
SUFFIX = ".safetensors"
MAX_FILE_BYTES = 2**30
MAX_HEADER_BYTES = 2**21
CURVE_ARRAYS = {
    "mean": "curve", "batch": "batch_curve", "evaluation": "eval_curve", "kl": "kl_curve",
}  # fmt: skip


def write(path: Path, run: Snapshot) -> None:
    arrays = {name: getattr(run.curves, field).rows for field, name in CURVE_ARRAYS.items()}
    arrays |= prefixed("state", run.state)
    for index, milestone in enumerate(run.milestones):
        arrays |= prefixed(f"milestone{index}", milestone.weights)
        arrays |= prefixed(f"group{index}", milestone.group.arrays() if milestone.group else {})
    # safetensors silently writes wrong values for an array that is not contiguous.
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    in_arrays = ("weights", "group")
    marks = [{k: v for k, v in vars(m).items() if k not in in_arrays} for m in run.milestones]
    settings = to_stored(run.spec, lambda table: json.loads(json.dumps(table)))
    shared = sharing.without_folders(settings)
    env = asdict(run.info) | {"kind": run.info.family}
    about = {
        "spec": shared,
        "env": env | {"name": sharing.without_folder(run.info.name)},
        "progress": asdict(run.progress),
        "milestones": marks,
        "generators": run.generators,
        "fingerprints": asdict(run.fingerprints),
        "path_note": path_notes.remember(settings, shared),
    }
    text = json.dumps(about)
    metadata = {"format": FORMAT, "format_version": str(FORMAT_VERSION)}
    metadata |= {"run": text, "checksum": checksum(text, arrays)}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(arrays, metadata))


def checksum(text: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(text.encode(errors="replace"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {list(array.shape)}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def read(path: Path) -> Snapshot:
    try:
        _check_outline(path)
        version, text, arrays = _verified_contents(path)
        saved = msgspec.convert(json.loads(text), SavedRun)
        saved.spec = migrated_settings(path_notes.recall(saved.path_note, saved.spec), version)
        return _snapshot(saved, migrated_arrays(arrays, version))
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
    if start.startswith(b"version https://git-lfs"):
        raise UsageError("it is a Git LFS pointer. Run `git lfs pull` to fetch the real file.")
    is_safetensors = start[8:9] == b"{"
    if not is_safetensors and start.startswith((b"PK\x03\x04", b"\x80")):
        raise UsageError("it is a torch pickle or a zip. pgarcade never opens pickles.")
    if size > 8 and not is_safetensors:
        raise UsageError("it is not a safetensors file, or its start is damaged.")
    header = int.from_bytes(start[:8], "little")
    if size > MAX_FILE_BYTES or header > MAX_HEADER_BYTES:
        raise UsageError("its size is past the limit (1 GB, with a header of 2 MB).")
    if size < 8 + header:
        raise UsageError(_TRUNCATED)


_TRUNCATED = "the file is truncated. Copy or download it again."
_DAMAGED = "the file is damaged: {}. Use another copy."


def _verified_contents(path: Path) -> tuple[int, str, dict[str, np.ndarray]]:
    """The format's version, the JSON and the arrays."""
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise UsageError("it is a safetensors file of another project, not a pgarcade run.")
            if (version := int(metadata["format_version"])) > FORMAT_VERSION:
                limit = f"this pgarcade reads up to {FORMAT_VERSION}. Upgrade pgarcade."
                raise UsageError(f"it has the newer format {version}, and {limit}")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        cut_short = "not fully covered" in str(error)
        raise UsageError(_TRUNCATED if cut_short else _DAMAGED.format("a bad header")) from error
    if version < 1 or checksum(metadata["run"], arrays) != metadata["checksum"]:
        raise UsageError(_DAMAGED.format("its checksum does not match"))
    return version, metadata["run"], arrays


def _snapshot(saved: SavedRun, arrays: dict[str, np.ndarray]) -> Snapshot:
    settings = from_stored(saved.spec)
    spec = msgspec.convert(settings, RunSpec)
    if strange := settings.keys() - vars(spec).keys():
        raise unknown("setting", min(strange), vars(spec))
    info = _env_info(saved.env, spec)
    for update in {0, *(entry["update"] for entry in spec.changes)}:
        check_limits(spec.at(update), info)
    # A batch in which no episode ended has NaN for its return, and a group for what is unknown.
    known = (x for name, x in arrays.items() if not name.startswith(("batch_curve", "group")))
    if not all(np.isfinite(x).all() for x in known):
        raise UsageError(_DAMAGED.format("it holds NaN or infinity"))
    milestones = []
    for index, each in enumerate(saved.milestones):
        weights, answers = under(f"milestone{index}", arrays), under(f"group{index}", arrays)
        group = Group.from_arrays(answers) if answers else None
        milestones.append(Milestone(**msgspec.structs.asdict(each), weights=weights, group=group))
    progress = Progress(**msgspec.structs.asdict(saved.progress))
    state = under("state", arrays)
    curves = Curves(*(_curve(arrays.get(name, np.zeros(0))) for name in CURVE_ARRAYS.values()))
    fingerprints = Fingerprints(**msgspec.structs.asdict(saved.fingerprints))
    return Snapshot(spec, info, progress, curves, milestones, state, saved.generators, fingerprints)


def _curve(points: np.ndarray) -> Curve:
    misshapen = points.shape[1:] not in ((2,), (3,), (4,)) or len(points) > MAX_CURVE_POINTS
    if points.dtype != float or misshapen:
        raise UsageError(_DAMAGED.format("its curve is missing or misshapen"))
    steps = np.concatenate([[0], points[:, 0], [MAX_COUNT]])
    if not (steps[1:] >= steps[:-1]).all() or (abs(points) > MAX_REAL).any():
        raise UsageError(_DAMAGED.format("its curve is out of order or out of range"))
    return Curve(points)


def _env_info(saved: SavedEnv, spec: RunSpec) -> EnvInfo:
    if spec.env in TASKS:
        return TASKS[spec.env]
    if game := builtin(spec.env):
        if saved.rules != game.info.rules:
            problem = f"it was trained on rule version {saved.rules} of {game.info.title}"
            raise UsageError(f"{problem}, which this pgarcade does not know. Upgrade pgarcade.")
        goal = game.info.goal if spec.endless == game.info.endless else None
        return replace(game.info, endless=spec.endless, goal=goal)
    about = msgspec.structs.asdict(saved)
    about |= {name: label(text, 200) for name, text in about.items() if isinstance(text, str)}
    about["actions"] = tuple(label(name, 24) for name in saved.actions)
    about |= {"family": about.pop("kind"), "heavy": saved.kind == "atari"}
    in_order = all(low <= high for low, high in saved.bounds)
    if saved.bounds and (len(saved.bounds) != len(saved.actions) or not in_order):
        raise UsageError(_DAMAGED.format("its actions' bounds do not fit them"))
    values = () if saved.bounds else tuple(range(len(saved.actions)))
    return EnvInfo(**about, action_values=values, endless=spec.endless, first_std=spec.first_std)
