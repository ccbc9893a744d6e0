"""What the modes that train have in common."""

from functools import partial

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.pacer import Pacer
from pgarcade.app.modes.play import play_over
from pgarcade.data import messages
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.records.segment import Segment
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.runs.hub import Hub

READING_SECONDS = 3  # for each picture of the update view, while training goes on


class LearningMode(GameMode):
    learns = True

    def __init__(self, hub: Hub, pace: float = 1.0) -> None:
        super().__init__(hub, pace)
        self.pacer = Pacer(self.runners, self.screen)
        self.play_by_hand = partial(play_over, self)
        self._awaits_one_update = False

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        match event:
            case messages.Ready():
                self.pacer.horizon = max(self.pacer.horizon, run.steps)
            case messages.Failed():
                self.runners.allow(run, 0)
            case messages.Played(segment, requested=True) if segment and self._awaits_one_update:
                self._awaits_one_update = False
                self.inspection.just_updated = True
                _go_to_longest_episode(run, segment)

    def pushes_question(self) -> tuple[object, AskPushes]:
        """A new key asks the question again, so the key changes when the picture should."""
        updates = self.run.stats.updates if self.run.stats else 0
        if self.paused or self.run.finished or not updates:
            return updates, AskPushes()
        pictures_so_far = self.viewer.view.clock // READING_SECONDS
        key = -1 - pictures_so_far  # negative, so that it never equals a count of updates
        return key, AskPushes()

    def refuse_if_finished(self) -> None:
        if self.run.finished:
            raise UsageError("This run has come to its stop, so it makes no more updates.")

    def one_update(self) -> None:
        """Make a single update while paused, and inspect the batch that it learned from."""
        self.refuse_if_finished()
        run = self.run
        if not run.waiting and not run.failure and self.runners.has_worker(run):
            self.runners.request(run, messages.Advance())
        self._awaits_one_update = True

    def save(self) -> None:
        self.runners.send(messages.Save())


def _go_to_longest_episode(run: WatchedRun, segment: Segment) -> None:
    """Put the playhead where the episode with the most steps in this segment enters it."""
    steps = segment.steps
    longest = max(steps.by_episode(), key=lambda rows: rows.stop - rows.start)
    for episode in run.history.episodes:
        if episode.number == steps.episode[longest.start]:
            run.playhead.go(episode, int(steps.step[longest.start]))
