"""The commands of the lab on a real network."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.network_lab import NetworkLabMode

NETWORK_LAB: list[Command[NetworkLabMode]] = [
    Command(
        NetworkLabMode,
        name="previous-page",
        keys="left shift+tab",
        help="The page before",
        act=lambda mode: mode.turn_page(-1),
        label="page",
    ),
    Command(
        NetworkLabMode,
        name="next-page",
        keys="right tab",
        help="The next page",
        act=lambda mode: mode.turn_page(1),
        label="page",
    ),
    Command(
        NetworkLabMode,
        name="page",
        keys="home",
        help="The first page, or the one given",
        act=lambda mode: mode.open_page(0),
        act_on_number=lambda mode, page: mode.open_page(page),
    ),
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
