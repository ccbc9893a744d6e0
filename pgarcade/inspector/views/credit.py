"""The credit view: rewards flow back to the step that they pay, and become its weight."""

from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector.credit_flow import flow
from pgarcade.inspector.views.figure_view import FigureView, with_figure
from pgarcade.inspector.views.subject import Subject
from pgarcade.render.view import View


class CreditView(FigureView):
    name = "credit"
    command = "view-credit"
    keys = "3"
    help = "Show the credit view in the window"
    animated = True

    def show(self, view: View, subject: Subject, answer: object) -> View:
        figure = flow(subject.reading, subject.step, self.clock)
        spec = subject.reading.spec_at(subject.step)
        return with_figure(view, figure, _caption(spec))


def _caption(spec: RunSpec) -> str:
    if spec.advantage:
        return "Your function turns the episode into a weight for each step."
    if spec.credit == "episode":
        return "Each reward pays every step."
    return "Each reward pays the steps before it."
