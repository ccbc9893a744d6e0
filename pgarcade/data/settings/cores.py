"""How many of this machine's cores there are to use."""

import os


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spare_cores() -> int:
    """The cores that training may use: all but one, which is left for the screen."""
    return max(1, usable_cores() - 1)
