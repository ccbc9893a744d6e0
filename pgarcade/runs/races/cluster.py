"""A race's runs, on a Dask cluster."""

import pickle
import pkgutil
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cloudpickle

from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job
from pgarcade.errors import PgarcadeError, RunError, UsageError, missing_extra
from pgarcade.runs.races import kept
from pgarcade.text import label

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 15
POLL_SECONDS = 0.1
# Looked up with the standard library, which is all that a stranger's machine is sure to have.
VERSION, SOURCE = "pgarcade:__version__", "pgarcade.runs.races.kept:OWN_SOURCE"
REMEDY = 'Install this same pgarcade there, with pip install ".[cluster]", and restart it.'

Finishing = Generator[tuple[int, m.Finished, str], None, None]  # index, run, code's fingerprint


def run_job(job: Job) -> tuple[m.Finished, str]:
    """What a cluster's worker runs."""
    from distributed import get_worker

    try:
        from pgarcade.runs.training import Training

        training = Training(job)
        training.run()
    except (PgarcadeError, ImportError) as error:
        kind = type(error) if isinstance(error, PgarcadeError) else RunError
        raise kind(f"On the Dask worker {get_worker().address}: {error}") from error
    return m.Finished(training.result(), training.trainer.log.curves), kept.fingerprint()


@dataclass(frozen=True)
class Sealed:
    """Unpickling this runs the job. Dask stops a worker that cannot unpickle a task, so one
    without pgarcade must fail inside the task, and live to be named."""

    job: Job

    def __reduce__(self) -> tuple[Callable[[Job], object], tuple[Job]]:
        return run_job, (self.job,)


def on_cluster(jobs: dict[int, Job], address: str, tell: Callable[[str], None]) -> Finishing:
    """Dask gives a lost worker's run to another."""
    try:
        import distributed
    except ImportError as error:
        raise missing_extra("--scheduler", "cluster") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answered at {address}: {label(error, 200)}") from error
    with client:
        try:
            roll = Roll(client, address, tell)
            # Before there is a worker, since an adaptive cluster starts one only when it has work.
            futures = {
                index: client.submit(pickle.loads, cloudpickle.dumps(Sealed(job)), pure=False)
                for index, job in jobs.items()
            }
            while futures:
                done = [index for index, future in futures.items() if future.done()]
                roll.call()  # after that, so that whoever made a result has been checked
                for index in done:
                    run, code = futures.pop(index).result()
                    yield index, run, code
                time.sleep(POLL_SECONDS)
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise RunError(f"The cluster failed a run: {label(error, 300)}") from error


class Roll:
    """The cluster's workers, which may come and go."""

    def __init__(self, client: "Client", address: str, tell: Callable[[str], None]) -> None:
        self._client, self._address, self._tell = client, address, tell
        self._deadline = time.monotonic() + FIRST_WORKER_SECONDS
        self._present: set[str] = set()
        self._checked: set[str] = set()

    def call(self) -> None:
        before, self._present = self._present, set(self._client.nthreads())
        if new := sorted(self._present - self._checked):
            self._check(new)
        if self._present:
            return
        remedy = f"Start one with: dask worker {self._address} --nthreads 1"
        if not self._checked and time.monotonic() > self._deadline:
            raise RunError(f"The Dask scheduler at {self._address} has no workers. {remedy}")
        if before:  # giving up now could lose the runs that have finished
            self._tell(f"The cluster has lost its last worker, so the race is waiting. {remedy}")

    def _check(self, workers: list[str]) -> None:
        versions, sources = (
            self._client.run(pkgutil.resolve_name, name, workers=workers, on_error="return")
            for name in (VERSION, SOURCE)
        )
        for worker in workers:
            answers = versions.get(worker, OSError()), sources.get(worker, OSError())
            if not any(isinstance(each, OSError) for each in answers):  # else it has just gone
                _compare(worker, *answers)
                self._checked.add(worker)


def _compare(worker: str, version: object, source: object) -> None:
    """Runs made by different code would not be a fair race."""
    ours = pkgutil.resolve_name(VERSION)
    if isinstance(version, Exception):
        fault = f"cannot import pgarcade ({label(version, 150)})"
    elif version != ours:
        fault = f"has pgarcade {label(version)}, and this is {ours}"
    elif source != kept.OWN_SOURCE:
        fault = f"has a pgarcade {ours} whose code differs from this one's"
    else:
        return
    raise RunError(f"The Dask worker {label(worker, 200)} {fault}. {REMEDY}")
