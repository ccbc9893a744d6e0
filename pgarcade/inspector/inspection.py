"""The inspector's state: which episode is read, and under which what-if."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.resolve import with_recipe
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector.explain import no_push
from pgarcade.inspector.reading import Reading, actual
from pgarcade.inspector.step_details import inspector_of
from pgarcade.inspector.watched_episode import WatchedEpisode
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.what_if import supposing
from pgarcade.inspector.working import Working
from pgarcade.render.view import View

GAMMAS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.99, 0.997, 1.0)

WhatIf = dict[str, Any]  # values for some of RunSpec's fields, by name


def next_gamma(now: float, direction: int) -> float:
    """The next of GAMMAS above `now`, or below it. At either end it stays."""
    if direction > 0:
        return min((gamma for gamma in GAMMAS if gamma > now), default=now)
    return max((gamma for gamma in GAMMAS if gamma < now), default=now)


def _with_what_if(spec: RunSpec, what_if: WhatIf, info: EnvInfo) -> RunSpec:
    settings = what_if
    if what_if:  # it shows a built-in estimator, which takes the place of a student's own
        settings = {"advantage": "", **what_if}
    return replace(spec, **with_recipe(settings, spec, info))


@dataclass(frozen=True)
class _ReadingKey:
    """A reading holds for as long as none of these changes."""

    episode: WatchedEpisode
    first: int
    last: int
    what_if: WhatIf


class Inspection:
    def __init__(self, run: WatchedRun) -> None:
        self.run = run
        self.what_if: WhatIf = {}  # settings supposed in place of the run's
        self.obstacle = ""  # why they cannot be shown for this episode
        self.more_columns = False
        self.just_updated = False  # the episode on screen came from one requested update
        self._reading: Reading | None = None
        self._reading_key: _ReadingKey | None = None

    @property
    def reading(self) -> Reading | None:
        """Of the episode at the playhead: under the what-if, unless there is an obstacle."""
        episode = self.run.playhead.episode
        if not episode or not self.run.info:
            return None
        key = _ReadingKey(episode, episode.first, episode.last, dict(self.what_if))
        if key != self._reading_key:
            self._reading = self._read(episode, self.run.info)
            self._reading_key = key
        return self._reading

    def _read(self, episode: WatchedEpisode, info: EnvInfo) -> Reading:
        self.obstacle = ""
        if self.what_if:
            try:
                return supposing(self.supposed(), episode, self.run.history, info)
            except UsageError as error:
                self.obstacle = str(error)
        return actual(episode, info)

    def supposed(self) -> RunSpec:
        return self._spec_under(self.what_if)

    def changes_to(self, now: RunSpec) -> WhatIf:
        """What the what-if would change in a run, which may have moved on since this episode."""
        assert self.run.info
        wanted = _with_what_if(now, self.what_if, self.run.info)
        return {name: new for name, new in vars(wanted).items() if new != getattr(now, name)}

    def _spec_under(self, what_if: WhatIf) -> RunSpec:
        """The settings that played the step on screen, with these in place of their own."""
        playhead = self.run.playhead
        if not playhead.episode or not self.run.info:
            raise UsageError("There is no episode to inspect yet.")
        played = playhead.episode.segment_at(playhead.step).spec
        return _with_what_if(played, what_if, self.run.info)

    def next_recipe(self, direction: int) -> None:
        """Suppose the next recipe on the ladder that makes sense for this game."""
        ladder = list(RECIPES)
        own_recipe = self._spec_under({}).recipe
        here = ladder.index(self.what_if.get("recipe", own_recipe))
        for distance in range(1, len(ladder) + 1):
            recipe = ladder[(here + direction * distance) % len(ladder)]
            try:
                self._spec_under({"recipe": recipe})
            except UsageError:
                continue
            if recipe == own_recipe:
                self.what_if = {}
            else:
                self.what_if = {"recipe": recipe}
            return

    def slide_gamma(self, direction: int) -> None:
        gamma = next_gamma(self.supposed().gamma, direction)
        self.suppose({**self.what_if, "gamma": gamma})

    def suppose(self, settings: WhatIf) -> None:
        """Settings that come to the run's own are no what-if."""
        if self._spec_under(settings) == self._spec_under({}):
            self.what_if = {}
        else:
            self.what_if = settings

    def seek_extreme(self, sign: int) -> None:
        """Go to the most praised step or, with a sign of −1, to the most blamed."""
        reading = self.reading
        if reading and not np.isnan(reading.steps.weight).all():
            row = int(np.nanargmax(sign * reading.steps.weight))
            self.run.playhead.go(reading.episode, reading.episode.first + row)

    def seek_largest_in_group(self) -> None:
        """Go to the first token of the answer with the largest weight, apart from the leash."""
        episode = self.run.playhead.episode
        if not episode:
            return
        segment = episode.pieces[0].segment
        assert segment.group
        steps = segment.group.steps
        first_weights = steps.weight[0] - steps.leash[0]
        best_answer = int(first_weights.argmax())
        self.run.playhead.move_episodes(best_answer - segment.answer)

    def toggle_columns(self) -> None:
        self.more_columns = not self.more_columns

    def go_to(self, step: int = 0) -> None:
        self.run.playhead.move(step - self.run.playhead.step)

    def step_episode(self, by: int) -> None:
        if self.run.playhead.move_episodes(by):
            self.just_updated = False
        elif by > 0:
            raise UsageError("This is the newest episode.")
        else:
            raise UsageError("None earlier is kept.")

    def newest_episode(self) -> None:
        """Go to the newest that has ended or, if none has, to the one under way."""
        episodes = self.run.history.episodes
        ended = [episode for episode in episodes if episode.end]
        if ended:
            self.run.playhead.go(ended[-1], 0)
        elif episodes:
            self.run.playhead.go(episodes[-1], 0)

    def seek_reward(self, direction: int) -> None:
        if not self.run.playhead.seek_reward(direction):
            side = "after" if direction > 0 else "before"
            raise UsageError(f"No reward comes {side} this step.")

    def show(self, view: View, earlier: str = "") -> View:
        """Add this step's numbers. `earlier` says how to reach a policy with more to learn."""
        reading = self.reading
        if not reading:
            return view
        step = self.run.playhead.step
        (panel,) = view.panels
        inspector = inspector_of(
            reading,
            step,
            player=(panel.label, panel.note),
            just_updated=self.just_updated,
            more_columns=self.more_columns,
        )
        facts = tuple(Working(reading, step).facts())
        note = self._note(reading, step, earlier)
        return replace(view, facts=facts, inspector=inspector, note=note)

    def _note(self, reading: Reading, step: int, earlier: str) -> str:
        if self.obstacle:
            return self.obstacle
        why_zero = no_push(reading, step)
        if not why_zero:
            return ""
        return f"{why_zero} {earlier}".strip()
