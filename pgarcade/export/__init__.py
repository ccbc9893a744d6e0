"""A run as a video, a table, a chart, a page or its settings. None of it needs a display.

Each writer imports its own libraries when it is called, since they are slow to load.
"""

from pathlib import Path

from pgarcade.data.records.curves import AXES
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.rules import one_of
from pgarcade.errors import UsageError
from pgarcade.export.options import EPISODE_OPTIONS, ExportOptions, Written
from pgarcade.export.settings_file import write_settings
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.table import write_table

SUFFIXES = (".gif", ".mp4", ".csv", ".png", ".svg", ".toml", ".html")


def export(
    run: Snapshot,
    path: Path,
    *,
    milestone: int = -1,
    seed: int = 0,
    greedy: bool = False,
    progress: bool = False,
    truth: bool = False,
    view: str | None = None,
    step: int | None = None,
    size: str | None = None,
    x_axis: str = "steps",
) -> str:
    """Write the kind of file that the path's extension names. Returns a remark on it, or ""."""
    options = ExportOptions(
        progress=progress,
        milestone=milestone,
        seed=seed,
        greedy=greedy,
        truth=truth,
        view=view,
        step=step,
        size=size,
        x_axis=one_of(*AXES)("x_axis", x_axis),
    )
    written = _write(run, path, options)
    unused = [f"--{name}" for name in options.given() if name not in written.options_used]
    if not unused:
        return written.remark
    return f"{written.remark} No effect on a {path.suffix} file: {', '.join(unused)}.".strip()


def _write(run: Snapshot, path: Path, options: ExportOptions) -> Written:
    match path.suffix.lower():
        case ".png" | ".svg" if options.view:
            from pgarcade.export.view_picture import write_view_picture

            return write_view_picture(path, run, options)
        case ".png" | ".svg":
            from pgarcade.export.curve_plot import write_curve_plot

            write_curve_plot(path, run, options.x_axis)
            return Written(options_used=("x-axis",))
        case ".html":
            return _write_page(path, run, options)
        case ".toml":
            return Written(options_used=(), remark=write_settings(path, run))
        case ".csv":
            return _write_steps(path, run, options)
        case ".gif" | ".mp4":
            from pgarcade.export.video import write_video

            remark = write_video(path, run, options)
            return Written(options_used=(*EPISODE_OPTIONS, "progress"), remark=remark)
        case _:
            raise UsageError(f"Cannot export {path.name}: end it in one of {' '.join(SUFFIXES)}.")


def _write_page(path: Path, run: Snapshot, options: ExportOptions) -> Written:
    from pgarcade.export.run_page import run_page

    with replacing(path) as scratch:
        page = run_page(run, options.milestone, options.seed, options.greedy)
        scratch.write_text(page, encoding="utf-8")
    return Written(options_used=EPISODE_OPTIONS)


def _write_steps(path: Path, run: Snapshot, options: ExportOptions) -> Written:
    from pgarcade.export.episodes import episode_table
    from pgarcade.export.truth_table import TruthColumns, truth_columns

    truth = TruthColumns(columns={}, remark="")
    if options.truth:
        truth = truth_columns(run, options)
    table = episode_table(run, options.milestone, options.seed, options.greedy)
    write_table(path, table | truth.columns)
    return Written(options_used=(*EPISODE_OPTIONS, "truth"), remark=truth.remark)
