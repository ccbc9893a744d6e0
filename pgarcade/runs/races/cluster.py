"""A race's runs, on a Dask cluster."""

import pkgutil
import time
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import TYPE_CHECKING

from pgarcade.data.settings.job import Job
from pgarcade.errors import PgarcadeError, RunError, UsageError, missing_extra
from pgarcade.runs.races import executors, kept
from pgarcade.runs.races.tasks import ReportedRun, train_and_report
from pgarcade.text import label

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 15
# A worker looks these up with the standard library, which is all that it is sure to have.
VERSION = "pgarcade:__version__"
SOURCE = "pgarcade.runs.races.kept:OWN_SOURCE"
REMEDY = 'Install this same pgarcade there, with pip install ".[cluster]", and restart it.'


def on_cluster(
    jobs: Mapping[int, Job], address: str, tell: Callable[[str], None]
) -> Generator[tuple[int, ReportedRun], None, None]:
    """Each job's index and run, as it finishes. Dask gives a lost worker's run to another."""
    try:
        import distributed
    except ImportError as error:
        raise missing_extra("--scheduler", "cluster") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answered at {address}: {label(error, 200)}") from error

    with client:
        workers = ClusterWorkers(client, address, tell)
        try:
            # Before there is a worker, since an adaptive cluster starts one only when it has work.
            executor = client.get_executor(pure=False)
            futures = executors.submit_all(executor, _train_on_worker, jobs)
            for index in executors.as_finished(futures, workers.check):
                yield index, futures[index].result()
        except (distributed.KilledWorker, CancelledError, OSError) as error:
            raise RunError(f"The cluster failed a run: {label(error, 300)}") from error


def _train_on_worker(job: Job) -> ReportedRun:
    from distributed import get_worker

    try:
        report = train_and_report(job)
    except PgarcadeError as error:
        raise type(error)(f"On the Dask worker {get_worker().address}: {error}") from error
    return replace(report, fingerprint=kept.fingerprint())


class ClusterWorkers:
    """The cluster's workers, which may come and go."""

    def __init__(self, client: "Client", address: str, tell: Callable[[str], None]) -> None:
        self._client = client
        self._address = address
        self._tell = tell
        self._deadline = time.monotonic() + FIRST_WORKER_SECONDS
        self._present: set[str] = set()
        self._checked: set[str] = set()

    def check(self) -> None:
        """Refuse a new worker whose code differs, and say if there is no worker at all."""
        had_workers = bool(self._present)
        self._present = set(self._client.nthreads())
        newcomers = sorted(self._present - self._checked)
        if newcomers:
            self._check_code(newcomers)
        if self._present:
            return

        remedy = f"Start one with: dask worker {self._address} --nthreads 1"
        if not self._checked and time.monotonic() > self._deadline:
            raise RunError(f"The Dask scheduler at {self._address} has no workers. {remedy}")
        if had_workers:  # giving up now could lose the runs that have finished
            self._tell(f"The cluster has lost its last worker, so the race is waiting. {remedy}")

    def _check_code(self, workers: list[str]) -> None:
        versions = self._look_up(VERSION, workers)
        sources = self._look_up(SOURCE, workers)
        for worker in workers:
            if worker in versions and worker in sources:
                _check_same_code(worker, versions[worker], sources[worker])
                self._checked.add(worker)

    def _look_up(self, name: str, workers: list[str]) -> dict[str, object]:
        """Each worker's value for the name, or its error. One that has just gone is left out."""
        answers = self._client.run(pkgutil.resolve_name, name, workers=workers, on_error="return")
        return {
            worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)
        }


def _check_same_code(worker: str, version: object, source: object) -> None:
    """Runs made by different code would not be a fair race."""
    our_version = pkgutil.resolve_name(VERSION)
    if isinstance(version, Exception):
        fault = f"cannot import pgarcade ({label(version, 150)})"
    elif version != our_version:
        fault = f"has pgarcade {label(version)}, and this is {our_version}"
    elif source != kept.OWN_SOURCE:
        fault = f"has a pgarcade {our_version} whose code differs from this one's"
    else:
        return
    raise RunError(f"The Dask worker {label(worker, 200)} {fault}. {REMEDY}")
