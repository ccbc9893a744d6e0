"""A run answers the app's commands about one run: in training, or being replayed."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes, Refusal
from pgarcade.data.records.segment import answers_of
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.remarks import caveats
from pgarcade.errors import DivergedError, PgarcadeError, UsageError
from pgarcade.export import export
from pgarcade.lab.truth.answers import Answerer
from pgarcade.lab.truth.exact import exact_return
from pgarcade.lab.truth.network import pushes
from pgarcade.learn.policy import Policy
from pgarcade.learn.replay import PastPolicies, Replayer
from pgarcade.learn.trainer import Update
from pgarcade.runs.camera import Camera
from pgarcade.runs.store import library
from pgarcade.runs.training import COLLAPSED, Training

Emit = Callable[[object], None]


class HostedRun:
    allowed = 0.0
    _camera: Any = None  # if nobody watches, or there is no picture

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.answering: dict[str, Iterator[m.Answer | None]] = {}  # by topic

    @property
    def behind(self) -> float | None:
        """Its steps so far, if it has training to do."""
        return None

    @property
    def interruptible(self) -> bool:
        return True

    def handle(self, command: object) -> None:
        match command:
            case m.Allow(steps):
                self.allowed = steps
            case m.Grid(wanted) if self._camera:
                self._camera.grid = wanted
            case m.Ask(topic=topic):
                self.answering.pop(topic, None)
                if command.question:
                    self.answering[topic] = self._replies(command)
            case m.Change() | m.Save():
                raise UsageError("This is a replay: nothing is being learned, changed or lost.")
            case m.Export(suffix, choices):
                run = self.snapshot()
                path = library.new_path("exports", run.spec, suffix)
                remark = export(run, path, **choices)
                self.emit(m.Notice(f"Exported {path} {remark}"))

    def answers(self, question: object) -> Iterator[object]:
        return self._answerer.answers(question)

    def _replies(self, asked: m.Ask) -> Iterator[m.Answer | None]:
        latest = None
        try:
            for answer in self.answers(asked.question):
                latest = answer or latest
                yield m.Answer(asked.key, answer, False, asked.topic) if answer else None
        except PgarcadeError as error:
            latest = Refusal(str(error))
        yield m.Answer(asked.key, latest, True, asked.topic)

    def answer_more(self) -> None:
        """A little more work on each open question."""
        for topic in list(self.answering):
            replies = self.answering.pop(topic)  # so that one that fails is not tried for ever
            if reply := next(replies):
                self.emit(reply)
            if not (reply and reply.final):
                self.answering[topic] = replies

    def announce(self, run: Snapshot) -> None:
        if run.info.no_picture:
            self.emit(m.Notice(run.info.no_picture, warning=True))
        self._answerer = Answerer(run.info, self.policy_at, self.snapshot)
        marks = tuple(m.Mark(each.updates, each.steps, each.mean_return) for each in run.milestones)
        self.emit(m.Ready(run.spec, run.info, run.curves, marks))

    def advance(self, requested: bool = False) -> None:
        raise NotImplementedError

    def snapshot(self) -> Snapshot:
        raise NotImplementedError

    def policy_at(self, update: int) -> tuple[Policy, int]:
        """The policy of that update or, if it is gone, the latest; and which it is."""
        raise NotImplementedError

    def close(self) -> str:
        return ""


class HostedTraining(HostedRun):
    def __init__(self, command: m.Train, emit: Emit) -> None:
        super().__init__(emit)
        self._watched, self._on_disk, self._exporting = command.watched, "", False
        self.training = Training(command.job, command.watched, lambda text: emit(m.Notice(text)))
        self._begin()

    def _begin(self) -> None:
        trainer = self.training.trainer
        self._camera = Camera(trainer) if self._watched and not trainer.info.is_text else None
        self._past = PastPolicies(trainer)
        self._failed = self._reported = False
        self._standing: m.Ask | None = None  # asked again after every update
        self._last: Update | None = None
        self.announce(self.snapshot())
        self._report()

    @property
    def behind(self) -> float | None:
        steps = self.training.trainer.progress.steps
        return None if self._failed or self.training.finished or steps >= self.allowed else steps

    @property
    def interruptible(self) -> bool:
        return self.training.trainer.interruptible or self._exporting

    def handle(self, command: object) -> None:
        match command:
            case m.Advance() if self.training.finished or self._failed:
                self.emit(m.Played(None, requested=True))  # it was asked before the news arrived
            case m.Advance():
                self.advance(requested=True)
            case m.Change(settings):
                trainer = self.training.trainer
                trainer.change(settings)
                now = trainer.spec.at(trainer.progress.updates)
                self.emit(m.Changed(now, trainer.spec.change_marks()))
                if "reward_offset" in settings:
                    self.training.notes += caveats(now, trainer.info)
            case m.Ask(question=question, topic="exact"):
                self._standing = command if question else None
                self._solve()
            case m.Save():
                self.emit(m.Notice(f"Saved {self.training.save()}"))
                self._report()
            case m.GoBack():
                self.training.go_back()
                self._begin()
                trainer = self.training.trainer
                update = trainer.progress.updates
                self.emit(
                    m.Notice(f"Back at update {update}, with lr {trainer.spec.at(update).lr:g}.")
                )
            case _:
                self._exporting = isinstance(command, m.Export)
                try:
                    super().handle(command)
                finally:
                    self._exporting = False

    def advance(self, requested: bool = False) -> None:
        trainer = self.training.trainer
        was_collapsed = trainer.log.health.collapsed
        if self._watched:
            self._past.remember()
        try:
            self._last = None
            self._last = batch, stats, rollout = self.training.step()
        except PgarcadeError as error:
            self._failed = True
            self.emit(m.Failed(str(error), isinstance(error, DivergedError)))
            return
        segment = self._camera.segment(batch, rollout, True) if self._camera else None
        if self._watched and trainer.log.group:
            segment = answers_of(trainer.log.group, trainer.spec)[0]
        self.emit(m.Played(segment, stats, requested, trainer.log.health.collapsed))
        self._solve()
        # A race lets a collapsed run go on: that is its result.
        if trainer.log.health.collapsed and not was_collapsed:
            if self.training.job.open_ended and not self.training.finished:
                self.emit(m.Failed(COLLAPSED, can_go_back=True))
            elif self.training.job.open_ended or not self._watched:
                self.training.notes.append(COLLAPSED)
        self._report()

    def _solve(self) -> None:
        if self._standing:
            trainer = self.training.trainer
            answer = trainer.progress.steps, exact_return(trainer.policy)
            self.emit(m.Answer(self._standing.key, answer, True, self._standing.topic))

    def answers(self, question: object) -> Iterator[object]:
        if not isinstance(question, AskPushes):
            yield from super().answers(question)
        elif self._last:
            before, update = self.policy_at(self._last.stats.updates - 1)
            is_kept = update == self._last.stats.updates - 1
            yield pushes(self.training.trainer, self._last, before if is_kept else None)
        else:
            raise UsageError("No update has been made yet. Press n for one.")

    def _report(self) -> None:
        while self.training.notes:
            self.emit(m.Notice(self.training.notes.pop(0), warning=True))
        if self.training.finished and not self._reported:
            self._reported = True
            try:
                self.training.finish()
            except PgarcadeError as error:  # closing tries again, and reports its own failure
                if self._watched:
                    self.emit(m.Notice(str(error), warning=True))
            self.emit(m.Finished(self.training.result(), self.training.trainer.log.curves))
        if self.training.saver.is_wanted and self.training.on_disk != self._on_disk:
            self._on_disk = self.training.on_disk
            self.emit(m.Kept(self._on_disk))

    def snapshot(self) -> Snapshot:
        return self.training.snapshot()

    def policy_at(self, update: int) -> tuple[Policy, int]:
        return self._past.at(update)

    def close(self) -> str:
        self.training.close()
        kept = [f"The run is kept in {self.training.saved_to}"] if self.training.saved_to else []
        return " ".join([*self.training.notes, *kept])


class HostedReplay(HostedRun):
    def __init__(self, saved: Snapshot, by_hand: bool, emit: Emit) -> None:
        super().__init__(emit)
        self._by_hand, self._action = by_hand, 0
        self.replayer = Replayer(saved, by_hand)
        self._camera = Camera(self.replayer.trainer)
        self.announce(replace(saved, info=self.replayer.trainer.info))

    def handle(self, command: object) -> None:
        match command:
            case m.Take(milestone, seed, _) if self._by_hand:
                self.replayer.begin(milestone, seed)
                self.replayer.collector.choose = self._by_the_person
                self.emit(m.Standing(self._camera.standing()))
            case m.Take(milestone, seed, greedy):
                self.replayer.begin(milestone, seed, greedy)
                self.advance(requested=True)
            case m.Advance(action):
                self._action = action or 0
                self.advance(requested=True)
            case _:
                super().handle(command)

    def _by_the_person(self, parameters: np.ndarray) -> np.ndarray:
        return self.replayer.trainer.policy.distribution.by_hand(self._action, parameters)

    def advance(self, requested: bool = False) -> None:
        try:
            batch, rollout = self.replayer.advance()
        except PgarcadeError as error:
            self.emit(m.Failed(str(error)))
            return
        segment = self._camera.segment(batch, rollout, False)
        steps = segment.steps
        if self._by_hand:
            unknown = steps.ratio  # no estimator weighs a person's moves
            steps = replace(steps, credit=unknown, baseline=unknown, weight=unknown, value=unknown)
            self.emit(m.Standing(self._camera.standing()))
        self.emit(m.Played(replace(segment, steps=steps), requested=requested))

    def snapshot(self) -> Snapshot:
        return self.replayer.saved

    def policy_at(self, update: int) -> tuple[Policy, int]:
        milestones = self.replayer.saved.milestones
        there = next((each for each in milestones if each.updates == update), milestones[-1])
        policy = copy.deepcopy(self.replayer.trainer.policy)
        policy.load_arrays(there.weights)
        return policy, there.updates

    def close(self) -> str:
        self.replayer.close()
        return ""


class HostedAnswers(HostedRun):
    """A language model's recorded groups. Replaying them needs no model."""

    def __init__(self, saved: Snapshot, emit: Emit) -> None:
        super().__init__(emit)
        self._saved = saved
        self.announce(saved)

    def handle(self, command: object) -> None:
        if isinstance(command, m.Take):
            first, *_ = self._saved.answers(command.milestone, command.greedy)
            self.emit(m.Played(first, requested=True))
        else:
            super().handle(command)

    def snapshot(self) -> Snapshot:
        return self._saved
