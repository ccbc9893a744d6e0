"""The commands of a replay. In a pause, most of their keys belong to the inspector."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.conditions import is_live
from pgarcade.app.modes.replay import ReplayMode


def _is_playing_afresh(mode: ReplayMode) -> bool:
    return not mode.paused and mode.medium.replays_by_playing


MILESTONES: list[Command[ReplayMode]] = [
    Command(
        ReplayMode,
        name="earlier",
        keys="left",
        help="The milestone before",
        act=lambda mode: mode.scrub(-1),
        when=is_live,
        label="milestone",
    ),
    Command(
        ReplayMode,
        name="later",
        keys="right",
        help="The next milestone",
        act=lambda mode: mode.scrub(1),
        when=is_live,
        label="milestone",
    ),
    Command(
        ReplayMode,
        name="untrained",
        keys="home",
        help="The untrained policy",
        act=lambda mode: mode.go_to_untrained(),
        when=is_live,
    ),
    Command(
        ReplayMode,
        name="latest",
        keys="end",
        help="The latest policy",
        act=lambda mode: mode.go_to_latest(),
        when=is_live,
    ),
    Command(
        ReplayMode,
        name="compare",
        keys="c",
        help="Early beside late, on one seed",
        act=lambda mode: mode.toggle_compare(),
        when=is_live,
        label="compare",
    ),
    Command(
        ReplayMode,
        name="greedy",
        keys="m",
        help="Sampled or greedy play",
        act=lambda mode: mode.toggle_greedy(),
        when=_is_playing_afresh,
    ),
    Command(
        ReplayMode,
        name="halfway",
        keys="h",
        help="A half-trained milestone",
        act=lambda mode: mode.go_halfway(),
    ),
]
