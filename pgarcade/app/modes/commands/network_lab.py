"""The commands of the lab on a real network."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.pages import page_commands
from pgarcade.app.modes.network_lab import NetworkLabMode

NETWORK_LAB: list[Command[NetworkLabMode]] = [
    *page_commands(NetworkLabMode),
    Command(
        NetworkLabMode,
        name="lower-gamma",
        keys=",",
        help="A lower γ",
        act=lambda mode: mode.slide_gamma(-1),
        label="γ",
    ),
    Command(
        NetworkLabMode,
        name="raise-gamma",
        keys=".",
        help="A higher γ",
        act=lambda mode: mode.slide_gamma(1),
        label="γ",
    ),
    Command(
        NetworkLabMode,
        name="smaller-batch",
        keys="-",
        help="Half the batch",
        act=lambda mode: mode.slide_batch(-1),
        label="batch",
    ),
    Command(
        NetworkLabMode,
        name="larger-batch",
        keys="+ =",
        help="Twice the batch",
        act=lambda mode: mode.slide_batch(1),
        label="batch",
    ),
]
