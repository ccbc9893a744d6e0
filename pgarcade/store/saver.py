"""Where a run under way is kept."""

import hashlib
import tempfile
import time
from pathlib import Path

import filelock

from pgarcade.errors import RunError, UsageError
from pgarcade.snapshot import Snapshot
from pgarcade.store import checkpoint, library
from pgarcade.store.files import check_writable

PERIOD_SECONDS = 30


class Saver:
    """Writes to the file that the person named or, failing that, to this run's own autosave."""

    def __init__(self, named: Path | None, overwrite: bool, autosave: bool) -> None:
        self.named, self._autosaves = named, autosave
        self._autosave_path: Path | None = None
        self._last_saved = time.monotonic()
        self._lock = None
        if named:
            check_writable(named, overwrite)
            self._lock = _claim(named)

    @property
    def is_due(self) -> bool:
        wanted = self.named or self._autosaves
        return bool(wanted) and time.monotonic() - self._last_saved > PERIOD_SECONDS

    def keep(self, run: Snapshot) -> Path | None:
        """The periodic and the final save."""
        self._last_saved = time.monotonic()
        if not self.named:
            return self.autosave(run)
        try:
            checkpoint.write(self.named, run)
        except RunError as error:
            if spare := self.autosave(run):
                raise RunError(f"{error} The run is kept in {spare} instead.") from error
            raise
        return self.named

    def autosave(self, run: Snapshot) -> Path | None:
        if not self._autosaves or not run.progress.updates:
            return None
        self._autosave_path = self._autosave_path or library.new_path("autosaves", run.spec)
        checkpoint.write(self._autosave_path, run)
        library.prune_autosaves()
        return self._autosave_path

    def save(self, run: Snapshot) -> Path:
        """A save that the person asked for, which is never pruned."""
        path = self.named or library.new_path("saved", run.spec)
        checkpoint.write(path, run)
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
