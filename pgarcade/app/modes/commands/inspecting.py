"""The inspector's commands. Each pauses first, so they also work in live play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.conditions import is_paused
from pgarcade.app.modes.game import GameMode
from pgarcade.inspector import deserved
from pgarcade.inspector.views import TruthView

GameModeT = TypeVar("GameModeT", bound=GameMode)
PAGE_STEPS = 20
TO_THE_END = 10**9  # more steps than any episode has


@dataclass(frozen=True, kw_only=True)
class PausingCommand(Command[GameModeT]):
    featured: Callable[[GameModeT], bool] = is_paused

    def perform(self, mode: GameModeT, number: int | None = None) -> None:
        mode.set_paused(True)
        super().perform(mode, number)


def _has_answers(mode: GameMode) -> bool:
    return mode.medium.has_answers


def _has_truth(mode: GameMode) -> bool:
    return mode.info is None or TruthView.works_for(mode.info)


def _can_run_on(mode: GameMode) -> bool:
    episode = mode.run.playhead.episode
    if not mode.paused or not episode or not mode.info:
        return False
    return not episode.is_over and not mode.info.endless


STEPS: list[Command[GameMode]] = [
    PausingCommand(
        GameMode,
        name="previous-answer",
        keys="up",
        help="The answer above",
        act=lambda mode: mode.inspection.step_episode(-1),
        when=_has_answers,
        label="answer",
    ),
    PausingCommand(
        GameMode,
        name="next-answer",
        keys="down",
        help="The answer below",
        act=lambda mode: mode.inspection.step_episode(1),
        when=_has_answers,
        label="answer",
    ),
    PausingCommand(
        GameMode,
        name="step-back",
        keys="left up",
        help="A step back",
        act=lambda mode: mode.run.playhead.move(-1),
        label="step",
    ),
    PausingCommand(
        GameMode,
        name="step-on",
        keys="right down",
        help="A step on",
        act=lambda mode: mode.run.playhead.move(1),
        label="step",
    ),
    PausingCommand(
        GameMode,
        name="page-back",
        keys="pageup",
        help=f"{PAGE_STEPS} steps back, outside a talk",
        act=lambda mode: mode.run.playhead.move(-PAGE_STEPS),
    ),
    PausingCommand(
        GameMode,
        name="page-on",
        keys="pagedown",
        help=f"{PAGE_STEPS} steps on, outside a talk",
        act=lambda mode: mode.run.playhead.move(PAGE_STEPS),
    ),
    PausingCommand(
        GameMode,
        name="go-to",
        keys="home",
        help="The first step, or the one given",
        act=lambda mode: mode.inspection.go_to(0),
        act_on_number=lambda mode, step: mode.inspection.go_to(step),
    ),
    PausingCommand(
        GameMode,
        name="last-step",
        keys="end",
        help="The last step",
        act=lambda mode: mode.run.playhead.move(TO_THE_END),
    ),
    PausingCommand(
        GameMode,
        name="run-on",
        keys="f",
        help="Run on until this episode ends",
        act=lambda mode: mode.run_on(),
        when=_can_run_on,
    ),
]

WHAT_IFS: list[Command[GameMode]] = [
    PausingCommand(
        GameMode,
        name="what-if",
        keys="e",
        help="Suppose the next estimator",
        act=lambda mode: mode.inspection.next_recipe(1),
        label="what if",
    ),
    PausingCommand(
        GameMode,
        name="columns",
        keys="c",
        help="The table's other columns",
        act=lambda mode: mode.inspection.toggle_columns(),
        label="more",
    ),
    PausingCommand(
        GameMode,
        name="what-if-back",
        keys="E",
        help="Suppose the one before",
        act=lambda mode: mode.inspection.next_recipe(-1),
    ),
    PausingCommand(
        GameMode,
        name="lower-gamma",
        keys=",",
        help="Suppose a lower γ",
        act=lambda mode: mode.inspection.slide_gamma(-1),
    ),
    PausingCommand(
        GameMode,
        name="raise-gamma",
        keys=".",
        help="Suppose a higher γ",
        act=lambda mode: mode.inspection.slide_gamma(1),
    ),
]

JUMPS: list[Command[GameMode]] = [
    PausingCommand(
        GameMode,
        name="next-reward",
        keys="r",
        help="The next reward",
        act=lambda mode: mode.inspection.seek_reward(1),
    ),
    PausingCommand(
        GameMode,
        name="previous-reward",
        keys="R",
        help="The reward before",
        act=lambda mode: mode.inspection.seek_reward(-1),
    ),
    PausingCommand(
        GameMode,
        name="most-praised",
        keys="p",
        help="The most praised step",
        act=lambda mode: mode.inspection.seek_extreme(1),
    ),
    PausingCommand(
        GameMode,
        name="most-blamed",
        keys="b",
        help="The most blamed step",
        act=lambda mode: mode.inspection.seek_extreme(-1),
    ),
    PausingCommand(
        GameMode,
        name="newest-episode",
        keys="N",
        help="The newest episode that has ended",
        act=lambda mode: mode.inspection.newest_episode(),
    ),
    PausingCommand(
        GameMode,
        name="previous-episode",
        keys="[",
        help="The episode before",
        act=lambda mode: mode.inspection.step_episode(-1),
    ),
    PausingCommand(
        GameMode,
        name="next-episode",
        keys="]",
        help="The next episode",
        act=lambda mode: mode.inspection.step_episode(1),
    ),
]

JUMPS_BY_TRUTH: list[Command[GameMode]] = [
    PausingCommand(
        GameMode,
        name="injustice",
        keys="j",
        help="The step whose weight was the most wrong",
        act=lambda mode: mode.viewer.seek(deserved.worst_injustice),
        when=_has_truth,
    ),
    PausingCommand(
        GameMode,
        name="decisive",
        keys="J",
        help="The step that decided the episode",
        act=lambda mode: mode.viewer.seek(deserved.decisive),
        when=_has_truth,
    ),
]
