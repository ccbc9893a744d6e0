"""What a race's worker does with a job, and what it sends back.

Only the workers import the trainer, so the command that waits for them never loads torch.
"""

from dataclasses import dataclass

from pgarcade.data.messages import Finished
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Job
from pgarcade.errors import PgarcadeError, RunError


@dataclass(frozen=True)
class ReportedRun:
    """A run's figures without its network, which is all that the command prints."""

    figures: Finished
    notes: list[str]
    fingerprint: str = ""  # of the code that made the run, if that was on another machine


@dataclass(frozen=True)
class WholeRun:
    """A run that a Python program can go on using."""

    snapshot: Snapshot
    advice: list[str]


def train_and_report(job: Job) -> ReportedRun:
    """Every error is one of pgarcade's own, which the command shows without a traceback."""
    try:
        return _train_and_report(job)
    except PgarcadeError:
        raise
    except Exception as error:
        raise RunError(f"The trainer failed: {type(error).__name__}: {error}") from error


def _train_and_report(job: Job) -> ReportedRun:
    from pgarcade.runs.training import COLLAPSED, Training

    training = Training(job)

    def note_a_collapse(_: object) -> bool:
        if training.trainer.log.health.collapsed and COLLAPSED not in training.notes:
            training.notes.append(COLLAPSED)
        return True  # a collapsed run goes on, since that is its result

    training.run(go_on=note_a_collapse)
    figures = Finished(training.result(), training.trainer.log.curves)
    return ReportedRun(figures, training.notes)


def train_and_return(job: Job) -> WholeRun:
    from pgarcade.runs.training import Training

    advice: list[str] = []
    training = Training(job)
    training.run(tell=advice.append)
    return WholeRun(training.snapshot(), advice)
