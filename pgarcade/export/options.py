"""The options of an export, and which of them a kind of file made use of."""

from dataclasses import dataclass

EPISODE_OPTIONS = ("milestone", "seed", "greedy")  # they choose the episode that is played


@dataclass(frozen=True)
class ExportOptions:
    progress: bool
    milestone: int
    seed: int
    greedy: bool
    truth: bool
    view: str | None
    step: int | None
    size: str | None
    x_axis: str

    def given(self) -> list[str]:
        """The flags that are not at their defaults, without their dashes."""
        is_given = {
            "progress": self.progress,
            "milestone": self.milestone != -1,
            "seed": self.seed != 0,
            "greedy": self.greedy,
            "truth": self.truth,
            "view": bool(self.view),
            "step": self.step is not None,
            "size": bool(self.size),
            "x-axis": self.x_axis != "steps",
        }
        return [name for name in is_given if is_given[name]]


@dataclass(frozen=True)
class Written:
    options_used: tuple[str, ...]  # the person is told of any other that they gave
    remark: str = ""
