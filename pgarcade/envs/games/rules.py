"""A game's rules, as data.

Each game has a frozen dataclass of them in its own file, and reads it as it plays. To add a rule,
add a field there with `rule` or `reward`. A reward's name ends in `_reward`.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

from pgarcade.data.settings.rules import between
from pgarcade.errors import unknown

LARGEST_REWARD = 1_000_000
T = TypeVar("T")


def rule(default: T, check: Callable[[str, object], T], help: str) -> T:
    """A field of a game's rules. `check` takes its name and a value, and gives the clean value."""
    return dataclasses.field(default=default, metadata={"check": check, "help": help})


def reward(default: float, help: str) -> float:
    """A field for something that the game pays."""
    return rule(default, check=between(-LARGEST_REWARD, LARGEST_REWARD), help=help)


@dataclass(frozen=True)
class RuleInfo:
    """One rule, as a person is told of it."""

    name: str
    default: object
    help: str


@dataclass(frozen=True)
class Preset:
    """A change of rules, in plain words."""

    words: str
    changes: Mapping[str, object]


@dataclass(frozen=True)
class Rules:
    """Every value is checked as the rules are made. It may be given as text, such as "0.5"."""

    presets: ClassVar[tuple[Preset, ...]] = ()

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            check = field.metadata["check"]
            clean = check(field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, clean)  # the class is frozen

    @classmethod
    def listed(cls) -> list[RuleInfo]:
        return [
            RuleInfo(name=field.name, default=field.default, help=field.metadata["help"])
            for field in dataclasses.fields(cls)
        ]

    def changed(self, changes: Mapping[str, object]) -> Self:
        """New rules with these values. The rules that `changes` does not name are kept."""
        names = [each.name for each in self.listed()]
        for name in changes:
            if name not in names:
                raise unknown("rule", name, names)
        return dataclasses.replace(self, **changes)

    def values(self) -> dict[str, object]:
        return dict(vars(self))

    def check_can_be_scored(self) -> None:
        """Most rules allow a score, whatever their values."""

    def for_scoring(self) -> "Rules":
        """Without any rule that only helps training."""
        return self
