"""Writing a file so that a crash or a full disk leaves the old one whole."""

import contextlib
import errno
import hashlib
import os
import re
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from pgarcade.errors import RunError, UsageError

if sys.platform != "win32":
    import fcntl

PARTIAL_SUFFIX = ".partial"
STALE_SECONDS = 600
# The scratch of `replacing`, whose mark names its target, or the probe of `check_writable`.
_SCRATCH_NAME = re.compile(r"\.(pgarcade-(?P<mark>\w{8})-\w{8}|[0-9a-f]{12})\.partial")


def check_writable(path: Path, overwrite: bool = False) -> None:
    """Fail now, not after the work is done."""
    try:
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file.")
        if path.exists() and not overwrite:
            raise UsageError(f"{path} already exists. Choose another name, or add --force.")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not an ordinary file. Choose another name.")
        _make_folder(path.parent)
        # Not tempfile: on Windows it takes a refusal for a clash of names, and tries for hours.
        probe = path.with_name(f".{uuid.uuid4().hex[:12]}{PARTIAL_SUFFIX}")
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def check_apart(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """No output may be an input or another output, under any spelling or through any link."""
    taken = dict.fromkeys(inputs, "reads")  # what the command does with each file
    for output in outputs:
        if output is None:
            continue
        for other, use in taken.items():
            if same_file(output, other):
                raise UsageError(f"This command also {use} {output}. Choose another name.")
        taken[output] = "writes something else to"


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # one does not exist yet
        return os.path.realpath(first) == os.path.realpath(second)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` only once it is fully on disk."""
    target = Path(os.path.realpath(path))
    mark = hashlib.sha256(bytes(target)).hexdigest()[:8]
    scratch = target.with_name(f".pgarcade-{mark}-{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")
    try:
        _make_folder(target.parent)
        _sweep(target.parent, mark)
        yield scratch
        with scratch.open("r+b") as written:
            _flush(written.fileno())
        scratch.replace(target)
        _flush_names(target.parent)
    except OSError as error:
        raise RunError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


@contextlib.contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Around a write to a file that grows in place, so that a failure names the file."""
    try:
        yield
    except OSError as error:
        raise RunError(f"Could not write {path}: {error.strerror}.") from error


def _make_folder(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for made in missing:
        _flush_names(made.parent)


def _flush(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        with contextlib.suppress(OSError):  # a network drive may offer only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _flush_names(folder: Path) -> None:
    """A rename changes the folder, and a power cut undoes it until the folder is on disk too."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # as for every folder on Windows
        return
    try:
        _flush(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EBADF):  # some drives cannot
            raise
    finally:
        os.close(descriptor)


def _sweep(folder: Path, mark: str) -> None:
    """Remove scratch files that a kill left: this file's own, and any that have gone stale."""
    for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
        scratch_name = _SCRATCH_NAME.fullmatch(path.name)
        if scratch_name is None:  # somebody else's
            continue
        with contextlib.suppress(OSError):
            is_stale = time.time() - path.stat().st_mtime > STALE_SECONDS
            if is_stale or scratch_name["mark"] == mark:
                path.unlink()
