"""Progress, for any job that may take more than a few seconds."""

import functools
from collections.abc import Iterable
from typing import TextIO, TypeVar

Item = TypeVar("Item")
DELAY_SECONDS = 1.5
# Where progress is drawn. The command line sets it. Left as None, it is stderr, if a terminal.
screen: TextIO | None = None


def with_progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    from tqdm import tqdm

    bar = functools.partial(
        tqdm, desc=what, total=total, leave=False, delay=DELAY_SECONDS, mininterval=1
    )
    if screen:
        return bar(items, file=screen, disable=False, ascii=True)
    return bar(items, disable=None)  # tqdm's way to say: only on a terminal
