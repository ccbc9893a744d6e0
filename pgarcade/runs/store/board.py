"""Training figures for TensorBoard."""

import math
import time
import uuid
from dataclasses import asdict
from pathlib import Path

from pgarcade.data.records.steps import UpdateStats
from pgarcade.errors import UsageError, missing_extra
from pgarcade.runs.store.files import reporting


class TensorBoardLog:
    """It writes at once. TensorBoard's own writer has a thread, which hides a full disk."""

    def __init__(self, folder: Path) -> None:
        try:
            from tensorboard.compat.proto.event_pb2 import Event
            from tensorboard.summary.writer.record_writer import RecordWriter
        except ImportError as error:
            raise missing_extra("--tensorboard", "tensorboard") from error
        self._folder = folder
        name = f"events.out.tfevents.{int(time.time())}.{uuid.uuid4().hex[:8]}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._writer = RecordWriter((folder / name).open("wb"))
        except OSError as error:
            raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from error
        first = Event(wall_time=time.time(), file_version="brain.Event:2")
        self._writer.write(first.SerializeToString())

    def add(self, stats: UpdateStats) -> None:
        from tensorboard.compat.proto.event_pb2 import Event

        figures = asdict(stats)
        if stats.reuse:
            for name, value in figures.pop("reuse").items():
                figures[f"reuse/{name}"] = value
        event = Event(wall_time=time.time(), step=stats.steps)
        for name, value in figures.items():
            if isinstance(value, float) and not math.isnan(value):
                event.summary.value.add(tag=name, simple_value=value)
        with reporting(self._folder):
            self._writer.write(event.SerializeToString())
            self._writer.flush()

    def close(self) -> None:
        with reporting(self._folder):
            self._writer.close()
