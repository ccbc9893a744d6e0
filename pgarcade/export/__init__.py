"""A run as video, a table, a chart or settings. None of it needs a display."""

from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.records.snapshot import Snapshot
from pgarcade.store.config import write_config
from pgarcade.store.table import write_table
from pgarcade.view.chart import Chart, Series

SUFFIXES = (".gif", ".mp4", ".csv", ".png", ".svg", ".toml")


def export(
    run: Snapshot,
    path: Path,
    *,
    milestone: int = -1,
    seed: int = 0,
    greedy: bool = False,
    progress: bool = False,
) -> str:
    """Write by the path's extension. Returns anything that the person should be told.

    Each branch imports its own libraries, which are slow to load.
    """
    match path.suffix.lower():
        case ".toml":
            write_config(path, run)
        case ".png" | ".svg":
            from pgarcade.store.plot import write_chart

            chart = Chart((Series("", run.curve.points),), run.info.levels, run.spec.change_marks())
            write_chart(path, chart, f"{run.info.title}, {run.recipe}")
        case ".csv":
            from pgarcade.export.episodes import episode_table

            write_table(path, episode_table(run, milestone, seed, greedy))
        case ".gif" | ".mp4":
            from pgarcade.export.video import write_video

            return write_video(path, run, None if progress else milestone, seed, greedy)
        case _:
            raise UsageError(f"Cannot export {path.name}: end it in one of {' '.join(SUFFIXES)}.")
    unused = {"progress": progress}
    if path.suffix.lower() != ".csv":
        unused |= {"milestone": milestone != -1, "seed": seed != 0, "greedy": greedy}
    names = ", ".join(f"--{name}" for name, is_given in unused.items() if is_given)
    return f"No effect on a {path.suffix} file: {names}." if names else ""
