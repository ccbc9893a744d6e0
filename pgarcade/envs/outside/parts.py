"""The parts of a Dict or Tuple observation, each found by its path of keys."""

from collections.abc import Iterator
from typing import Any

from gymnasium import spaces

Path = tuple[str | int, ...]


def leaves(space: spaces.Space, path: Path = ()) -> Iterator[tuple[Path, spaces.Space]]:
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from leaves(part, (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space.spaces):
            yield from leaves(part, (*path, index))
    else:
        yield path, space


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def pick(observation: Any, path: Path) -> Any:
    for key in path:
        observation = observation[key]
    return observation
