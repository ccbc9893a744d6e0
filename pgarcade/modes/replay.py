"""Replaying a saved run, at any of its milestones."""

from dataclasses import replace

from pgarcade.ipc import messages as m
from pgarcade.ipc.hub import Hub
from pgarcade.modes.game import Session
from pgarcade.playback.watched import Reel
from pgarcade.settings.job import Job, Source
from pgarcade.text import count, number
from pgarcade.view.chart import Chart

BUFFER_SECONDS = 4  # of play kept ready ahead of the playhead


class ReplayingSession(Session):
    def play_reel(self, reel: Reel, seconds: float, feed: bool = True) -> None:
        head = reel.playhead
        if not head.episode or not reel.info:
            return
        # With saliency on, each picture waits for its own map.
        explained = reel.saliency and reel.saliency.where == (head.episode.number, head.step)
        fps = self.fps(reel.info)
        if explained or not self.saliency or reel is not self.reel:
            head.advance(seconds, fps, cuts=False)
        hungry = head.ahead < BUFFER_SECONDS * fps and not head.episode.is_over
        if feed and hungry and not reel.waiting and not reel.failure:
            self.request(reel, m.Advance())

    def heard(self, reel: Reel, event: object) -> None:
        if isinstance(event, m.Played) and event.segment and event.segment.steps.step[0] == 0:
            reel.playhead.go(reel.history.episodes[-1], 0)


class ReplaySession(ReplayingSession):
    mode = "replay"

    def __init__(
        self, hub: Hub, source: Source, seed: int = 0, greedy: bool = False, pace: float = 1.0
    ) -> None:
        super().__init__(hub, pace)
        self.source, self.seed, self.greedy = source, seed, greedy
        self.comparing = False
        self._milestones: dict[Reel, int] = {}
        self._open(source.milestone)

    def _open(self, milestone: int) -> None:
        self._milestones[self.add(Reel(share=0.5), m.Load(self.source))] = milestone

    @property
    def shown(self) -> list[Reel]:
        return self.reels[::-1] if self.comparing else [self.reel]

    @property
    def mark(self) -> m.Mark:
        return self.reel.marks[self._milestones[self.reel]]

    def heard(self, reel: Reel, event: object) -> None:
        super().heard(reel, event)
        if isinstance(event, m.Ready):
            self._milestones[reel] %= len(event.marks)
            self._restart()

    def _restart(self) -> None:
        for reel in self.shown:
            if reel.info:
                milestone = self._milestones[reel]
                steps = reel.marks[milestone].steps
                reel.label = f"after {count(steps)} steps" if steps else "untrained"
                self.request(reel, m.Take(milestone, self.seed, self.greedy))

    def play(self, seconds: float) -> None:
        for reel in self.shown:
            self.play_reel(reel, seconds)
        if all(reel.playhead.has_ended and not reel.waiting for reel in self.shown):
            self.seed += 1
            self._restart()

    def scrub(self, by: int) -> None:
        if self.reel.info:
            there = min(max(self._milestones[self.reel] + by, 0), len(self.reel.marks) - 1)
            self._milestones[self.reel] = there
            self._restart()

    def toggle_greedy(self) -> None:
        self.greedy = not self.greedy
        self._restart()

    def toggle_compare(self) -> None:
        """An early policy beside a late one, on the same seed. The early one takes the focus."""
        self.comparing = not self.comparing
        if len(self.reels) == 1:
            self._open(0)
        else:
            self._restart()
        self.focus = int(self.comparing)

    def turn_focus(self, by: int) -> None:
        if self.comparing:
            super().turn_focus(by)

    def export_choices(self) -> dict[str, object]:
        return {"milestone": self._milestones[self.reel], "seed": self.seed, "greedy": self.greedy}

    def training_job(self) -> Job:
        """Carry on from the milestone on screen, as a new run that leaves this file alone."""
        source = replace(self.source, milestone=self._milestones[self.reel])
        return Job(resume=source, autosave=True, open_ended=True)

    def facts(self) -> list[tuple[str, str]]:
        if not self.reel.info:
            return []
        return [
            ("milestone", f"{self._milestones[self.reel] + 1} of {len(self.reel.marks)}"),
            ("training mean", number(self.mark.mean_return)),
            ("play", "greedy" if self.greedy else "sampled"),
            ("seed", str(self.seed)),
        ]

    def chart(self) -> Chart | None:
        if not (chart := super().chart()):
            return None
        places = [reel.marks[self._milestones[reel]].steps for reel in self.shown if reel.info]
        return replace(chart, marks=tuple((steps, "▼") for steps in places), least_width=1)
