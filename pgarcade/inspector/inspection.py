"""The inspector's state: which episode is read, and under which supposition."""

from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.resolve import with_recipe
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector.explain import no_push
from pgarcade.inspector.reading import Reading, actual, supposing
from pgarcade.inspector.step_details import inspector_of
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.working import Working
from pgarcade.render.view import View

GAMMAS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.99, 0.997, 1.0)


def next_gamma(now: float, direction: int) -> float:
    return next((each for each in GAMMAS[::direction] if (each - now) * direction > 0), now)


def _named(what_if: dict[str, Any]) -> dict[str, Any]:
    """A what-if shows a built-in estimator, which takes the place of a student's own."""
    return {"advantage": "", **what_if} if what_if else {}


class Inspection:
    def __init__(self, run: WatchedRun) -> None:
        self.run = run
        self.what_if: dict[str, Any] = {}  # settings supposed in place of the run's
        self.obstacle = ""  # why they cannot be shown for this episode
        self.more_columns = False
        self.just_updated = False  # the episode on screen came from one requested update
        self._cached: tuple[object, Reading] | None = None

    @property
    def reading(self) -> Reading | None:
        episode, info = self.run.playhead.episode, self.run.info
        if not episode or not info:
            return None
        key = (episode, episode.first, episode.last, tuple(self.what_if.items()))
        if not self._cached or self._cached[0] != key:
            self.obstacle, reading = "", None
            try:
                if self.what_if:
                    reading = supposing(self.supposed(), episode, self.run.history, info)
            except UsageError as error:
                self.obstacle = str(error)
            self._cached = (key, reading or actual(episode, info))
        return self._cached[1]

    def supposed(self) -> RunSpec:
        return self._spec(self.what_if)

    def changes_to(self, now: RunSpec) -> dict[str, Any]:
        """What the what-if would change in a run, which may have moved on since this episode."""
        assert self.run.info
        wanted = replace(now, **with_recipe(_named(self.what_if), now, self.run.info))
        return {name: new for name, new in vars(wanted).items() if new != getattr(now, name)}

    def _spec(self, settings: dict[str, Any]) -> RunSpec:
        head, info = self.run.playhead, self.run.info
        if not head.episode or not info:
            raise UsageError("There is no episode to inspect yet.")
        played = head.episode.locate(head.step)[0].spec
        return replace(played, **with_recipe(_named(settings), played, info))

    def next_recipe(self, direction: int) -> None:
        """Suppose the next recipe on the ladder that makes sense for this game."""
        names = list(RECIPES)
        here = names.index(self.what_if.get("recipe", self._spec({}).recipe))
        for distance in range(1, len(names) + 1):
            recipe = names[(here + direction * distance) % len(names)]
            try:
                self._spec({"recipe": recipe})
            except UsageError:
                continue
            self.what_if = {} if recipe == self._spec({}).recipe else {"recipe": recipe}
            return

    def slide_gamma(self, direction: int) -> None:
        now = self.supposed().gamma
        self.suppose({**self.what_if, "gamma": next_gamma(now, direction)})

    def suppose(self, settings: dict[str, Any]) -> None:
        self.what_if = {} if self._spec(settings) == self._spec({}) else settings

    def seek_extreme(self, sign: int) -> None:
        """Go to the most praised step, or the most blamed."""
        reading = self.reading
        if reading and not np.isnan(reading.steps.weight).all():
            row = int(np.nanargmax(sign * reading.steps.weight))
            self.run.playhead.go(reading.episode, reading.episode.first + row)

    def seek_largest_in_group(self) -> None:
        """Go to the first token of the answer with the largest weight."""
        if episode := self.run.playhead.episode:
            segment = episode.pieces[0].segment
            assert segment.group
            largest = int((segment.group.steps.weight - segment.group.steps.leash)[0].argmax())
            self.run.playhead.move_episodes(largest - segment.answer)

    def toggle_columns(self) -> None:
        self.more_columns = not self.more_columns

    def go_to(self, step: int = 0) -> None:
        self.run.playhead.move(step - self.run.playhead.step)

    def step_episode(self, by: int) -> None:
        if not self.run.playhead.move_episodes(by):
            raise UsageError("This is the newest episode." if by > 0 else "None earlier is kept.")
        self.just_updated = False

    def newest_episode(self) -> None:
        if kept := self.run.history.episodes:
            self.run.playhead.go(([each for each in kept if each.end] or kept)[-1], 0)

    def seek_reward(self, direction: int) -> None:
        if not self.run.playhead.seek_reward(direction):
            raise UsageError(f"No reward comes {'after' if direction > 0 else 'before'} this step.")

    def show(self, view: View, earlier: str = "") -> View:
        """With this step's numbers. `earlier` says how to reach a policy with more to learn."""
        if not (reading := self.reading):
            return view
        step, (panel,) = self.run.playhead.step, view.panels
        who, why_zero = " · ".join(filter(None, (panel.label, panel.note))), no_push(reading, step)
        inspector = inspector_of(reading, step, who, self.just_updated, self.more_columns)
        facts = tuple(Working(reading, step).facts())
        note = self.obstacle or (why_zero and f"{why_zero} {earlier}".strip())
        return replace(view, facts=facts, inspector=inspector, note=note)
