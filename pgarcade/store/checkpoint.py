"""The checkpoint format, which docs/checkpoints.md describes. It holds only JSON and arrays."""

import hashlib
import json
import math
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pgarcade.envs.actions import MAX_ACTIONS
from pgarcade.envs.batch import EnvInfo
from pgarcade.envs.games import builtin
from pgarcade.errors import UsageError
from pgarcade.limits import check_limits
from pgarcade.progress import MAX_CURVE_POINTS, WINDOW, Curve, Milestone, Progress
from pgarcade.rules import between
from pgarcade.snapshot import Snapshot, prefixed, under
from pgarcade.spec import RunSpec
from pgarcade.store.config import from_stored, to_stored
from pgarcade.store.files import replacing
from pgarcade.text import label

FORMAT = "pgarcade"
FORMAT_VERSION = 1
SUFFIX = ".safetensors"
MAX_FILE_BYTES = 2**30
MAX_HEADER_BYTES = 2**21
MAX_STORED_MILESTONES = 64

_count = between(0, 10**15, int)
_real = between(-1e300, 1e300)


def write(path: Path, run: Snapshot) -> None:
    arrays = {"curve": run.curve.points, **prefixed("state", run.state)}
    for index, milestone in enumerate(run.milestones):
        arrays |= prefixed(f"milestone{index}", milestone.weights)
    # safetensors silently writes wrong values for an array that is not contiguous.
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    about = {
        "spec": to_stored(run.spec, lambda table: json.loads(json.dumps(table))),
        "env": asdict(run.info),
        "progress": asdict(run.progress),
        "milestones": [
            {k: v for k, v in vars(m).items() if k != "weights"} for m in run.milestones
        ],
        "generators": run.generators,
    }
    text = json.dumps(about)
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "run": text,
        "checksum": checksum(text, arrays),
    }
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
        text, arrays = _verified_contents(path)
        return _snapshot(json.loads(text), arrays)
    except UsageError as error:
        raise UsageError(f"Cannot open {path}: {error}") from error
    except OSError as error:
        raise UsageError(f"Cannot open {path}: {error.strerror or error}.") from error
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, RecursionError) as error:
        raise UsageError(f"Cannot open {path}: its description of the run is malformed.") from error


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


def _verified_contents(path: Path) -> tuple[str, dict[str, np.ndarray]]:
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise UsageError("it is a safetensors file of another project, not a pgarcade run.")
            if (version := int(metadata["format_version"])) > FORMAT_VERSION:
                raise UsageError(
                    f"it has the newer format {version}, and this pgarcade reads up to "
                    f"{FORMAT_VERSION}. Upgrade pgarcade."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        cut_short = "not fully covered" in str(error)
        raise UsageError(_TRUNCATED if cut_short else _DAMAGED.format("a bad header")) from error
    if version < 1 or checksum(metadata["run"], arrays) != metadata["checksum"]:
        raise UsageError(_DAMAGED.format("its checksum does not match"))
    return metadata["run"], arrays


def _snapshot(about: dict[str, Any], arrays: dict[str, np.ndarray]) -> Snapshot:
    spec = RunSpec(**from_stored(about["spec"]))
    info = _env_info(about["env"], spec)
    for update in {0, *(entry["update"] for entry in spec.changes)}:
        check_limits(spec.at(update), info)
    curve = arrays["curve"]
    if not 0 < len(about["milestones"]) <= MAX_STORED_MILESTONES or len(curve) > MAX_CURVE_POINTS:
        raise UsageError("it claims more milestones or curve points than any run has.")
    milestones = [
        Milestone(
            *(_count(name, entry[name]) for name in ("updates", "steps", "episodes")),
            mean_return=_optional(_real, "mean_return", entry["mean_return"]),
            healthy=bool(entry["healthy"]),
            weights=under(f"milestone{index}", arrays),
        )  # type: ignore[misc]
        for index, entry in enumerate(about["milestones"])
    ]
    if curve.shape[1] != 2 or not all(np.isfinite(array).all() for array in arrays.values()):
        raise UsageError(_DAMAGED.format("it holds NaN or infinity"))
    state, generators = under("state", arrays), list(about["generators"])
    return Snapshot(
        spec, info, _progress(about["progress"]), Curve(curve), milestones, state, generators
    )


def _optional(rule: Any, name: str, value: Any) -> Any:
    return None if value is None else rule(name, value)


def _progress(saved: dict[str, Any]) -> Progress:
    return Progress(
        **{name: _count(name, saved[name]) for name in ("steps", "updates", "episodes")},
        seconds=_real("seconds", saved["seconds"]),
        rho=_real("rho", saved["rho"]),
        steps_to_goal=_optional(_count, "steps_to_goal", saved["steps_to_goal"]),
        recent=[_real("a return", each) for each in saved["recent"][-WINDOW:]],
    )


def _env_info(saved: dict[str, Any], spec: RunSpec) -> EnvInfo:
    if game := builtin(spec.env):
        if saved["rules"] != game.info.rules:
            raise UsageError(
                f"it was trained on rule version {label(saved['rules'])} of {game.info.title}, "
                "which this pgarcade does not know. Upgrade pgarcade."
            )
        return replace(game.info, endless=spec.endless)
    texts = {
        each.name: label(saved[each.name], 200) for each in fields(EnvInfo) if each.type is str
    }
    shape = tuple(between(1, 2**20, int)("a side of its input", side) for side in saved["shape"])
    if len(saved["actions"]) > MAX_ACTIONS or math.prod(shape) > 2**24:
        raise UsageError("it claims an environment larger than pgarcade's limits.")
    return EnvInfo(
        **texts,  # type: ignore[arg-type]
        shape=shape,
        actions=tuple(label(name, 24) for name in saved["actions"]),
        action_values=tuple(range(len(saved["actions"]))),
        endless=spec.endless,
        goal=_optional(_real, "goal", saved["goal"]),
    )
