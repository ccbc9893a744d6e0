"""One fresh episode of a saved run, as the app would show it: a view, or the truth."""

import contextlib
import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pgarcade.data.records.questions import AskPushes, Truth
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import between, one_of
from pgarcade.errors import UsageError
from pgarcade.export.episodes import batches, episode_limit
from pgarcade.export.photograph import SIZE, write_view
from pgarcade.inspector import deserved
from pgarcade.inspector.panel import art_of, panel_of
from pgarcade.inspector.reading import Reading, actual
from pgarcade.inspector.views import FUTURES_SECONDS, VIEWS, Subject
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.lab.truth.answers import Answerer
from pgarcade.lab.truth.episode import EpisodeTruth
from pgarcade.learn.replay import Replayer
from pgarcade.learn.resume import saved_policy
from pgarcade.render.view import View
from pgarcade.runs.camera import Camera
from pgarcade.text import count

FUTURES = 32  # of each action at each step, where the truth is not exact


class Filmed:
    """One episode, as the app would hold it."""

    def __init__(self, segments: Iterable[Segment], info: EnvInfo) -> None:
        self.run = WatchedRun(share=8)
        self.run.info = self.info = info
        for segment in segments:
            self.run.playhead.add(segment)
        self.reading: Reading = actual(self.run.history.episodes[0], info)


class Replayed(Filmed):
    def __init__(self, saved: Snapshot, milestone: int, seed: int, greedy: bool) -> None:
        self.saved, self.milestone, self.seed = saved, milestone, seed
        self.policy = saved_policy(saved, milestone)
        with contextlib.closing(Replayer(saved)) as replayer:
            camera = Camera(replayer.trainer)
            played = batches(replayer, milestone, seed, greedy, episode_limit(saved))
            segments = (camera.segment(*each, learned=False) for each in played)
            super().__init__(segments, replayer.trainer.info)
        self.run.curves = saved.curves

    def truth(self, reading: Reading | None = None) -> Truth:
        asked = deserved.question(reading or self.reading, 0)
        work = EpisodeTruth(asked, self.info, lambda update: (self.policy, update))
        (truth,) = deque(filter(None, work.refine(-1, FUTURES)), maxlen=1)
        return truth

    def view(self, name: str, step: int | None) -> View:
        """With no step, the one whose weight is the largest."""
        looking, episode = VIEWS[name](), self.reading.episode
        if step is None:
            step = episode.first + int(np.abs(self.reading.steps.weight).argmax())
        self.run.playhead.go(episode, between(0, episode.last, int)("step", step))
        subject = Subject(self.run, self.reading, pushes=(0, AskPushes(self.milestone, self.seed)))
        answer: object = None
        if name == "truth":
            answer = self.truth()
        elif question := looking.question(subject):
            answerer = Answerer(self.info, lambda update: (self.policy, update), lambda: self.saved)
            looking.asking(subject)
            looking.hear(answer := next(filter(None, answerer.answers(question.asked))))
        looking.clock = FUTURES_SECONDS
        panel = panel_of(self.run, paused=True, reading=self.reading)
        assert panel
        steps = self.saved.milestones[self.milestone].steps
        status = f"after {count(steps)} steps" if steps else "untrained"
        view = View(
            self.saved.title, f"{status} · {panel.note}", game=art_of(self.info), panels=(panel,)
        )
        return looking.show(view, subject, answer)


def truth_columns(
    saved: Snapshot, milestone: int, seed: int, greedy: bool
) -> tuple[dict[str, np.ndarray], str]:
    """Of the actions taken, with a remark on how they were had."""
    replayed = Replayed(saved, milestone, seed, greedy)
    truth = replayed.truth()
    named = {"true_q": truth.q, "true_advantage": truth.advantage, "standard_error": truth.error}
    columns = {
        name: deserved.of_actions_taken(values, replayed.reading)[: episode_limit(saved)]
        for name, values in named.items()
    }
    cut = f", each cut at {truth.cut_at} steps" if truth.cut_at else ""
    return (
        columns,
        "" if truth.exact else f"The truth is from {FUTURES} futures of each action{cut}.",
    )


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
    write_view(path, Replayed(*replay).view(name, step), sides)
