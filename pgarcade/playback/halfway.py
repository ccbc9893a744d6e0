"""Finding a policy that still has something to learn."""

from collections.abc import Sequence

from pgarcade.data.settings.env_info import EnvInfo


def halfway(means: Sequence[float | None], info: EnvInfo) -> int:
    """The milestone whose training mean is nearest to halfway from random play to the goal."""
    known = {index: mean for index, mean in enumerate(means) if mean is not None} or {0: 0.0}
    low = min(known.values()) if info.random_return is None else info.random_return
    high = max(known.values()) if info.goal is None else info.goal
    return min(known, key=lambda index: abs(known[index] - (low + high) / 2))
