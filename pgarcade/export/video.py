"""GIF and MP4, drawn by the window's own painter."""

import contextlib
import importlib.util
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.errors import missing_extra
from pgarcade.export.episodes import Projector, episode_limit
from pgarcade.inspector.panel import art_of, panel_of
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.painters.raster import render_all
from pgarcade.render.view import View
from pgarcade.runs.store.files import replacing
from pgarcade.text import count, label
from pgarcade.waiting import with_progress

GIF_SIZE, MP4_SIZE = (640, 480), (1024, 768)
MAX_GIF_FRAMES = 1200  # Pillow holds them all in memory
MILESTONE_SECONDS = 3
CUT_SHORT = f"A GIF holds the first {MAX_GIF_FRAMES:,} steps. An MP4 holds them all."


def write_video(path: Path, run: Snapshot, milestone: int | None, seed: int, greedy: bool) -> str:
    """One milestone's episode or, with None, a few seconds of each milestone."""
    is_gif = _is_gif(path)
    chosen = range(len(run.milestones)) if milestone is None else [milestone]
    with Projector(run, seed, greedy) as projector:
        fps = projector.info.fps
        limit = min(episode_limit(run), MAX_GIF_FRAMES) if is_gif else episode_limit(run)
        if milestone is None or run.info.is_text:
            limit = min(round(MILESTONE_SECONDS * fps), MAX_GIF_FRAMES // len(chosen))
        views = [
            view
            for each in with_progress(chosen, "Playing")
            for view in _views(projector, each, limit)
        ]
    _write(path, views, fps)
    cut = is_gif and milestone is not None and len(views) == MAX_GIF_FRAMES
    return f"{CUT_SHORT if cut else ''} {projector.info.no_picture}".strip()


def write_episode(path: Path, watched: WatchedRun, title: str) -> str:
    assert watched.info
    limit = MAX_GIF_FRAMES if _is_gif(path) else MAX_EPISODE_STEPS
    views = list(_frames(watched, View(title), limit))
    _write(path, views, watched.info.fps)
    cut = len(views) == limit == MAX_GIF_FRAMES
    return f"{CUT_SHORT if cut else ''} {watched.info.no_picture}".strip()


def _is_gif(path: Path) -> bool:
    is_gif = path.suffix.lower() == ".gif"
    if not is_gif and not importlib.util.find_spec("imageio_ffmpeg"):
        raise missing_extra("MP4 export", "video")
    return is_gif


def _write(path: Path, views: list[View], fps: float) -> None:
    with replacing(path) as scratch:
        (write_gif if _is_gif(path) else _write_mp4)(scratch, views, fps)


def _views(projector: Projector, milestone: int, limit: int) -> Iterator[View]:
    run, watched = projector.saved, WatchedRun(share=8)
    there, watched.info = run.milestones[milestone], projector.info
    for segment in projector.segments(milestone, limit):
        watched.playhead.add(segment)
    chart = Chart((returns_of([run.curves]),), projector.info.levels, ((there.steps, ""),))
    watched.label = f"after {count(there.steps)} steps" if there.steps else "untrained"
    return _frames(watched, View(run.title, chart=chart), limit)


def _frames(watched: WatchedRun, around: View, limit: int) -> Iterator[View]:
    assert watched.info  # answers stay up for long enough to be read
    for _ in range(limit if watched.info.is_text else min(limit, watched.playhead.ahead + 1)):
        panel = panel_of(watched)
        assert panel
        yield replace(around, game=art_of(watched.info), panels=(panel,))
        watched.playhead.move(1)


def write_gif(path: Path, views: list[View], fps: float, size: tuple[int, int] = GIF_SIZE) -> None:
    # One palette for all, from a sample: choosing one for each frame takes ten times as long.
    sample = np.vstack(list(render_all(views[:: len(views) // 12 + 1], size)))
    palette = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE)
    frames = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in render_all(with_progress(views, "Drawing"), size)
    )
    delay = max(20, round(1000 / fps, -1))
    next(frames).save(
        path, "GIF", save_all=True, append_images=frames, duration=delay, loop=0, optimize=True
    )


def _write_mp4(path: Path, views: list[View], fps: float) -> None:
    """Raises OSError unless the file then plays in full."""
    import imageio_ffmpeg

    try:
        frames = render_all(with_progress(views, "Drawing"), MP4_SIZE)
        _encode(imageio_ffmpeg.get_ffmpeg_exe(), path, frames, fps)
        written, _ = imageio_ffmpeg.count_frames_and_secs(path)
    except RuntimeError as error:
        raise OSError(f"ffmpeg gave no video that plays: {label(error, 200)}") from error
    if written != len(views):  # some versions exit with 0 when the disk fills
        raise OSError(f"ffmpeg wrote {written} of {len(views)} frames")


def _encode(ffmpeg: str, path: Path, frames: Iterable[np.ndarray], fps: float) -> None:
    """imageio-ffmpeg's own writer never looks at how ffmpeg ended."""
    source = f"-f rawvideo -pix_fmt rgb24 -s {MP4_SIZE[0]}x{MP4_SIZE[1]} -r {fps} -i -"
    target = "-f mp4 -vcodec libx264 -pix_fmt yuv420p -crf 15 -preset veryfast"
    command = [ffmpeg, "-v", "error", *source.split(), *target.split(), str(path)]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        except OSError as error:
            raise OSError(f"{ffmpeg} would not start: {error.strerror}") from error
        assert process.stdin
        # If ffmpeg stops reading, its own words say why. On Windows that is no BrokenPipeError.
        with process, contextlib.suppress(OSError), process.stdin:
            for frame in frames:
                process.stdin.write(frame.tobytes())
        if process.returncode:
            log.seek(0)
            cause = label(log.read(), 300) or "it gave no reason"
            raise OSError(f"ffmpeg failed with status {process.returncode}: {cause}")
