"""The commands of the lab on a finite MDP."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.pages import page_commands
from pgarcade.app.modes.lab import LabMode

LAB: list[Command[LabMode]] = [
    *page_commands(LabMode),
    Command(
        LabMode,
        name="previous-row",
        keys="up",
        help="The row above",
        act=lambda mode: mode.scroll(-1),
        label="row",
    ),
    Command(
        LabMode,
        name="next-row",
        keys="down",
        help="The row below",
        act=lambda mode: mode.scroll(1),
        label="row",
    ),
    Command(
        LabMode,
        name="form",
        keys="f",
        help="Start-state or average-reward form",
        act=lambda mode: mode.switch_form(),
        label="form",
    ),
    Command(
        LabMode,
        name="lower-gamma",
        keys=",",
        help="A lower γ",
        act=lambda mode: mode.slide_gamma(-1),
        label="γ",
    ),
    Command(
        LabMode,
        name="raise-gamma",
        keys=".",
        help="A higher γ",
        act=lambda mode: mode.slide_gamma(1),
        label="γ",
    ),
    Command(
        LabMode,
        name="again",
        keys="r",
        help="Start again, on the next seed",
        act=lambda mode: mode.restart(),
    ),
    Command(
        LabMode,
        name="pause",
        keys="space",
        help="Pause, or resume",
        act=lambda mode: mode.toggle_pause(),
    ),
    Command(
        LabMode,
        name="less-likely",
        keys="[",
        help="Make the last action less likely",
        act=lambda mode: mode.lean(-1),
        label="policy",
    ),
    Command(
        LabMode,
        name="more-likely",
        keys="]",
        help="Make the last action likelier",
        act=lambda mode: mode.lean(1),
        label="policy",
    ),
    Command(
        LabMode,
        name="natural",
        keys="n",
        help="Race the natural gradient, or Q-learning",
        act=lambda mode: mode.switch_rival(),
    ),
]
