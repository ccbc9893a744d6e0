"""The commands of the table of rewards that can be edited."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.rewards import RewardsMode

REWARDS: list[Command[RewardsMode]] = [
    Command(
        RewardsMode,
        name="step-back",
        keys="left",
        help="The step before",
        act=lambda mode: mode.move(-1),
        label="step",
    ),
    Command(
        RewardsMode,
        name="step-on",
        keys="right",
        help="The next step",
        act=lambda mode: mode.move(1),
        label="step",
    ),
    Command(
        RewardsMode,
        name="raise-reward",
        keys="up",
        help="Raise its reward",
        act=lambda mode: mode.edit(1),
        label="reward",
    ),
    Command(
        RewardsMode,
        name="lower-reward",
        keys="down",
        help="Lower its reward",
        act=lambda mode: mode.edit(-1),
        label="reward",
    ),
    Command(
        RewardsMode,
        name="reveal",
        keys="e",
        help="Show the next estimator",
        act=lambda mode: mode.reveal(1),
        label="estimator",
    ),
    Command(
        RewardsMode,
        name="hide",
        keys="E",
        help="Hide the last estimator",
        act=lambda mode: mode.reveal(-1),
    ),
    Command(
        RewardsMode,
        name="lower-gamma",
        keys=",",
        help="A lower γ",
        act=lambda mode: mode.slide_gamma(-1),
    ),
    Command(
        RewardsMode,
        name="raise-gamma",
        keys=".",
        help="A higher γ",
        act=lambda mode: mode.slide_gamma(1),
    ),
    Command(
        RewardsMode,
        name="longer",
        keys="+ =",
        help="One more step",
        act=lambda mode: mode.add_step(),
    ),
    Command(
        RewardsMode,
        name="shorter",
        keys="-",
        help="One step fewer",
        act=lambda mode: mode.remove_step(),
    ),
]
