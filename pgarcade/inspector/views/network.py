"""The network view: what goes in at this step, the units that respond, and what comes out."""

from dataclasses import dataclass, replace

from pgarcade.data.records.questions import Activity, AskActivity
from pgarcade.errors import UsageError
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.views.figure_view import FigureView, with_figure
from pgarcade.inspector.views.subject import Question, Subject
from pgarcade.render.figures import Network
from pgarcade.render.view import Panel, View


@dataclass(frozen=True)
class AskedStep:
    """The step that a question was about. In live play the playhead has soon left it."""

    panel: Panel | None
    update: int  # of the policy that played it


class NetworkView(FigureView):
    name = "network"
    command = "view-network"
    keys = "2"
    help = "Show the network view in the window"

    def __init__(self) -> None:
        super().__init__()
        self._asked: AskedStep | None = None
        self._answered: AskedStep | None = None
        self._activity: Activity | None = None

    def question(self, subject: Subject) -> Question:
        segment, row = subject.reading.episode.locate(subject.step)
        if segment.inputs is None:
            raise UsageError("This step's picture is no longer kept.")
        asked = AskActivity(update=int(segment.steps.update[row]), inputs=segment.inputs[row])
        return Question(topic=(subject.episode_key, subject.step), detail=None, asked=asked)

    def asking(self, subject: Subject) -> None:
        update = int(subject.reading.steps.update[subject.run.playhead.row])
        self._asked = AskedStep(panel_of(subject.run), update)

    def hear(self, answer: object) -> None:
        """In live play the next question follows at once, so keep this answer with its step."""
        if isinstance(answer, Activity):
            self._answered = self._asked
            self._activity = answer

    def show(self, view: View, subject: Subject, answer: object) -> View:
        answered = self._answered
        if not answered or not answered.panel or not self._activity:
            return view
        is_another_network = self._activity.update != answered.update
        if is_another_network and answered.panel.step == subject.step:
            raise UsageError(f"The network of update {answered.update:,} is no longer kept.")
        view = replace(view, panels=(answered.panel,))
        return with_figure(view, Network(self._activity), _caption(subject))


def _caption(subject: Subject) -> str:
    reading = subject.reading
    segment = reading.episode.segment_at(subject.step)
    given = "The state's numbers go in"
    if reading.info.sees_pixels:
        given = "Pixels go in"
    taken = "one action is drawn"
    if segment.greedy:
        taken = "the likeliest action is taken"
    return f"{given}, {reading.pi.output_name} comes out, and {taken}."
