"""A person plays, and then the policy plays the same game."""

from collections import deque
from dataclasses import replace
from typing import Any

from pgarcade.app.modes.game import EXPORTS, GameMode
from pgarcade.data import messages as m
from pgarcade.data.settings.env_info import SCORING_STEPS
from pgarcade.data.settings.job import Source
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import Panel, View
from pgarcade.runs.hub import Hub
from pgarcade.text import score

HUMAN_SPEED = 1 / 3  # of the speed at which a policy is shown
# For each key, the names of the actions that it may stand for, in order of preference.
KEY_ACTIONS = {
    "left": ("left", "west", "torque −1"),
    "right": ("right", "east", "torque +1"),
    "up": ("up", "forward", "north", "main", "right"),
    "down": ("down", "south", "left"),
    "enter": ("fire", "toggle"),
}
IDLE_ACTIONS = ("stay", "noop", "none", "coast", "done")


class PlayMode(GameMode):
    activity = "play"
    exports = {name: each for name, each in EXPORTS.items() if each[0] == ".csv"}  # noqa: RUF012

    def __init__(
        self, hub: Hub, source: Source | dict[str, Any], seed: int = 0, pace: float = 1.0
    ) -> None:
        super().__init__(hub, pace)
        self.seed = seed
        self.person = self.runners.add(WatchedRun("You", share=0.5), m.Load(source, by_hand=True))
        name = "The policy" if isinstance(source, Source) else "An untrained policy"
        self.policy = self.runners.add(WatchedRun(name, share=0.5), m.Load(source))
        self.phase = "ready"  # then playing, over and duel
        self.reveals = True  # whether the duel follows by itself
        self.moves: list[int] = []
        self._pressed: deque[int] = deque(maxlen=2)
        self._owed = 0.0
        self._rerun: list[int] = []

    @property
    def shown(self) -> list[WatchedRun]:
        return self.runners.all if self.phase == "duel" else [self.person]

    @property
    def settled(self) -> bool:
        if self.phase == "ready":
            return self.person.standing is not None and not self._rerun
        return super().settled

    @property
    def complete(self) -> bool:
        shown = all(run.playhead.has_ended for run in self.runners.all)
        return self.phase == "over" or (self.phase == "duel" and (shown or self._scored()))

    def _scored(self) -> bool:
        return all(self._until_scored(run) <= 0 for run in self.runners.all)

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        if run is self.person and isinstance(event, m.Ready):
            self.runners.handles[run].send(m.Take(-1, self.seed))
            if self._rerun:
                self.phase = "playing"
        elif isinstance(event, m.Played) and (episode := run.playhead.episode):
            if self.info and self.info.endless and episode.last + 1 >= SCORING_STEPS:
                run.history.abandon()
            if run is self.person:
                run.playhead.go(episode, episode.last)
                if episode.is_over:
                    self._finish()
                elif self._rerun:
                    self._act(self._rerun.pop(0))

    def rerun(self, seed: int, moves: list[int]) -> None:
        """Take the moves of an earlier game, in place of the keys."""
        self.seed, self._rerun = seed, list(moves)

    def press(self, key: str = "enter") -> None:
        """An arrow, enter, or an action's number."""
        if not self.info or self.paused:
            return
        if self.phase in ("over", "duel"):
            if key == "enter":
                self._again()
            return
        names = self._names
        meant = [names.index(name) for name in KEY_ACTIONS.get(key, ()) if name in names]
        if key.isdigit() and 0 < int(key) <= len(names):
            meant = [int(key) - 1]
        self._pressed.extend(meant[:1])
        self.phase = "playing"

    @property
    def _names(self) -> tuple[str, ...]:
        assert self.info
        return self.info.distribution.moves

    def _again(self) -> None:
        self.seed, self.phase, self.runners.focus, self.moves = self.seed + 1, "ready", 0, []
        self._pressed.clear()
        self.person.playhead.episode = None
        self.runners.handles[self.person].send(m.Take(-1, self.seed))

    def _act(self, action: int) -> None:
        self.moves.append(action)
        self.runners.request(self.person, m.Advance(action))

    def _next_action(self) -> int:
        if self._rerun:
            return self._rerun.pop(0)
        if self._pressed:
            return self._pressed.popleft()
        idle = [i for i, name in enumerate(self._names) if name in IDLE_ACTIONS]
        return [*idle, *self.moves[-1:], len(self._names) - 1][0]

    def _finish(self) -> None:
        self.phase, self.person.standing = "over", None
        if self.reveals:
            self.phase = "duel"
            self.runners.request(self.policy, m.Take(-1, self.seed))
            if episode := self.person.playhead.episode:
                self.person.playhead.go(episode, 0)

    def play(self, seconds: float) -> None:
        if self.phase == "playing" and self.info and not self.failure:
            self._owed = min(self._owed + seconds * self.screen.fps(self.info) * HUMAN_SPEED, 1.5)
            if self._owed >= 1 and not self.person.waiting:
                self._owed -= 1
                self._act(self._next_action())
        elif self.phase == "duel" and self.policy.playhead.episode:
            for run in self.runners.all:
                scored = self.info and self.info.endless and run.playhead.step >= SCORING_STEPS - 1
                if not scored:
                    allowed = min(seconds, self._until_scored(run))
                    self.screen.play_on(run, allowed, feed=run is self.policy)

    def _until_scored(self, run: WatchedRun) -> float:
        """A game with no end is compared over its first 100 steps, and no further."""
        assert self.info
        left = SCORING_STEPS - 1 - run.playhead.step
        return left / self.screen.fps(self.info) if self.info.endless else float("inf")

    def set_paused(self, paused: bool) -> None:
        if paused and not self.person.playhead.episode:
            raise UsageError("Make a move first: there is nothing to inspect yet.")
        super().set_paused(paused)
        episode = self.person.playhead.episode
        if not paused and self.phase == "playing" and episode:
            self.person.playhead.go(self.person.history.episodes[-1], 10**9)

    def run_on(self) -> None:
        if self.run is self.person:
            raise UsageError("Only you can finish this episode. Press space to play on.")
        super().run_on()

    def look(self, name: str) -> None:
        if name in ("update", "health"):
            raise UsageError("Nothing is learning here. That view is for training and replays.")
        super().look(name)

    def turn_focus(self, by: int) -> None:
        if self.phase == "duel":
            super().turn_focus(by)

    def outline(self) -> View:
        prompts = {
            "ready": "press an arrow to start" if self.settled else "warming up",
            "over": "enter plays again",
            "duel": "same seed · enter plays again",
        }
        status = prompts.get(self.phase, "your turn")
        scores = [(run.label.lower(), score(self.total(run))) for run in self.shown]
        title = self.info.title if self.info else "Starting…"
        status = super().outline().status if self.paused or self.failure else status
        facts = (*(scores if self.phase == "duel" else []), ("seed", str(self.seed)))
        return View(title, status, facts=facts)

    def total(self, run: WatchedRun) -> float | None:
        """A person's whole score is known at once. The policy's is told as it is earned."""
        head = run.playhead
        if not head.episode or run not in self.shown:
            return None
        return head.episode.score(head.episode.last if run is self.person else head.step)

    def panel(self, run: WatchedRun) -> Panel | None:
        """What the policy makes of a person's moves waits for the inspector."""
        panel = super().panel(run)
        if panel and run is self.person:
            return replace(panel, note="", choice=panel.choice if self.paused else None)
        return panel
