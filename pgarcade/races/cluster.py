"""A race's runs, on a Dask cluster."""

from collections.abc import Generator

from pgarcade.errors import RunError, UsageError, missing_extra
from pgarcade.ipc import messages as m
from pgarcade.races import kept
from pgarcade.settings.job import Job
from pgarcade.text import label

CONNECT_SECONDS = 10
Finishing = Generator[tuple[int, m.Finished, str], None, None]  # index, run, code's fingerprint


def run_job(job: Job) -> tuple[m.Finished, str]:
    """What a cluster's worker runs."""
    from pgarcade.runs.training import Training

    training = Training(job)
    training.run()
    return m.Finished(training.result(), training.trainer.curve.rows), kept.fingerprint()


def on_cluster(jobs: dict[int, Job], address: str) -> Finishing:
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
        futures = {client.submit(run_job, job, pure=False): index for index, job in jobs.items()}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                run, code = future.result()
                yield futures[future], run, code
            except (
                distributed.KilledWorker,
                distributed.CancelledError,
                OSError,
                ImportError,
            ) as error:
                raise RunError(f"The cluster failed a run: {label(error, 300)}") from error
