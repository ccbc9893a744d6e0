"""Where a run under way is kept."""

import hashlib
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import filelock

from pgarcade import paths
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Job, files_named
from pgarcade.errors import RunError, UsageError
from pgarcade.runs.store import checkpoint, library
from pgarcade.runs.store.files import check_apart, check_writable, same_file

PERIOD_SECONDS = 30


class LatestSave(NamedTuple):
    path: Path
    steps: int


class Saver:
    """Writes to the file that the person named or, failing that, to this run's own autosave."""

    def __init__(self, named: Path | None, overwrite: bool, autosave: bool) -> None:
        self.autosaves = autosave
        self.latest: LatestSave | None = None
        self.named: Path | None = None
        self._autosave_path: Path | None = None
        self._last_saved = time.monotonic()
        self._lock = None
        if named:
            self.named = named.absolute()  # an environment may change the working folder
            check_writable(named, overwrite)
            self._lock = _claim(named)

    @property
    def is_wanted(self) -> bool:
        return bool(self.named or self.autosaves)

    @property
    def is_due(self) -> bool:
        return self.is_wanted and time.monotonic() - self._last_saved > PERIOD_SECONDS

    def keep(self, run: Snapshot) -> Path | None:
        """The periodic and the final save."""
        self._last_saved = time.monotonic()
        if not self.is_wanted:
            return None
        if not self.named:
            return self.autosave(run)
        try:
            return self.save(run)
        except RunError as error:
            raise RunError(f"{error} {self._keep_elsewhere(run)}".strip()) from None

    def _keep_elsewhere(self, run: Snapshot) -> str:
        """After a failed save. Says where the run is now."""
        try:
            spare = self.autosave(run)
        except RunError:
            if self.latest:
                path, steps = self.latest
                return f"The run is kept only as far as step {steps:,}, in {path}"
            return f"Nor could {paths.home()} be written, so this training is not saved."
        if spare is None:
            return ""
        return f"The run is kept in {spare} instead."

    def autosave(self, run: Snapshot) -> Path | None:
        if not run.progress.updates:
            return None
        if self._autosave_path is None:
            self._autosave_path = library.new_path("autosaves", run.spec)
        try:
            checkpoint.write(self._autosave_path, run)
        except RunError as error:
            raise RunError(f"{error} Set PGARCADE_HOME to a folder that you can write.") from error
        self.latest = LatestSave(self._autosave_path, run.progress.steps)
        return self._autosave_path

    def save(self, run: Snapshot) -> Path:
        """A save that the person asked for."""
        if self.named and not self.named.parent.is_dir():  # made again, it might hide a drive
            raise RunError(f"Could not write {self.named}: its folder has gone.")
        path = self.named or library.new_path("saved", run.spec)
        checkpoint.write(path, run)
        self.latest = LatestSave(path, run.progress.steps)
        return path

    def close(self) -> None:
        if self._lock:
            self._lock.release()


def saver_for(job: Job) -> Saver:
    """The job's saver, once it is sure that the job's outputs will destroy none of its inputs."""
    named = job.out
    overwrite = job.overwrite
    origin = _file_resumed_in_place(job)
    if origin:
        named = job.out or origin
        overwrite = job.overwrite or same_file(named, origin)

    check_apart([named, job.trace], files_named(job.options))
    if job.resume:
        check_apart([job.trace], [library.locate(job.resume.checkpoint)])
    if job.trace:
        check_writable(job.trace, job.overwrite)
    return Saver(named, overwrite, job.autosave)


def _file_resumed_in_place(job: Job) -> Path | None:
    """A shipped run, or one resumed from an earlier milestone, leaves its file alone."""
    if not job.resume or not job.in_place or job.resume.milestone != -1:
        return None
    origin = library.locate(job.resume.checkpoint)
    if not origin.is_file() or library.is_shipped(origin):
        return None
    return origin


def _claim(path: Path) -> filelock.BaseFileLock:
    """A lock that keeps any other pgarcade from saving to this path."""
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:20]
    lock = filelock.FileLock(Path(tempfile.gettempdir(), f"pgarcade-{name}.lock"), mode=0o666)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError(f"Another pgarcade is writing {path}. Choose another --out.") from None
    return lock
