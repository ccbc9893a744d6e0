"""The futures view: this step is played again many times, with each of the actions."""

from dataclasses import replace

from pgarcade.data.records.questions import AskFutures, Futures, Truth
from pgarcade.errors import UsageError
from pgarcade.inspector import deserved
from pgarcade.inspector.views.figure_view import FigureView
from pgarcade.inspector.views.subject import Question, Subject
from pgarcade.render.figures import ManyFutures
from pgarcade.render.view import View

FUTURES_SECONDS = 4  # that the futures take to play out on screen


class FuturesView(FigureView):
    name = "futures"
    command = "futures"
    keys = "D"
    help = "Replay this step many times"
    needs_pause = True
    animated = True

    def question(self, subject: Subject) -> Question:
        asked = deserved.question(subject.reading, subject.step, AskFutures)
        topic = (subject.episode_key, asked.gamma, subject.step)
        return Question(topic=topic, detail=None, asked=asked)

    def hear(self, answer: object) -> None:
        self.clock = 0

    def show(self, view: View, subject: Subject, answer: Futures | Truth | None) -> View:
        if isinstance(answer, Truth):  # the worker's reply when it no longer has the step's policy
            raise UsageError(deserved.GONE)
        if not answer:
            return view
        reading = subject.reading
        row = subject.run.playhead.row
        happened = None
        if reading.episode.end:
            happened = float(reading.reward_to_go[row])
        figure = ManyFutures(
            futures=answer,
            actions=reading.pi.alternatives,
            chosen=int(deserved.taken(reading)[row]),
            happened=happened,
            progress=min(self.clock / FUTURES_SECONDS, 1),
        )
        return replace(view, figure=figure)
