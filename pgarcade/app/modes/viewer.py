"""Which view of a run is on, and the worker's answers to its questions."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pgarcade.app.modes.runners import Runners
from pgarcade.data import messages as m
from pgarcade.data.records.questions import Refusal, Truth
from pgarcade.errors import UsageError
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.views import VIEWS, RunView, Subject, TruthView
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import View

Rule = Callable[[Truth, Reading], int]  # chooses a row


class Viewer:
    def __init__(self, runners: Runners) -> None:
        self._runners = runners
        self.view = RunView()
        self.seeking: Rule | None = None  # a jump that waits for the truth
        self._key: Any = None  # of the latest question
        self._asked_of: WatchedRun | None = None

    def look(self, name: str) -> None:
        self.view, self.seeking, self._asked_of = VIEWS[name](), None, None

    def seek(self, rule: Rule) -> None:
        self.view, self.seeking = TruthView(), rule

    def hear(self, got: m.Answer) -> None:
        if got.topic == "view" and got.key == self._key and self._asked_of:
            self.view.hear(got.answer)

    def _question(self, subject: Subject | None) -> tuple[Any, object]:
        """A key that changes whenever the question does, and the question, if there is one."""
        if subject and subject.run in self._runners.handles:
            with contextlib.suppress(UsageError):  # `show` says why
                if asked := self.view.question(subject):
                    return (self.view.name, asked.topic, asked.detail), asked.asked
        return None, None

    def is_answered(self, subject: Subject | None, paused: bool) -> bool:
        """In live play the question changes with each step, so any answer will do."""
        key = self._question(subject)[0]
        got: Any = self._runners.run.answers.get("view")
        return not key or bool(got and (got.key == key if paused else got.key[0] == key[0]))

    def ask(self, subject: Subject | None, paused: bool) -> None:
        run, (key, question) = self._runners.run, self._question(subject)
        got = run.answers.get("view")
        still_due = self._key and not (got and got.key == self._key)
        hurried = not paused and still_due and key and self._asked_of is run
        if (key != self._key or (key and not self._asked_of)) and not hurried:
            self._key, self._asked_of = key, run
            if subject and key:
                self.view.asking(subject)
            self._runners.send(m.Ask(key, question))
        if self.seeking and subject and (not key or (got and got.key == key)):
            rule, self.seeking = self.seeking, None
            if isinstance(truth := self._answer(run), Truth):
                episode = subject.reading.episode
                run.playhead.go(episode, episode.first + rule(truth, subject.reading))

    def _answer(self, run: WatchedRun) -> object:
        got: Any = run.answers.get("view")
        if not got or not self._key or got.key[:2] != self._key[:2] or got.key[0] != self.view.name:
            return None
        if isinstance(got.answer, Refusal):
            raise UsageError(got.answer.text)
        return got.answer

    def show(self, view: View, subject: Subject) -> View:
        """The game's View, with this view's figure or the reason why there is none."""
        try:
            self.view.question(subject)
            return self.view.show(view, subject, self._answer(subject.run))
        except UsageError as error:
            return replace(view, note=str(error))
