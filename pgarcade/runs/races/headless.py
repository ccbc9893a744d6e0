"""Running a race with no UI: on this machine's cores, or on a Dask cluster."""

import contextlib
import time
from collections.abc import Callable

from pgarcade.data import messages as m
from pgarcade.data.settings.cores import spare_cores
from pgarcade.data.settings.job import Job
from pgarcade.errors import RunError, UsageError
from pgarcade.runs.hub import Handle, Hub
from pgarcade.runs.races import kept
from pgarcade.runs.races.cluster import Finishing, on_cluster
from pgarcade.runs.races.plan import Entrant


def run_all(
    entrants: list[Entrant],
    scheduler: str | None,
    fresh: bool,
    on_done: Callable[[bool], None],
    tell: Callable[[str], None] = lambda text: None,
) -> list[m.Finished]:
    """`on_done` hears of each run, and whether it was kept from an earlier race."""
    results = {
        i: run for i, each in enumerate(entrants) if not fresh and (run := kept.recall(each))
    }
    for _ in results:
        on_done(True)
    jobs = {i: each.job for i, each in enumerate(entrants) if i not in results}
    threads = max(each.spec.threads for each in entrants)
    if scheduler:
        finishing = on_cluster(jobs, scheduler, tell)
    else:
        finishing = _on_local_cores(
            jobs, threads, lambda i, note: tell(f"{entrants[i].name}: {note}")
        )
    with contextlib.closing(finishing):
        for index, run, code in finishing:
            kept.keep(entrants[index], run, code)
            results[index] = run
            on_done(False)
    return [results[index] for index in range(len(entrants))]


def _on_local_cores(
    jobs: dict[int, Job], threads: int, warn: Callable[[int, str], None]
) -> Finishing:
    """The app's own workers serve here too: they cannot outlive us, however we end."""
    waiting, hub, code = list(jobs), Hub(), kept.fingerprint()
    running: dict[int, tuple[int, Handle]] = {}  # by worker
    events: list[tuple[int, object]] = []

    def start(slot: int) -> None:
        index = waiting.pop(0)
        command = m.Train(jobs[index], watched=False)
        running[slot] = index, hub.open(command, lambda event: events.append((slot, event)), slot)
        running[slot][1].send(m.Allow(float("inf")))

    with contextlib.closing(hub):
        # With no screen to draw, the core that is kept for it can train too.
        for slot in range(min(len(waiting), max(1, (spare_cores() + 1) // threads))):
            start(slot)
        while running:
            time.sleep(0.02)
            hub.drain()
            while events:
                slot, event = events.pop(0)
                if isinstance(event, m.Failed):
                    raise (UsageError if event.exit_status == 2 else RunError)(event.text)
                if isinstance(event, m.Notice) and event.warning and slot in running:
                    warn(running[slot][0], event.text)
                if isinstance(event, m.Finished):
                    index, handle = running.pop(slot)
                    handle.send(m.Close())
                    if waiting:
                        start(slot)
                    yield index, event, code
