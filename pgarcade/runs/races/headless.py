"""The command's race with no screen: on this machine's cores, or on a Dask cluster."""

import contextlib
from collections.abc import Callable, Generator, Mapping

import loky

from pgarcade.data.messages import Finished
from pgarcade.data.settings.job import Job
from pgarcade.errors import RunError
from pgarcade.runs.races import executors, kept
from pgarcade.runs.races.cluster import on_cluster
from pgarcade.runs.races.plan import Entrant
from pgarcade.runs.races.tasks import ReportedRun, train_and_report


def recall_all(entrants: list[Entrant]) -> dict[int, Finished]:
    """The runs that earlier races have kept, by their entrant's index."""
    recalled = {}
    for index, entrant in enumerate(entrants):
        run = kept.recall(entrant)
        if run:
            recalled[index] = run
    return recalled


def run_the_rest(
    entrants: list[Entrant],
    recalled: Mapping[int, Finished],
    scheduler: str | None,
    on_done: Callable[[], None],
    tell: Callable[[str], None],
) -> list[Finished]:
    """Train each run that was not recalled, and keep it. Returns every entrant's run, in order."""
    runs = dict(recalled)
    jobs = {index: entrant.job for index, entrant in enumerate(entrants) if index not in runs}
    own_fingerprint = kept.fingerprint()
    if scheduler:
        reports = on_cluster(jobs, scheduler, tell)
    else:
        threads_each = max(entrant.spec.threads for entrant in entrants)
        reports = _on_this_machine(jobs, threads_each)

    with contextlib.closing(reports):
        for index, report in reports:
            entrant = entrants[index]
            kept.keep(entrant, report.figures, report.fingerprint or own_fingerprint)
            for note in report.notes:
                tell(f"{entrant.name}: {note}")
            runs[index] = report.figures
            on_done()
    return [runs[index] for index in range(len(entrants))]


def _on_this_machine(
    jobs: Mapping[int, Job], threads_each: int
) -> Generator[tuple[int, ReportedRun], None, None]:
    workers = executors.count_workers(len(jobs), threads_each)
    with executors.local_executor(workers, silent=True) as executor:
        try:
            futures = executors.submit_all(executor, train_and_report, jobs)
            for index in executors.as_finished(futures):
                yield index, futures[index].result()
        except loky.BrokenProcessPool as error:
            raise RunError(
                "A run's process died, as when an environment crashes or memory runs out. "
                "To see why, train one of the runs alone with `pgarcade train`."
            ) from error
