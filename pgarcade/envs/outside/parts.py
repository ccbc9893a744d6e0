"""What an outside environment hands over, and the parts of a Dict or Tuple observation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

# Only an environment's own spaces say what these hold.
Observation = Any
Action = Any
Info = dict[str, Any]

Path = tuple[str | int, ...]  # the keys that lead to one part of an observation
Parts = dict[Path, spaces.Space]


def leaves(space: spaces.Space, path: Path = ()) -> Iterator[tuple[Path, spaces.Space]]:
    """Each part that has no parts of its own. A plain space is its one leaf, with an empty path."""
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from leaves(part, (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space.spaces):
            yield from leaves(part, (*path, index))
    else:
        yield path, space


def dotted(path: Path) -> str:
    return ".".join(str(key) for key in path)


def pick(observation: Observation, path: Path) -> Observation:
    for key in path:
        observation = observation[key]
    return observation


def holds_numbers(array: np.ndarray) -> bool:
    """Booleans, integers of either sign, or floats."""
    return array.dtype.kind in "biuf"
