"""A job being carried out: the trainer, with its stops and its files."""

import contextlib
import statistics
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pgarcade.data.records.snapshot import Fingerprints, Snapshot
from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, Source, bounded, files_named, target_return
from pgarcade.data.settings.needs import no_effect
from pgarcade.data.settings.remarks import caveats, changes_ahead, ignored_options, moved_defaults
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import INCIDENTAL_SETTINGS, LIVE_SETTINGS, RunSpec, clean
from pgarcade.envs.models import download
from pgarcade.envs.text import task_of
from pgarcade.errors import DivergedError, PgarcadeError, RunError, UsageError
from pgarcade.interrupts import handled_by
from pgarcade.learn import device
from pgarcade.learn.evaluate import evaluate
from pgarcade.learn.plan import plan
from pgarcade.learn.resume import last_good, resumed, snapshot
from pgarcade.learn.trainer import Trainer, Update
from pgarcade.runs.advice import Adviser
from pgarcade.runs.store import library, opening
from pgarcade.runs.store.files import check_apart, check_writable, same_file
from pgarcade.runs.store.fingerprints import fingerprints_of, verified
from pgarcade.runs.store.logs import Logs
from pgarcade.runs.store.saver import Saver

COLLAPSED = (
    "The policy has collapsed: it is certain of every move and plays badly, so it has stopped "
    "exploring. The usual cause is too large a learning rate."
)


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr)


class Training:
    def __init__(
        self, job: Job, watched: bool = False, announce: Callable[[str], None] = _to_stderr
    ) -> None:
        """`announce` hears of a download while it goes on."""
        self.job, self._watched, self._announce = job, watched, announce
        self.notes: list[str] = []  # for the person; whoever shows them empties the list
        self.saved_to: Path | None = None
        self._adviser, self._diverged = Adviser(), False
        self._fingerprints = Fingerprints()  # of the model and the prompts, when they were loaded
        self._went_back_to: int | None = None  # if that fails too, go further back
        with contextlib.ExitStack() as undo:
            self._open(undo)
            self._closers = undo.pop_all()

    def _open(self, undo: contextlib.ExitStack) -> None:
        job = self.job
        named, overwrite = _destination(job)
        check_apart([named, job.trace], files_named(job.options))
        if job.resume:
            check_apart([job.trace], [library.locate(job.resume.checkpoint)])
        if job.trace:
            check_writable(job.trace, job.overwrite)
        self.saver = Saver(named, overwrite, job.autosave)
        undo.callback(self.saver.close)

        if job.resume:
            self.trainer = self._resume(job.resume)
        else:
            self.trainer = Trainer(*self._plan(), self._watched)
        undo.callback(lambda: self.trainer.close())
        info = self.trainer.info
        self.notes += caveats(self.trainer.spec.at(self.trainer.progress.updates), info)
        self.notes += changes_ahead(self.trainer.spec, self.trainer.progress.updates)
        self.target = target_return(job.stops, info)
        self.stops = job.stops if job.open_ended else bounded(job.stops, info)
        self._seconds_before = self.trainer.progress.seconds
        self.remarks = [] if job.in_race else [*self._moved(), *self._ignored()]
        self.notes += self.remarks

        self._logs = Logs(job, info)
        undo.callback(self._logs.close)

    def _plan(self) -> tuple[RunSpec, EnvInfo]:
        spec, info = plan(self.job.options)
        if info.is_text:
            task_of(spec)  # a bad file is refused before any download
            folder = download(spec.model, spec.revision, self._announce)
            if folder.parent.name == "snapshots":  # Hugging Face's cache names it by its commit
                spec = replace(spec, revision=folder.name)
            self._fingerprints = fingerprints_of(spec)
        return spec, info

    def _moved(self) -> list[str]:
        """The defaults that the options moved. A resumed run takes no defaults."""
        if self.job.resume:
            return []
        options = self.job.options | {"device": self.trainer.spec.device}
        return moved_defaults(options, self.trainer.info)

    def _ignored(self) -> list[str]:
        """What was asked for and will do nothing."""
        trainer, progress = self.trainer, self.trainer.progress
        spec = trainer.spec.at(progress.updates) if self.job.resume else trainer.spec
        idle = ignored_options(self.job.options, spec, trainer.info)
        remarks = [no_effect(name, reason) for name, reason in idle.items()]
        if self.job.resume and self.finished:
            remarks.append(
                f"Nothing was trained: this run is already at its stop, with {progress.steps:,} "
                f"steps and {progress.episodes:,} episodes. --steps is the run's total, as are "
                "--episodes and --updates, so give it more than that."
            )
        return remarks

    def _resume(self, source: Source) -> Trainer:
        saved = opening.open_run(source, to_train=True).rewound(source.milestone)
        options = clean(self.job.options)
        options.pop("env", None)
        if source.env_args:  # opening the run has checked them
            options.pop("env_args", None)
        machine = {name: options.pop(name) for name in INCIDENTAL_SETTINGS if name in options}
        if "device" in machine:
            chosen = device.choose_device(machine.pop("device"), saved.info)
            saved = replace(saved, spec=device.moved(saved.spec, saved.progress, chosen))
        saved = replace(saved, spec=replace(saved.spec, **machine))
        differing = {name for name, value in options.items() if getattr(saved.spec, name) != value}
        if "changes" in options:  # they describe the run from its start, not from here on
            planned = [c for c in options.pop("changes") if c["update"] >= saved.progress.updates]
            differing -= {"changes"} if all(c in saved.spec.changes for c in planned) else set()
            options = {name: options[name] for name in differing & options.keys()}
        if fixed := sorted(differing - LIVE_SETTINGS):
            raise UsageError(f"{', '.join(fixed)} cannot change once a run has begun.")
        if saved.progress.updates and not saved.is_exact and not saved.info.is_text:
            self.notes.append("The episodes under way were not saved, so this run starts new ones.")
        self._fingerprints = verified(saved)
        trainer = resumed(saved, self._watched)
        trainer.change({name: value for name, value in options.items() if name in LIVE_SETTINGS})
        return trainer

    @property
    def finished(self) -> bool:
        progress, stops = self.trainer.progress, self.stops
        return (
            (stops.steps is not None and progress.steps >= stops.steps)
            or (stops.episodes is not None and progress.episodes >= stops.episodes)
            or (stops.updates is not None and progress.updates >= stops.updates)
            or (stops.seconds is not None and self.seconds >= stops.seconds)
            or (stops.until is not None and progress.has_reached(self.target))
        )

    @property
    def share_done(self) -> float:
        """Of the way to the nearest stop that can be foreseen."""
        progress, stops = self.trainer.progress, self.stops
        pairs = (
            (progress.steps, stops.steps),
            (progress.episodes, stops.episodes),
            (progress.updates, stops.updates),
            (self.seconds, stops.seconds),
        )
        shares = (done / whole for done, whole in pairs if whole)
        return 1.0 if self.finished else max(shares, default=0.0)

    @property
    def seconds(self) -> float:
        """Spent training since this job began."""
        return self.trainer.progress.seconds - self._seconds_before

    def step(self) -> Update:
        try:
            update = self.trainer.update()
        except DivergedError:
            self._diverged = True
            raise
        update = self._evaluated(update)
        self._logs.add(update.batch, update.stats)
        self.notes += self._adviser.advice(self.trainer, update)
        if self.saver.is_due:
            try:
                self.saver.keep(self.snapshot())
            except RunError as error:
                self.notes.append(str(error))
        return update

    def _evaluated(self, update: Update) -> Update:
        """On copies of the game that are opened for it, so that training's are left alone."""
        trainer, stats = self.trainer, update.stats
        spec = trainer.spec
        if not spec.eval_every or stats.updates % spec.eval_every:
            return update
        seed = spec.seed << 40 | stats.updates
        returns, *_ = evaluate(trainer.policy, spec, spec.eval_episodes, seed, greedy=False)
        mean = statistics.fmean(returns)
        trainer.log.curves.evaluation.add(stats.steps, mean, stats.episodes, stats.updates)
        return update._replace(stats=replace(stats, eval_return=mean))

    def snapshot(self) -> Snapshot:
        return replace(snapshot(self.trainer), fingerprints=self._fingerprints)

    def _last_good(self, but_not: int | None = None) -> Snapshot:
        return replace(last_good(self.trainer, but_not), fingerprints=self._fingerprints)

    def save(self) -> Path:
        if self._diverged:
            raise RunError("The network is not finite. Go back to the last good milestone first.")
        return self.saver.save(self.snapshot())

    def go_back(self) -> None:
        """Return to the last good milestone, at no more than the default learning rate."""
        saved, info = self._last_good(self._went_back_to), self.trainer.info
        verified(saved)  # the model and the prompts are about to be read again
        self._went_back_to = saved.progress.updates
        now = saved.spec.at(saved.progress.updates)
        default_lr = resolve({"recipe": now.recipe}, info).lr
        self.trainer.close()
        self.trainer, self._diverged = resumed(saved, self._watched), False
        self.trainer.change({"lr": min(now.lr, default_lr)})

    def finish(self) -> None:
        """Make the last save and complete the logs, whatever ended the run.

        If any of that fails, one error names each file, and says where the run is kept.
        """
        problems = self._logs.close()
        if problems:
            self.saver.autosaves |= self.job.autosave_on_error
        try:
            self._save_last()
        except RunError as error:
            raise RunError(" ".join([*problems, str(error)])) from error
        if problems:
            raise RunError(" ".join([*problems, self._where_kept]).strip())

    def _save_last(self) -> None:
        if not self.saver.is_wanted:
            return
        if not self._diverged:
            self.saved_to = self.saver.keep(self.snapshot())
        else:  # an earlier save may be further on than the last good milestone
            named = self.saver.named
            keep = self.saver.autosave if named and named.exists() else self.saver.keep
            self.saved_to = keep(self._last_good())

    @property
    def _where_kept(self) -> str:
        return f"The run is kept in {self.saved_to}" if self.saved_to else ""

    def close(self) -> None:
        with self._closers:
            self.finish()

    def run(
        self,
        tell: Callable[[str], None] = lambda note: None,
        go_on: Callable[[UpdateStats], bool] = lambda stats: True,
    ) -> None:
        """Train to the stops. A signal ends the run at its last update, as KeyboardInterrupt.

        Whatever is raised says where the run is kept.
        """
        with stop_requests(lambda: self.trainer.interruptible) as stop:
            try:
                self._train(tell, go_on, stop)
            except BaseException as error:
                self._close_after(error)
                raise
            self.close()

    def _train(
        self,
        tell: Callable[[str], None],
        go_on: Callable[[UpdateStats], bool],
        stop: threading.Event,
    ) -> None:
        while not self.finished:
            told = len(self.notes)
            stats = self.step().stats
            for note in self.notes[told:]:
                tell(note)
            if stop.is_set():
                raise KeyboardInterrupt
            if not go_on(stats):
                return

    def _close_after(self, error: BaseException) -> None:
        """What stopped the run stays the error, even if the last save fails too."""
        self.saver.autosaves |= self.job.autosave_on_error
        try:
            self.close()
        except PgarcadeError as failure:
            add_to_message(error, str(failure))
        else:
            add_to_message(error, self._where_kept)

    @property
    def on_disk(self) -> str:
        """What a sudden end would leave."""
        if latest := self.saver.latest:
            return f"The run is kept as far as step {latest[1]:,}, in {latest[0]}"
        if self.job.resume:
            return f"Nothing was saved since {self.job.resume.checkpoint}, which is unchanged."
        return "Nothing of this run had been saved yet."

    def result(self) -> dict[str, Any]:
        """The fields of `train --json`."""
        progress, spec, curves = self.trainer.progress, self.trainer.spec, self.trainer.log.curves
        return {
            "env": spec.env,
            "recipe": spec.at(progress.updates).recipe,
            "seed": spec.seed,
            "steps": progress.steps,
            "updates": progress.updates,
            "episodes": progress.episodes,
            "mean_return": progress.mean_return,
            "reached": progress.has_reached(self.target),
            "seconds": progress.seconds,
            "steps_per_second": progress.steps / progress.seconds if progress.seconds else 0.0,
            "steps_to_goal": progress.steps_to_goal,
            "eval_curve": curves.evaluation.points.tolist(),
            **({"kl": curves.kl.points[-1, 1].item()} if len(curves.kl) else {}),
            "sees": self.trainer.info.sees,
            "checkpoint": str(self.saved_to) if self.saved_to else None,
        }


def add_to_message(error: BaseException, text: str) -> None:
    """Somebody else's error keeps its type and its arguments, and shows the text as a note."""
    if not text:
        return
    if isinstance(error, PgarcadeError):
        error.args = (f"{error}\n{text}",)
    else:
        error.add_note(text)


def _destination(job: Job) -> tuple[Path | None, bool]:
    """The named file that the run is kept in, and whether it may already exist."""
    if not job.resume or job.resume.milestone != -1 or not job.in_place:
        return job.out, job.overwrite
    origin = library.locate(job.resume.checkpoint)
    if not origin.is_file() or library.is_shipped(origin):
        return job.out, job.overwrite
    out = job.out or origin
    return out, job.overwrite or same_file(out, origin)


@contextlib.contextmanager
def stop_requests(interruptible: Callable[[], bool]) -> Iterator[threading.Event]:
    """Turn Ctrl-C, SIGTERM and a closed terminal into an event, or at once where that is safe."""
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        stop.set()
        if interruptible():
            raise KeyboardInterrupt

    with handled_by(on_signal):
        yield stop
