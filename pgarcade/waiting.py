"""Progress, for any job that may take more than a few seconds."""

from collections.abc import Iterable
from typing import TextIO, TypeVar

Item = TypeVar("Item")
DELAY_SECONDS = 1.5
screen: TextIO | None = None  # the command line sets it. Otherwise only a terminal is shown any


def with_progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    from tqdm import tqdm

    shown = {"file": screen, "disable": False, "ascii": True} if screen else {"disable": None}
    return tqdm(items, what, total, leave=False, delay=DELAY_SECONDS, mininterval=1, **shown)
