"""How the games are shown: their pace, whose picture, the grid of copies, and saliency."""

import math
from dataclasses import dataclass

from pgarcade.app.modes.runners import Runners
from pgarcade.app.modes.stepping import next_choice
from pgarcade.data import messages
from pgarcade.data.records.questions import AskSaliency
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun

PACES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, math.inf)
FASTEST_PLAYBACK = 2.0  # a higher pace trains faster, but shows the game no faster
BUFFER_SECONDS = 4
FEW_RUNS = 2
SALIENCY_TOPIC = "saliency"


@dataclass(frozen=True)
class SaliencyRequest:
    run: WatchedRun
    place: tuple[int, int]  # the episode's number and the step, which key the answer


class GameScreen:
    def __init__(self, runners: Runners, pace: float) -> None:
        self._runners = runners
        self.pace = pace
        self.grid = False
        self.saliency = False
        self.swapped = False  # the policy's pixels are the large picture
        self._saliency_request: SaliencyRequest | None = None

    def fps(self, info: EnvInfo) -> float:
        return info.fps * min(self.pace, FASTEST_PLAYBACK)

    @property
    def pace_in_words(self) -> str:
        if self.pace == math.inf:
            return "max"
        return f"×{self.pace:g}"

    def change_pace(self, direction: int) -> None:
        self.pace = next_choice(PACES, self.pace, direction)
        self.order_grid(self._runners.run)
        self._runners.hold()

    def toggle_picture(self) -> None:
        self.swapped = not self.swapped

    def toggle_grid(self) -> None:
        self.grid = not self.grid
        self.order_grid(self._runners.run)

    def order_grid(self, run: WatchedRun) -> None:
        """Tell the worker whether to send the pictures of every copy.

        Where that costs little they are sent anyway, so that the grid opens at once.
        """
        if not self._runners.has_worker(run):
            return
        batches_are_few = len(self._runners.all) <= FEW_RUNS and self.pace < math.inf
        is_builtin = run.info is not None and run.info.builtin
        wanted = self.grid or (batches_are_few and is_builtin)
        self._runners.handles[run].send(messages.Grid(wanted))

    def toggle_saliency(self) -> None:
        info = self._runners.info
        if not info:
            raise UsageError("There is no picture yet.")
        if not info.sees_pixels:
            raise UsageError("This policy sees numbers, not pixels, so it has no saliency map.")
        self.saliency = not self.saliency

    @property
    def awaits_saliency(self) -> bool:
        request = self._saliency_request
        if not request or request.run.failure:
            return False
        answer = request.run.answers.get(SALIENCY_TOPIC)
        return answer is None or answer.key != request.place

    def ask_saliency(self) -> None:
        """Ask for the map of the step on screen, unless a map is still on its way."""
        run = self._runners.run
        episode = run.playhead.episode
        if not self.saliency or not episode or self.awaits_saliency or run.failure:
            return
        request = SaliencyRequest(run, place=(episode.number, run.playhead.step))
        if request == self._saliency_request:
            return
        segment, row = episode.locate(run.playhead.step)
        if segment.inputs is None or segment.seen is None:
            return
        update = int(segment.steps.update[row])
        question = AskSaliency(
            update, segment.inputs[row], picture=segment.seen[row], action=segment.steps.action[row]
        )
        self._runners.send(messages.Ask(request.place, question, SALIENCY_TOPIC))
        self._saliency_request = request

    def play_on(self, run: WatchedRun, seconds: float, feed: bool = True) -> None:
        """Move a replay's playhead. With `feed`, keep a few seconds of play ready ahead of it."""
        playhead = run.playhead
        if not playhead.episode or not run.info:
            return
        fps = self.fps(run.info)
        if not self._lacks_its_saliency(run):
            playhead.advance(seconds, fps, cuts=False)
        is_running_low = playhead.ahead < BUFFER_SECONDS * fps and not playhead.episode.is_over
        if feed and is_running_low and not run.waiting and not run.failure:
            self._runners.request(run, messages.Advance())

    def _lacks_its_saliency(self, run: WatchedRun) -> bool:
        """With saliency on, each picture of the focused run waits for its own map."""
        if not self.saliency or run is not self._runners.run:
            return False
        return run.saliency(of_this_step=True) is None
