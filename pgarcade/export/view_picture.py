"""`export --view`: one of the window's views of a saved run, as a PNG or an SVG."""

import re
from pathlib import Path

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.rules import between, one_of
from pgarcade.errors import UsageError
from pgarcade.export.options import ExportOptions, Written
from pgarcade.export.photograph import SIZE, write_view
from pgarcade.export.views import Replayed
from pgarcade.inspector.views import VIEWS

SHORTEST_SIDE = 240
LONGEST_SIDE = 7680
WIDTH_BY_HEIGHT = re.compile(r"\s*(?P<width>\d{1,9})\s*[xX×]\s*(?P<height>\d{1,9})\s*")


def write_view_picture(path: Path, saved: Snapshot, options: ExportOptions) -> Written:
    name = one_of(*VIEWS)("view", options.view)
    size = _parse_size(options.size)
    VIEWS[name].check_works_for(saved.info)
    replayed = Replayed.once(saved, options.milestone, options.seed, options.greedy)
    write_view(path, replayed.view(name, options.step), size)

    used = ["milestone", "seed", "view", "size"]
    if VIEWS[name].shows_the_episode:
        used += ["greedy", "step"]
    return Written(options_used=tuple(used))


def _parse_size(text: str | None) -> tuple[int, int]:
    if not text:
        return SIZE
    sides = WIDTH_BY_HEIGHT.fullmatch(text)
    if not sides:
        raise UsageError(f"size must be a width and a height, as in 1280x720, not {text[:40]!r}.")
    check_side = between(SHORTEST_SIDE, LONGEST_SIDE, int)
    width = check_side("A side of size", sides["width"])
    height = check_side("A side of size", sides["height"])
    return width, height
