"""One fresh episode of a saved run, as the app would show it: a view, or the truth."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from pgarcade.data.records.questions import AskPushes, Truth
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import between, one_of
from pgarcade.errors import UsageError
from pgarcade.export.episodes import Projector, episode_limit
from pgarcade.export.photograph import SIZE, write_view
from pgarcade.inspector import deserved
from pgarcade.inspector.panel import art_of, panel_of
from pgarcade.inspector.reading import Reading, actual
from pgarcade.inspector.views import FUTURES_SECONDS, VIEWS, Subject
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.working import Working
from pgarcade.lab.truth.answers import Answerer
from pgarcade.lab.truth.episode import EpisodeTruth
from pgarcade.learn.policy import Policy
from pgarcade.learn.resume import saved_policy
from pgarcade.render.view import View
from pgarcade.text import count
from pgarcade.waiting import with_progress

FUTURES = 32  # of each action at each step, where the truth is not exact


class Filmed:
    """One episode, as the app would hold it."""

    def __init__(self, segments: Iterable[Segment], info: EnvInfo) -> None:
        self.run = WatchedRun(share=8)
        self.run.info = self.info = info
        for segment in segments:
            self.run.playhead.add(segment)
        self.reading: Reading = actual(self.run.history.episodes[0], info)

    def still(self, title: str, step: int | None = None) -> View:
        """A pause at this step or, with none, at the one whose weight is the largest."""
        episode = self.reading.episode
        if step is None:
            step = episode.first + int(np.abs(self.reading.steps.weight).argmax())
        self.run.playhead.go(episode, between(0, episode.last, int)("step", step))
        panel = panel_of(self.run, paused=True, reading=self.reading)
        assert panel
        facts = tuple(Working(self.reading, step).facts())
        return View(title, panels=(panel,), game=art_of(self.info), facts=facts, paused=True)


class Replayed(Filmed):
    def __init__(self, projector: Projector, milestone: int) -> None:
        super().__init__(projector.segments(milestone), projector.info)
        self.saved, self.milestone, self.seed = projector.saved, milestone, projector.seed
        self.run.curves = self.saved.curves

    @classmethod
    def once(cls, saved: Snapshot, milestone: int, seed: int, greedy: bool) -> Self:
        with Projector(saved, seed, greedy) as projector:
            return cls(projector, milestone)

    @cached_property
    def policy(self) -> Policy:
        return saved_policy(self.saved, self.milestone)

    def truth(self, reading: Reading | None = None) -> Truth:
        asked = deserved.question(reading or self.reading, 0)
        work = EpisodeTruth(asked, self.info, lambda update: (self.policy, update))
        (truth,) = deque(filter(None, with_progress(work.refine(-1, FUTURES), "Futures")), maxlen=1)
        return truth

    def view(self, name: str, step: int | None) -> View:
        looking, view = VIEWS[name](), self.still(self.saved.title, step)
        subject = Subject(self.run, self.reading, pushes=(0, AskPushes(self.milestone, self.seed)))
        answer: object = None
        if name == "truth":
            answer = self.truth()
        elif question := looking.question(subject):
            answerer = Answerer(self.info, lambda update: (self.policy, update), lambda: self.saved)
            looking.asking(subject)
            looking.hear(answer := next(filter(None, answerer.answers(question.asked))))
        looking.clock = FUTURES_SECONDS
        steps = self.saved.milestones[self.milestone].steps
        trained = f"after {count(steps)} steps" if steps else "untrained"
        view = replace(view, status=f"{trained} · {view.panels[0].note}")
        view = replace(view, paused=self.info.is_text, facts=view.facts * self.info.is_text)
        return looking.show(view, subject, answer)


def truth_columns(
    saved: Snapshot, milestone: int, seed: int, greedy: bool
) -> tuple[dict[str, np.ndarray], str]:
    """Of the actions taken, with a remark on how they were had."""
    saved.info.check_is_game("--truth")
    replayed = Replayed.once(saved, milestone, seed, greedy)
    truth = replayed.truth()
    named = {"true_q": truth.q, "true_advantage": truth.advantage, "standard_error": truth.error}
    columns = {
        name: deserved.of_actions_taken(values, replayed.reading)[: episode_limit(saved)]
        for name, values in named.items()
    }
    cut = f", each cut at {truth.cut_at} steps" if truth.cut_at else ""
    sampled = f"The truth is from {FUTURES} futures of each action{cut}."
    return columns, "" if truth.exact else sampled


def export_view(
    path: Path,
    replay: tuple[Snapshot, int, int, bool],
    name: str,
    step: int | None,
    size: str | None,
) -> None:
    name, sides = one_of(*VIEWS)("view", name), SIZE
    if size:
        if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
            raise UsageError(
                f"size must be a width and a height, as in 1280x720, not {size[:40]!r}."
            )
        width, height = (between(240, 7680, int)("A side of size", each) for each in found.groups())
        sides = width, height
    VIEWS[name].check_works_for(replay[0].info)
    write_view(path, Replayed.once(*replay).view(name, step), sides)
