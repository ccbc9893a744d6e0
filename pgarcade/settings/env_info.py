"""What an environment says of itself."""

from dataclasses import dataclass
from typing import Any

SCORING_STEPS = 100  # a game with no end counts this many steps as an episode, for scoring only


@dataclass(frozen=True)
class EnvInfo:
    """What there is to know about an environment before playing it."""

    name: str
    title: str
    kind: str  # builtin, atari, picture or state
    actions: tuple[str, ...]
    action_values: tuple[Any, ...]  # what the environment receives for each action
    shape: tuple[int, ...]  # the network's input: height, width, planes; or (features,)
    gymnasium_id: str = ""
    description: str = ""
    sees: str = "pixels"  # what the policy is given, in words
    has_own_picture: bool = False  # the environment can draw more than the policy sees
    endless: bool = False
    random_return: float | None = None
    goal: float | None = None
    budget: int = 1_000_000  # steps within which the goal should fall
    typical_steps: int = 100_000  # steps in which it usually does: this sets the pace
    measured: bool = False  # typical_steps is known, not a guess
    fps: float = 30.0  # a watchable number of steps a second
    rules: int = 0  # a built-in game's rule version
