"""Training a race's runs on an executor: loky's on this machine, or Dask's from cluster.py."""

import contextlib
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import cloudpickle
import loky

from pgarcade.data.settings.job import Job
from pgarcade.processes import CHILD_ENVIRONMENT

POLL_SECONDS = 0.1

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class SealedCall:
    """Unpickling this calls `train(job)`.

    A worker that cannot unpickle its task dies, under loky and Dask alike. So the task is
    `pickle.loads` itself, and a worker that lacks a module fails that one run, and lives on.
    """

    train: Callable[[Job], object]
    job: Job

    def __reduce__(self) -> tuple[Callable[[Job], object], tuple[Job]]:
        return self.train, (self.job,)


def submit_all(
    executor: Executor, train: Callable[[Job], Outcome], jobs: Mapping[int, Job]
) -> dict[int, Future[Outcome]]:
    """A future for each job, under the job's own index."""
    futures: dict[int, Future[Outcome]] = {}
    for index, job in jobs.items():
        try:
            sealed = cloudpickle.dumps(SealedCall(train, job))
        except Exception as error:  # a person's function may hold anything, such as a lock
            futures[index] = Future()
            futures[index].set_exception(error)
        else:
            futures[index] = executor.submit(pickle.loads, sealed)
    return futures


def as_finished(
    futures: Mapping[int, Future[Any]], check_workers: Callable[[], None] = lambda: None
) -> Iterator[int]:
    """The index of each run as it ends, whether well or with an error."""
    waiting = dict(futures)
    while waiting:
        # With a timeout, since Windows cannot interrupt an endless wait.
        done, _ = wait(waiting.values(), timeout=POLL_SECONDS, return_when=FIRST_COMPLETED)
        check_workers()  # after the wait, so that whoever made a result has been checked
        finished = [index for index, future in waiting.items() if future in done]
        for index in finished:
            del waiting[index]
            yield index


def count_workers(runs: int, threads_each: int) -> int:
    """How many runs this machine can train at once."""
    room = loky.cpu_count() // threads_each
    return max(1, min(runs, room))


@contextlib.contextmanager
def local_executor(workers: int, silent: bool) -> Iterator[Executor]:
    """Processes that end with this block, or with this process, however that ends.

    `silent` workers print nothing and open no window, whatever their environments try.
    """
    variables = dict(CHILD_ENVIRONMENT)
    if silent:
        variables["SDL_VIDEODRIVER"] = "dummy"
    workers_end, our_end = Pipe(duplex=False)
    with workers_end, our_end, _working_folder_not_imported():
        executor = loky.ProcessPoolExecutor(
            max_workers=workers,
            initializer=_prepare_worker,
            initargs=(workers_end, silent),
            env=variables,
        )
        try:
            yield executor
        finally:
            executor.shutdown(kill_workers=True)


@contextlib.contextmanager
def _working_folder_not_imported() -> Iterator[None]:
    """Or a student's own random.py would replace Python's in each process that loky starts."""
    if os.environ.get("PYTHONSAFEPATH"):
        yield
        return
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        del os.environ["PYTHONSAFEPATH"]


def _prepare_worker(parent: Connection, silent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends us
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    if silent:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)


def _exit_with(parent: Connection) -> None:
    """The parent sends nothing, so this wakes only when the system closes the parent's end."""
    with contextlib.suppress(EOFError, OSError):
        parent.recv_bytes()
    os._exit(1)
