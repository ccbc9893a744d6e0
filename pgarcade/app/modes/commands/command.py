"""A command: what it is called, which mode takes it, when it works and what it does."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Generic, TypeVar

from pgarcade.app.modes.mode import Mode

ModeT = TypeVar("ModeT", bound=Mode)


def always(mode: Mode) -> bool:
    return True


@dataclass(frozen=True)
class Command(Generic[ModeT]):
    mode_type: type[ModeT]  # its subclasses take the command too
    _: KW_ONLY
    name: str  # in the palette and in a talk's script
    keys: str  # with spaces between
    help: str
    act: Callable[[ModeT], object]
    act_on_number: Callable[[ModeT, int], object] | None = None  # as in `go-to 14`
    when: Callable[[ModeT], bool] = always  # whether it works now
    label: str = ""  # in the footer, where neighbours with the same label are shown together
    featured: Callable[[ModeT], bool] = always  # whether the footer shows the label now
    needs_window: bool = False  # the terminal cannot show its result

    @property
    def takes_number(self) -> bool:
        return self.act_on_number is not None

    def works_in(self, mode: Mode) -> bool:
        return isinstance(mode, self.mode_type) and self.when(mode)

    def is_featured_in(self, mode: Mode) -> bool:
        return isinstance(mode, self.mode_type) and self.when(mode) and self.featured(mode)

    def perform(self, mode: ModeT, number: int | None = None) -> None:
        if number is not None and self.act_on_number:
            self.act_on_number(mode, number)
        else:
            self.act(mode)
