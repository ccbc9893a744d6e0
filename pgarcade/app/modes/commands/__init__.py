"""Every command of every mode. Each file here holds those of one mode, or of one part of it.

A new command goes in one of the groups below. Its key, its place in the footer and in the palette,
and its name in a talk's script all follow. Only those edges know a command by its name or its key.
"""

from dataclasses import dataclass
from typing import Any, Self

from pgarcade.app.modes.commands import (
    game,
    inspecting,
    lab,
    network_lab,
    play,
    replay,
    rewards,
    train,
    views,
    world,
)
from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.pages import page_commands
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.trick import TrickMode

AnyCommand = Command[Any]  # of whichever mode: `works_in` checks the type before it is performed

# Where several commands have the same key, the first that works takes it.
# The footer shows the labels in this order too.
COMMANDS: tuple[AnyCommand, ...] = (
    *train.PRESSING,
    *world.ARROWS,
    *play.MOVES,
    *game.PAUSING,
    *world.CHANGES,
    *replay.MILESTONES,
    train.HALFWAY,
    *inspecting.STEPS,
    *inspecting.WHAT_IFS,
    *inspecting.JUMPS,
    train.ONE_UPDATE,
    *views.VIEW_COMMANDS,
    *inspecting.JUMPS_BY_TRUTH,
    *train.SETTINGS,
    *train.EXACT,
    *game.FOCUS,
    *game.SCREEN,
    train.SAVE,
    *lab.LAB,
    *network_lab.NETWORK_LAB,
    *rewards.REWARDS,
    *page_commands(TrickMode),
)


@dataclass(frozen=True)
class Order:
    """A command's name, and the number that follows it."""

    name: str
    number: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, number = text.partition(" ")
        if number:
            return cls(name, int(number))
        return cls(name)

    def command_in(self, mode: Mode) -> AnyCommand | None:
        """The command of this name, if it works in this mode now."""
        for command in COMMANDS:
            if command.name == self.name and command.works_in(mode):
                return command
        return None


def commands_of(mode_type: type[Mode]) -> list[AnyCommand]:
    """All the commands that this type of mode ever takes."""
    return [command for command in COMMANDS if issubclass(mode_type, command.mode_type)]


def run(mode: Mode, text: str) -> bool:
    """Perform what a script names, such as `pause` or `go-to 14`. Returns whether it works now."""
    order = Order.parse(text)
    command = order.command_in(mode)
    if not command:
        return False
    command.perform(mode, order.number)
    return True


def press(mode: Mode, key: str) -> bool:
    """Perform the command that a script's key stands for now. Returns whether there is one."""
    for command in COMMANDS:
        if key in command.keys.split() and command.works_in(mode):
            command.perform(mode)
            return True
    return False
