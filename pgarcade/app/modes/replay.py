"""Replaying a saved run, at any of its milestones."""

from dataclasses import replace

from pgarcade.app.modes.game import GameMode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.job import Job, Source
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart
from pgarcade.runs.hub import Hub
from pgarcade.text import count, number

BUFFER_SECONDS = 4  # of play kept ready ahead of the playhead


class ReplayingMode(GameMode):
    def play_run(self, run: WatchedRun, seconds: float, feed: bool = True) -> None:
        head = run.playhead
        if not head.episode or not run.info:
            return
        # With saliency on, each picture waits for its own map.
        explained = run.saliency and run.saliency.where == (head.episode.number, head.step)
        fps = self.fps(run.info)
        if explained or not self.saliency or run is not self.run:
            head.advance(seconds, fps, cuts=False)
        hungry = head.ahead < BUFFER_SECONDS * fps and not head.episode.is_over
        if feed and hungry and not run.waiting and not run.failure:
            self.request(run, m.Advance())

    def heard(self, run: WatchedRun, event: object) -> None:
        if isinstance(event, m.Played) and event.segment and event.segment.steps.step[0] == 0:
            run.playhead.go(run.history.episodes[-1], 0)


class ReplayMode(ReplayingMode):
    activity = "replay"
    earlier = "Press h for a half-trained policy."

    def __init__(
        self, hub: Hub, source: Source | int, seed: int = 0, greedy: bool = False, pace: float = 1.0
    ) -> None:
        super().__init__(hub, pace)
        self.source, self.seed, self.greedy = source, seed, greedy
        self.comparing = False
        self._milestones: dict[WatchedRun, int] = {}
        self.borrowed = isinstance(source, int)
        self._open(source.milestone if isinstance(source, Source) else -1)

    def _open(self, milestone: int) -> None:
        self._milestones[self.add(WatchedRun(share=0.5), m.Load(self.source))] = milestone

    @property
    def shown(self) -> list[WatchedRun]:
        return self.runs[::-1] if self.comparing else [self.run]

    @property
    def mark(self) -> m.Mark:
        return self.run.marks[self._milestones[self.run]]

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        if isinstance(event, m.Ready):
            self._milestones[run] %= len(event.marks)
            self.go_halfway() if self.borrowed and len(self.runs) == 1 else self._restart()

    def _restart(self) -> None:
        for run in self.shown:
            if run.info:
                milestone = self._milestones[run]
                steps = run.marks[milestone].steps
                run.label = f"after {count(steps)} steps" if steps else "untrained"
                self.request(run, m.Take(milestone, self.seed, self.greedy))

    def play(self, seconds: float) -> None:
        for run in self.shown:
            self.play_run(run, seconds)
        if all(run.playhead.has_ended and not run.waiting for run in self.shown):
            self.seed += 1
            self._restart()

    def scrub(self, by: int) -> None:
        if self.run.info:
            there = min(max(self._milestones[self.run] + by, 0), len(self.run.marks) - 1)
            self._milestones[self.run] = there
            self._restart()

    @property
    def complete(self) -> bool:
        """The episode's score is known."""
        over = [e.is_over for run in self.shown if (e := run.playhead.episode)]
        return self.settled and (self.paused or all(over) or bool(self.info and self.info.endless))

    def go_halfway(self) -> None:
        if info := self.run.info:
            means = [mark.mean_return for mark in self.run.marks]
            self.scrub(info.halfway(means) - self._milestones[self.run])

    def toggle_greedy(self) -> None:
        self.greedy = not self.greedy
        self._restart()

    def toggle_compare(self) -> None:
        """An early policy beside a late one, on the same seed. The early one takes the focus."""
        self.comparing = not self.comparing
        if len(self.runs) == 1:
            self._open(0)
        else:
            self._restart()
        self.focus = int(self.comparing)

    def turn_focus(self, by: int) -> None:
        if self.comparing:
            super().turn_focus(by)

    def pushes_question(self) -> tuple[object, AskPushes]:
        asked = AskPushes(self._milestones[self.run], self.seed)
        return asked, asked

    def export_choices(self) -> dict[str, object]:
        return {"milestone": self._milestones[self.run], "seed": self.seed, "greedy": self.greedy}

    def training_job(self) -> Job:
        """Carry on from the milestone on screen, as a new run that leaves this file alone."""
        assert isinstance(self.source, Source)
        source = replace(self.source, milestone=self._milestones[self.run])
        return Job(resume=source, autosave=True, open_ended=True)

    def facts(self) -> list[tuple[str, str]]:
        if not self.run.info:
            return []
        return [
            ("milestone", f"{self._milestones[self.run] + 1} of {len(self.run.marks)}"),
            ("training mean", number(self.mark.mean_return)),
            ("play", "greedy" if self.greedy else "sampled"),
            ("seed", str(self.seed)),
        ]

    def chart(self) -> Chart | None:
        if not (chart := super().chart()):
            return None
        places = [run.marks[self._milestones[run]].steps for run in self.shown if run.info]
        return replace(chart, marks=tuple((steps, "▼") for steps in places), least_width=1)
