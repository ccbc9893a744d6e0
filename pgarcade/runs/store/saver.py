"""Where a run under way is kept."""

import hashlib
import tempfile
import time
from pathlib import Path

import filelock

from pgarcade import paths
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.errors import RunError, UsageError
from pgarcade.runs.store import checkpoint, library
from pgarcade.runs.store.files import check_writable

PERIOD_SECONDS = 30


class Saver:
    """Writes to the file that the person named or, failing that, to this run's own autosave."""

    def __init__(self, named: Path | None, overwrite: bool, autosave: bool) -> None:
        self.named = named and named.absolute()  # an environment may change the working folder
        self.autosaves = autosave
        self._autosave_path: Path | None = None
        self._last_saved = time.monotonic()
        self.latest: tuple[Path, int] | None = None  # the last save, and its steps
        self._lock = None
        if named:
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
        if not self.named:
            return self.autosave(run) if self.autosaves else None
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
        return f"The run is kept in {spare} instead." if spare else ""

    def autosave(self, run: Snapshot) -> Path | None:
        if not run.progress.updates:
            return None
        self._autosave_path = self._autosave_path or library.new_path("autosaves", run.spec)
        try:
            checkpoint.write(self._autosave_path, run)
        except RunError as error:
            raise RunError(f"{error} Set PGARCADE_HOME to a folder that you can write.") from error
        self.latest = (self._autosave_path, run.progress.steps)
        return self._autosave_path

    def save(self, run: Snapshot) -> Path:
        """A save that the person asked for."""
        if self.named and not self.named.parent.is_dir():  # made again, it might hide a drive
            raise RunError(f"Could not write {self.named}: its folder has gone.")
        path = self.named or library.new_path("saved", run.spec)
        checkpoint.write(path, run)
        self.latest = (path, run.progress.steps)
        return path

    def close(self) -> None:
        if self._lock:
            self._lock.release()


def _claim(path: Path) -> filelock.BaseFileLock:
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:20]
    lock = filelock.FileLock(Path(tempfile.gettempdir(), f"pgarcade-{name}.lock"), mode=0o666)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError(f"Another pgarcade is writing {path}. Choose another --out.") from None
    return lock
