"""The files that grow as a run trains: its trace, and its TensorBoard log."""

import contextlib

from pgarcade.data.records.steps import Batch, UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job
from pgarcade.errors import RunError
from pgarcade.runs.store.board import TensorBoardLog
from pgarcade.runs.store.table import Trace


class Logs:
    """A log that fails is reported once: by `add` or else by `close`."""

    def __init__(self, job: Job, info: EnvInfo) -> None:
        self._open: list[TensorBoardLog | Trace] = []
        self._problems: list[str] = []
        try:
            if job.tensorboard:
                self._open.append(TensorBoardLog(job.tensorboard))
            if job.trace:
                self._open.append(Trace(job.trace, info))
        except BaseException:
            self.close()
            raise

    def add(self, batch: Batch, stats: UpdateStats) -> None:
        for log in self._open:
            try:
                if isinstance(log, Trace):
                    log.add(batch)
                else:
                    log.add(stats)
            except RunError:
                self._open.remove(log)
                with contextlib.suppress(RunError):  # it would only fail in the same way
                    log.close()
                raise

    def close(self) -> list[str]:
        """Returns what could not be completed, each time that it is called."""
        while self._open:
            try:
                self._open.pop().close()
            except RunError as error:
                self._problems.append(str(error))
        return self._problems
