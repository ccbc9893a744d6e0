"""What an environment says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pgarcade.data.distributions.base import Distribution
from pgarcade.data.distributions.categorical import Categorical
from pgarcade.data.distributions.gaussian import Gaussian
from pgarcade.data.distributions.tokens import Tokens
from pgarcade.errors import UsageError

SCORING_STEPS = 100  # a game with no end counts this many steps as an episode, for scoring only


@dataclass(frozen=True)
class EnvInfo:
    """What there is to know about an environment before playing it."""

    name: str
    title: str
    family: str  # whose defaults it takes: builtin, atari, picture, state or language
    actions: tuple[str, ...]  # their names or, if they are continuous, those of the dimensions
    action_values: tuple[Any, ...]  # what the environment receives for each action
    shape: tuple[int, ...]  # the network's input: height, width, planes; or (features,)
    gymnasium_id: str = ""
    description: str = ""
    sees: str = "pixels"  # what the policy is given, in words
    endless: bool = False
    time_limit: int = 0  # the most steps that an episode can last, if it says
    random_return: float | None = None
    goal: float | None = None
    budget: int = 1_000_000  # steps within which the goal should fall
    typical_steps: int = 100_000  # steps in which it usually does: this sets the pace
    measured: bool = False  # typical_steps is known, not a guess
    fps: float = 30.0  # a watchable number of steps a second
    version: int = 0  # of a built-in game. It rises if its default rules ever change
    frames: int = 1  # how many are stacked in one observation
    beside: int = 0  # numbers that the policy reads beside a picture
    masked: bool = False  # it says which actions are legal
    rendered: bool = False  # the picture was drawn for people, and not made to be observed
    bounds: tuple[tuple[float, float], ...] = ()  # of each dimension of a continuous action
    first_std: float = 0.0  # of a continuous action, where it was chosen by hand

    # What it can do.
    has_own_picture: bool = False  # it can draw more than the policy sees
    has_playfield: bool = False  # an Atari game, of whose screen only a known part is played on
    no_picture: str = ""  # why it cannot do so on this machine
    restorable: bool = False  # `state` and `restore` put it back exactly
    solvable: bool = False  # it has few enough states to list them all
    paintable: bool = False  # it is played on a level, which a person can change
    cheap: bool = False  # a copy costs next to nothing
    heavy: bool = False  # its network is worth an accelerator
    builtin: bool = False  # one of pgarcade's own games
    outside_code: bool = False  # it may print, hang or be edited, so its calls are guarded
    isolated: bool = False  # each copy needs a process to itself

    @property
    def sees_pixels(self) -> bool:
        return len(self.shape) == 3

    @property
    def is_text(self) -> bool:
        return self.family == "language"

    @property
    def continuous(self) -> bool:
        return bool(self.bounds)

    @property
    def distribution(self) -> Distribution:
        if self.is_text:
            return Tokens()
        if self.continuous:
            low, high = zip(*self.bounds, strict=True)
            return Gaussian(self.actions, low, high, self.first_std)
        return Categorical(self.actions, self.action_values, self.masked)

    @property
    def levels(self) -> tuple[tuple[float, str], ...]:
        """The scores to mark on a curve."""
        levels = []
        if self.random_return is not None:
            levels.append((self.random_return, "random"))
        if self.goal is not None:
            levels.append((self.goal, "goal"))
        return tuple(levels)

    def check_solvable(self) -> None:
        if self.endless:
            raise UsageError(f"Here {self.title} never ends, so it has no return to solve for.")
        if not self.solvable:
            problem = f"{self.title} has too many states to solve exactly."
            raise UsageError(f"{problem} Catch and the maze can be solved.")

    def halfway(self, means: Sequence[float | None]) -> int:
        """Which of these milestones' means is nearest to halfway from random play to the goal."""
        known = {index: mean for index, mean in enumerate(means) if mean is not None}
        if not known:
            return 0
        low = self.random_return
        if low is None:
            low = min(known.values())
        high = self.goal
        if high is None:
            high = max(known.values())
        middle = (low + high) / 2
        return min(known, key=lambda index: abs(known[index] - middle))

    def check_is_game(self, what: str) -> None:
        if self.is_text:
            raise UsageError(f"{what} is for games, and has no meaning for a language model.")
