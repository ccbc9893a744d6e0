"""The update view: the steps that one update pushed hardest, before and after it."""

from dataclasses import replace

from pgarcade.data.records.questions import Pushes
from pgarcade.inspector.views.figure_view import FigureView
from pgarcade.inspector.views.subject import Question, Subject
from pgarcade.render.figures import HardestPushes
from pgarcade.render.view import View


class UpdateView(FigureView):
    name = "update"
    command = "view-update"
    keys = "4"
    help = "Show the update view in the window"
    shows_the_episode = False

    def question(self, subject: Subject) -> Question:
        key, asked = subject.pushes
        return Question(topic=id(subject.run), detail=key, asked=asked)

    def show(self, view: View, subject: Subject, answer: Pushes | None) -> View:
        if not answer:
            return view
        figure = HardestPushes.of(answer)
        return replace(view, figure=figure, note=_caption(answer), note_explains=True)


def _caption(pushes: Pushes) -> str:
    if not (pushes.up or pushes.down or pushes.lost):
        return "No step was pushed anywhere: its weight was 0, or its chance did not move."
    return (
        "Each picture is one step. All steps share one network, so "
        f"{pushes.lost:.0%} of the batch moved the other way."
    )
