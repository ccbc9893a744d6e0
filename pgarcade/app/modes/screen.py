"""How the games are shown: their pace, whose picture, the grid of copies, and saliency."""

import math

from pgarcade.app.modes.runners import Runners
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskSaliency
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun

PACES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, math.inf)
FASTEST_PLAYBACK = 2.0
BUFFER_SECONDS = 4


class GameScreen:
    def __init__(self, runners: Runners, pace: float) -> None:
        self._runners, self.pace = runners, pace
        self.grid = self.saliency = self.swapped = False
        self._asked: tuple[WatchedRun, object] | None = None  # for saliency

    def fps(self, info: EnvInfo) -> float:
        return info.fps * min(self.pace, FASTEST_PLAYBACK)

    def change_pace(self, direction: int) -> None:
        beyond = (each for each in PACES[::direction] if each * direction > self.pace * direction)
        self.pace = next(beyond, self.pace)
        self.order_grid(self._runners.run)
        self._runners.hold()

    def toggle_picture(self) -> None:
        self.swapped = not self.swapped

    def toggle_grid(self) -> None:
        self.grid = not self.grid
        self.order_grid(self._runners.run)

    def order_grid(self, run: WatchedRun) -> None:
        # While batches are few, a built-in game's pictures always come, so its grid opens at once.
        few = len(self._runners.all) <= 2 and self.pace < math.inf
        if handle := self._runners.handles.get(run):
            handle.send(m.Grid(self.grid or bool(few and run.info and run.info.builtin)))

    def toggle_saliency(self) -> None:
        if not (info := self._runners.info):
            raise UsageError("There is no picture yet.")
        if not info.sees_pixels:
            raise UsageError("This policy sees numbers, not pixels, so it has no saliency map.")
        self.saliency = not self.saliency

    @property
    def awaits_saliency(self) -> bool:
        if not self._asked or self._asked[0].failure:
            return False
        got = self._asked[0].answers.get("saliency")
        return not got or got.key != self._asked[1]

    def ask_saliency(self) -> None:
        run, head = self._runners.run, self._runners.run.playhead
        if not self.saliency or not head.episode or self.awaits_saliency or run.failure:
            return
        here, (segment, row) = (head.episode.number, head.step), head.episode.locate(head.step)
        if (run, here) != self._asked and segment.inputs is not None and segment.seen is not None:
            update, action = int(segment.steps.update[row]), segment.steps.action[row]
            asked = AskSaliency(update, segment.inputs[row], segment.seen[row], action)
            self._runners.send(m.Ask(here, asked, "saliency"))
            self._asked = run, here

    def play_on(self, run: WatchedRun, seconds: float, feed: bool = True) -> None:
        """A replay's playhead, with a few seconds of play kept ready ahead of it."""
        head = run.playhead
        if not head.episode or not run.info:
            return
        fps = self.fps(run.info)
        # With saliency on, each picture waits for its own map.
        if not self.saliency or run is not self._runners.run or run.saliency(of_this_step=True):
            head.advance(seconds, fps, cuts=False)
        hungry = head.ahead < BUFFER_SECONDS * fps and not head.episode.is_over
        if feed and hungry and not run.waiting and not run.failure:
            self._runners.request(run, m.Advance())
