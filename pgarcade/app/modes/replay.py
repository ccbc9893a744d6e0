"""Replaying a saved run, at any of its milestones."""

from dataclasses import replace

from pgarcade.app.modes.game import GameMode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.job import Job, Source
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub
from pgarcade.text import count, number

MILESTONE_SECONDS, EXPERT_SECONDS, TOUR_STRIDE = 5, 15, 2


class ReplayMode(GameMode):
    activity = "replay"
    earlier = "Press h for a half-trained policy."

    def __init__(
        self,
        hub: Hub,
        source: Source | int,
        seed: int = 0,
        greedy: bool = False,
        pace: float = 1.0,
        touring: bool = False,
    ) -> None:
        """`touring`, it plays from clumsy to expert, over and over."""
        super().__init__(hub, pace)
        self.touring, self._shown_for = touring, 0.0
        self.source, self.seed, self.greedy = source, seed, greedy
        self.comparing = False
        self._milestones: dict[WatchedRun, int] = {}
        self.shares_its_run = isinstance(source, int)
        self._open(0 if touring else source.milestone if isinstance(source, Source) else -1)

    def _open(self, milestone: int) -> None:
        self._milestones[self.runners.add(WatchedRun(share=0.5), m.Load(self.source))] = milestone

    @property
    def shown(self) -> list[WatchedRun]:
        return self.runners.all[::-1] if self.comparing else [self.run]

    @property
    def mark(self) -> m.Mark:
        return self.run.marks[self._milestones[self.run]]

    def heard(self, run: WatchedRun, event: object) -> None:
        super().heard(run, event)
        if isinstance(event, m.Ready):
            self._milestones[run] %= len(event.marks)
            opens_halfway = self.shares_its_run and len(self.runners.all) == 1
            self.go_halfway() if opens_halfway else self._restart()

    def _restart(self) -> None:
        self._shown_for = 0.0
        for run in self.shown:
            if run.info:
                milestone = self._milestones[run]
                steps = run.marks[milestone].steps
                run.label = f"after {count(steps)} steps" if steps else "untrained"
                self.runners.request(run, m.Take(milestone, self.seed, self.greedy))

    def play(self, seconds: float) -> None:
        for run in self.shown:
            self.screen.play_on(run, seconds)
        has_ended = all(run.playhead.has_ended and not run.waiting for run in self.shown)
        has_ended &= not self.is_text  # there is one recorded group, and it takes time to read
        if self.touring and self.run.playhead.episode:
            self._shown_for += seconds
            self._tour(has_ended)
        elif has_ended:
            self.seed += 1
            self._restart()

    def _tour(self, has_ended: bool) -> None:
        here, count = self._milestones[self.run], len(self.run.marks)
        is_expert = here == count - 1
        if has_ended or self._shown_for > (EXPERT_SECONDS if is_expert else MILESTONE_SECONDS):
            self.seed += 1 if is_expert else 0
            self.scrub(-count if is_expert else min(TOUR_STRIDE, count - 1 - here))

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
        if len(self.runners.all) == 1:
            self._open(0)
        else:
            self._restart()
        self.runners.focus = int(self.comparing)

    def turn_focus(self, by: int) -> None:
        if self.comparing:
            super().turn_focus(by)

    def pushes_question(self) -> tuple[object, AskPushes]:
        asked = AskPushes(self._milestones[self.run], self.seed)
        return asked, asked

    def export(self, suffix: str, progress: bool = False, **choices: object) -> None:
        milestone = self._milestones[self.run]
        super().export(suffix, progress, milestone=milestone, seed=self.seed, greedy=self.greedy)

    def training_job(self) -> Job:
        """Carry on from the milestone on screen, as a new run that leaves this file alone."""
        assert isinstance(self.source, Source)
        source = replace(self.source, milestone=self._milestones[self.run])
        return Job(resume=source, autosave=True, open_ended=True)

    def outline(self) -> View:
        if not (view := super().outline()).chart:
            return view
        facts = (
            ("milestone", f"{self._milestones[self.run] + 1} of {len(self.run.marks)}"),
            ("average score", number(self.mark.mean_return)),
            ("play", "greedy" if self.greedy else "sampled"),
            ("seed", str(self.seed)),
        )
        places = [run.marks[self._milestones[run]].steps for run in self.shown if run.info]
        assert view.chart
        chart = replace(view.chart, marks=tuple((steps, "▼") for steps in places), least_width=1)
        status = "from clumsy to expert · any key takes over" if self.touring else view.status
        return replace(view, status=status, facts=facts[: 2 if self.is_text else None], chart=chart)
