"""Training figures for TensorBoard."""

import math
import time
from dataclasses import asdict
from pathlib import Path

from pgarcade.data.records.steps import UpdateStats
from pgarcade.errors import UsageError, missing_extra


class Board:
    def __init__(self, folder: Path) -> None:
        try:
            from tensorboard.summary.writer.event_file_writer import EventFileWriter
        except ImportError as error:
            raise missing_extra("--tensorboard", "tensorboard") from error
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._writer = EventFileWriter(str(folder.resolve()))
        except OSError as error:
            raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from error

    def add(self, stats: UpdateStats) -> None:
        from tensorboard.compat.proto.event_pb2 import Event

        figures = asdict(stats)
        figures |= {f"reuse/{name}": value for name, value in (figures["reuse"] or {}).items()}
        event = Event(wall_time=time.time(), step=stats.steps)
        for name, value in figures.items():
            if isinstance(value, float) and not math.isnan(value):
                event.summary.value.add(tag=name, simple_value=value)
        self._writer.add_event(event)

    def close(self) -> None:
        self._writer.close()
