"""The commands of a run that is learning. A race takes those of `LearningMode` too."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.conditions import is_live
from pgarcade.app.modes.commands.inspecting import PausingCommand
from pgarcade.app.modes.learning import LearningMode
from pgarcade.app.modes.train import TrainMode


def _can_go_back(mode: TrainMode) -> bool:
    return mode.failure is not None and mode.failure.can_go_back


def _has_what_if(mode: TrainMode) -> bool:
    return mode.paused and bool(mode.inspection.what_if)


def _has_updated(mode: TrainMode) -> bool:
    return mode.run.stats is not None


def _has_leash(mode: TrainMode) -> bool:
    return mode.medium.has_leash


def _is_solvable(mode: TrainMode) -> bool:
    return mode.info is not None and mode.info.solvable


# When one of these works it is the likeliest next step, so the footer shows it first.
PRESSING: list[Command[TrainMode]] = [
    Command(
        TrainMode,
        name="go-back",
        keys="z",
        help="Go back to the last good milestone",
        act=lambda mode: mode.go_back(),
        when=_can_go_back,
        label="go back",
    ),
    Command(
        TrainMode,
        name="apply",
        keys="a",
        help="Apply the what-if to the live run",
        act=lambda mode: mode.apply_what_if(),
        when=_has_what_if,
        label="apply",
    ),
]

HALFWAY = PausingCommand(
    TrainMode,
    name="halfway",
    keys="h",
    help="Replay a half-trained milestone",
    act=lambda mode: mode.go_halfway(),
    when=_has_updated,
)

ONE_UPDATE = PausingCommand(
    LearningMode,
    name="update",
    keys="n",
    help="One update, with probabilities before and after",
    act=lambda mode: mode.one_update(),
)

SETTINGS: list[Command[TrainMode]] = [
    Command(
        TrainMode,
        name="lower-lr",
        keys="<",
        help="Halve the learning rate",
        act=lambda mode: mode.scale_learning_rate(0.5),
    ),
    Command(
        TrainMode,
        name="raise-lr",
        keys=">",
        help="Double the learning rate",
        act=lambda mode: mode.scale_learning_rate(2),
    ),
    Command(
        TrainMode,
        name="lower-entropy",
        keys="{",
        help="Halve the entropy bonus",
        act=lambda mode: mode.scale_entropy_bonus(0.5),
    ),
    Command(
        TrainMode,
        name="raise-entropy",
        keys="}",
        help="Double the entropy bonus",
        act=lambda mode: mode.scale_entropy_bonus(2),
    ),
    Command(
        TrainMode,
        name="lower-kl",
        keys="(",
        help="Halve β, the leash",
        act=lambda mode: mode.scale_leash(0.5),
        when=_has_leash,
        label="leash",
        featured=is_live,
    ),
    Command(
        TrainMode,
        name="raise-kl",
        keys=")",
        help="Double β, the leash",
        act=lambda mode: mode.scale_leash(2),
        when=_has_leash,
        label="leash",
        featured=is_live,
    ),
]

EXACT: list[Command[TrainMode]] = [
    Command(
        TrainMode,
        name="exact",
        keys="X",
        help="The exact return, as a second curve",
        act=lambda mode: mode.toggle_exact(),
        when=_is_solvable,
    ),
    PausingCommand(
        TrainMode,
        name="lab",
        keys="L",
        help="The lab, on this network or this level",
        act=lambda mode: mode.open_lab(),
        when=_is_solvable,
    ),
]

SAVE = Command(
    LearningMode,
    name="save",
    keys="s",
    help="Save a checkpoint",
    act=lambda mode: mode.save(),
)
