"""Views as an MP4 file, which ffmpeg encodes."""

import contextlib
import importlib.util
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pgarcade.errors import missing_extra
from pgarcade.render.painters.raster import render_all
from pgarcade.render.view import View
from pgarcade.text import label
from pgarcade.waiting import with_progress

MP4_SIZE = (1024, 768)


def check_can_write_mp4() -> None:
    if not importlib.util.find_spec("imageio_ffmpeg"):
        raise missing_extra("MP4 export", "video")


def write_mp4(path: Path, views: list[View], fps: float) -> None:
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
    """Runs ffmpeg directly, since imageio-ffmpeg's own writer never looks at how it ended."""
    width, height = MP4_SIZE
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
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
            cause = label(log.read(), 300)
            if not cause:
                cause = "it gave no reason"
            raise OSError(f"ffmpeg failed with status {process.returncode}: {cause}")
