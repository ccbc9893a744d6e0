"""What the export menu can offer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExportChoice:
    label: str
    suffix: str
    of_progress: bool = False  # a video that goes through the milestones


EPISODE_GIF = ExportChoice("GIF of one episode", ".gif")
PROGRESS_GIF = ExportChoice("GIF of the progress across milestones", ".gif", of_progress=True)
EPISODE_MP4 = ExportChoice("MP4 of one episode", ".mp4")
PROGRESS_MP4 = ExportChoice("MP4 of the progress across milestones", ".mp4", of_progress=True)
STEPS_CSV = ExportChoice("CSV of the steps on screen", ".csv")
DOCUMENTS = (
    STEPS_CSV,
    ExportChoice("PNG of the curve", ".png"),
    ExportChoice("SVG of the curve", ".svg"),
    ExportChoice("HTML page to take home", ".html"),
    ExportChoice("TOML of the settings", ".toml"),
)
