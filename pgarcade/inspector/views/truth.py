"""The truth view: what each action deserved at this step, beside the weight that it got."""

from dataclasses import replace

from pgarcade.data.records.questions import Truth
from pgarcade.inspector import deserved
from pgarcade.inspector.views.figure_view import FigureView
from pgarcade.inspector.views.subject import Question, Subject
from pgarcade.render.view import View


class TruthView(FigureView):
    name = "truth"
    command = "truth"
    keys = "d"
    help = "What each action deserved"
    label = "truth"
    needs_pause = True

    def question(self, subject: Subject) -> Question:
        """An answer covers the whole episode. The step only says where to work first."""
        asked = deserved.question(subject.reading, subject.step)
        return Question(topic=(subject.episode_key, asked.gamma), detail=subject.step, asked=asked)

    def show(self, view: View, subject: Subject, answer: Truth | None) -> View:
        if not answer:
            return view
        return replace(view, figure=deserved.deserved(answer, subject.reading, subject.step))
