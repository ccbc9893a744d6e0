"""A run as video, a table, a chart or settings. None of it needs a display."""

from dataclasses import replace
from pathlib import Path

from pgarcade.data.records.curves import AXES, UNKNOWN
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.rules import one_of
from pgarcade.errors import UsageError
from pgarcade.render.chart import Chart, returns_of
from pgarcade.runs.store.config import write_config
from pgarcade.runs.store.files import replacing
from pgarcade.runs.store.sharing import without_folders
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
    """Write by the path's extension. Returns anything that the person should be told.

    Each branch imports its own libraries, which are slow to load.
    """
    x_axis = one_of(*AXES)("x_axis", x_axis)
    replay, remark, used = (run, milestone, seed, greedy), "", ""
    match path.suffix.lower():
        case ".png" | ".svg" if view:
            from pgarcade.export.views import export_view

            export_view(path, replay, view, step, size)
            used = "milestone seed view size" + ("" if view.lower() == "update" else " greedy step")
        case ".html":
            from pgarcade.export.run_page import run_page

            with replacing(path) as scratch:
                scratch.write_text(run_page(*replay), encoding="utf-8")
            used = "milestone seed greedy"
        case ".toml":
            remark = _write_settings(path, run)
        case ".png" | ".svg":
            from pgarcade.render.painters.plot import figure_of, write_figure

            write_figure(path, figure_of(_chart(run, x_axis), run.title))
            used = "x-axis"
        case ".csv":
            from pgarcade.export.episodes import episode_table
            from pgarcade.export.views import truth_columns

            columns, remark = truth_columns(*replay) if truth else ({}, "")
            write_table(path, episode_table(*replay) | columns)
            used = "milestone seed greedy truth"
        case ".gif" | ".mp4":
            from pgarcade.export.video import write_video

            remark = write_video(path, run, None if progress else milestone, seed, greedy)
            used = "milestone seed greedy progress"
        case _:
            raise UsageError(f"Cannot export {path.name}: end it in one of {' '.join(SUFFIXES)}.")
    given = {"progress": progress, "milestone": milestone != -1, "seed": seed, "greedy": greedy}
    given |= {"truth": truth, "view": bool(view), "step": step is not None, "size": bool(size)}
    given["x-axis"] = x_axis != "steps"
    names = ", ".join(f"--{name}" for name, x in given.items() if x and name not in used.split())
    return f"{remark} No effect on a {path.suffix} file: {names}.".strip() if names else remark


def _write_settings(path: Path, run: Snapshot) -> str:
    own = vars(run.spec)
    shared = without_folders(own, stand_in="")
    if shared["model"] != own["model"]:  # a bare name would be looked for on Hugging Face
        shared["model"] = f"./{shared['model']}"
    write_config(path, replace(run, spec=replace(run.spec, **shared)))
    shortened = ", ".join(name for name in own if repr(shared[name]) != repr(own[name]))
    if not shortened:
        return ""
    return f"It has no folders in {shortened}: rerun it beside those files, or give their paths."


def _chart(run: Snapshot, axis: str) -> Chart:
    steps, across = (run.curves.mean.column(name) for name in ("steps", axis))
    marks = replace(run.spec, **without_folders(vars(run.spec), stand_in="")).change_marks()
    if axis != "steps":
        placed = ((across[steps <= step].max(initial=UNKNOWN), what) for step, what in marks)
        marks = tuple(mark for mark in placed if mark[0] != UNKNOWN)
    series = replace(returns_of([run.curves], axis=axis), points=run.curve_against(axis))
    return Chart((series,), run.info.levels, marks, unit=axis)
