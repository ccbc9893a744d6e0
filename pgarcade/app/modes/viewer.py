"""Which view of a run is on, and the worker's answers to that view's questions."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, cast

from pgarcade.app.modes.runners import Runners
from pgarcade.data import messages
from pgarcade.data.records.questions import Refusal, Truth
from pgarcade.errors import UsageError
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.views import RunView, Subject, TruthView
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import View

VIEW_TOPIC = "view"
AHEAD_SECONDS = 0.2  # into a pause. By then the inspector has been drawn
RowChooser = Callable[[Truth, Reading], int]


class QuestionKey(NamedTuple):
    """Changes whenever the question does. The worker sends it back with each answer."""

    view: str
    topic: object
    detail: object


class KeyedQuestion(NamedTuple):
    key: QuestionKey
    asked: object


class Viewer:
    def __init__(self, runners: Runners) -> None:
        self._runners = runners
        self.view = RunView()
        self.seeking: RowChooser | None = None  # a jump that waits for the true advantages
        self._sent_key: QuestionKey | None = None  # of the latest question
        self._asked_of: WatchedRun | None = None  # None until this view has asked
        self._paused_seconds = 0.0

    def is_showing(self, view_type: type[RunView]) -> bool:
        return type(self.view) is view_type

    @property
    def shows_game(self) -> bool:
        return self.is_showing(RunView)

    def look(self, view_type: type[RunView]) -> None:
        self.view = view_type()
        self.seeking = None
        self._asked_of = None

    def seek(self, choose_row: RowChooser) -> None:
        """Show the truth and, once it is known, jump to the row that is chosen from it."""
        self.view = TruthView()
        self.seeking = choose_row

    def hear(self, answer: messages.Answer) -> None:
        if answer.topic == VIEW_TOPIC and answer.key == self._sent_key and self._asked_of:
            self.view.hear(answer.answer)

    def is_answered(self, subject: Subject | None, paused: bool) -> bool:
        question = self._question(self.view, subject)
        if not question:
            return True
        answered = _answered_key(self._runners.run)
        if paused:
            return answered == question.key
        # In live play the question changes with each step, so any answer for this view will do.
        return answered is not None and answered.view == question.key.view

    def ask(self, subject: Subject | None, paused: bool, seconds: float) -> None:
        """Keep the worker on the question that the view has now. Called on every tick."""
        self._paused_seconds = self._paused_seconds + seconds if paused else 0.0
        question = self._question(self.view, subject) or self._question_ahead(subject)
        if subject and question:
            if self._is_worth_sending(question.key, paused):
                self._send(question, subject)
        elif self._sent_key:
            self._withdraw()
        if self.seeking and subject:
            is_awaited = question and _answered_key(self._runners.run) != question.key
            if not is_awaited:
                self._jump(self.seeking, subject)

    def show(self, view: View, subject: Subject) -> View:
        """The game's View, with this view's figure or with the reason why there is none."""
        try:
            self.view.question(subject)  # raises if the view cannot be shown
            return self.view.show(view, subject, self._answer(subject.run))
        except UsageError as error:
            return replace(view, note=str(error))

    def _question(self, view: RunView, subject: Subject | None) -> KeyedQuestion | None:
        if not subject or not self._runners.has_worker(subject.run):
            return None
        try:
            question = view.question(subject)
        except UsageError:
            return None  # `show` gives the reason
        if not question:
            return None
        key = QuestionKey(view.name, question.topic, question.detail)
        return KeyedQuestion(key, question.asked)

    def _question_ahead(self, subject: Subject | None) -> KeyedQuestion | None:
        """An exact truth is cheap. It is fetched early in a pause, so that it can show at once."""
        is_due = self.shows_game and self._paused_seconds >= AHEAD_SECONDS
        if not (is_due and subject and subject.reading.info.solvable):
            return None
        question = self._question(TruthView(), subject)
        if not question:
            return None
        for_any_step = question.key._replace(detail=None)
        return KeyedQuestion(for_any_step, question.asked)

    def _is_worth_sending(self, key: QuestionKey, paused: bool) -> bool:
        if key == self._sent_key and self._asked_of:
            return False
        if paused:
            return True
        # A new question cancels the last. In live play, asking at each step would cancel them all.
        run = self._runners.run
        last_is_unanswered = self._sent_key is not None and _answered_key(run) != self._sent_key
        return not (last_is_unanswered and self._asked_of is run)

    def _send(self, question: KeyedQuestion, subject: Subject) -> None:
        self._sent_key = question.key
        self._asked_of = self._runners.run
        self.view.asking(subject)
        # As a plain tuple, the key does not make the worker import this module.
        self._runners.send(messages.Ask(tuple(question.key), question.asked, VIEW_TOPIC))

    def _withdraw(self) -> None:
        self._sent_key = None
        self._asked_of = self._runners.run
        self._runners.send(messages.Ask(None, None, VIEW_TOPIC))

    def _jump(self, choose_row: RowChooser, subject: Subject) -> None:
        self.seeking = None
        run = self._runners.run
        truth = self._answer(run)
        if isinstance(truth, Truth):
            episode = subject.reading.episode
            row = choose_row(truth, subject.reading)
            run.playhead.go(episode, episode.first + row)

    def _answer(self, run: WatchedRun) -> object:
        """The latest answer, if it is for this view and on the topic of the latest question."""
        answered = _answered_key(run)
        sent = self._sent_key
        if not answered or not sent:
            return None
        is_for_this_view = answered.view == sent.view == self.view.name
        if not is_for_this_view or answered.topic != sent.topic:
            return None
        answer = run.answers[VIEW_TOPIC].answer
        if isinstance(answer, Refusal):
            raise UsageError(answer.text)
        return answer


def _answered_key(run: WatchedRun) -> QuestionKey | None:
    """The key of the last question about a view that this run's worker answered."""
    answer = run.answers.get(VIEW_TOPIC)
    if not answer or not answer.key:
        return None
    view, topic, detail = cast(tuple[str, object, object], answer.key)
    return QuestionKey(view, topic, detail)
