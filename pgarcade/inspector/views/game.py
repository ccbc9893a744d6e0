"""The view that shows the game itself. Every other view derives from it."""

from typing import Any

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.inspector.views.subject import Question, Subject
from pgarcade.render.view import View


class RunView:
    """The app sends a view's `question` to the worker, and passes the answer to its `show`.

    Either method may raise UsageError, to say why there is nothing to show.
    """

    name = "game"  # in a script's `view =`, and in `export --view`
    command = "view-game"
    keys = "1"  # with spaces between
    help = "Show the game view in the window"
    label = ""  # in the footer, which leaves out a view that has none

    needs_pause = False
    animated = False  # it is drawn again as `clock` runs, even in a pause
    side_by_side = False  # it shows all of a race's runs at once
    shows_the_episode = True  # so `export --step` and `--greedy` bear on it

    def __init__(self) -> None:
        self.clock = 0.0  # seconds since the view, or its answer, was new

    @classmethod
    def works_for(cls, info: EnvInfo) -> bool:
        """Whether the view is offered for this environment."""
        return True

    @classmethod
    def check_works_for(cls, info: EnvInfo) -> None:
        if cls.works_for(info):
            return
        info.check_is_game(f"The {cls.name} view")
        raise UsageError(f"The {cls.name} view has nothing to show of {info.title}.")

    def question(self, subject: Subject) -> Question | None:
        """What the view needs from the network, if anything."""
        return None

    def asking(self, subject: Subject) -> None:
        """Called when the question is sent."""

    def hear(self, answer: object) -> None:
        """Called when an answer to the latest question comes."""

    def show(self, view: View, subject: Subject, answer: Any) -> View:
        """`answer` is None until one has come. Its type depends on the view's question."""
        return view
