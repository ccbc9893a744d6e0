"""The watched copy's latest episodes, within a fixed amount of memory."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.segment import Segment
from pgarcade.inspector.watched_episode import Piece, WatchedEpisode

MEGABYTE = 2**20
MAX_EPISODES = 100
ROW_BYTES = 48 * MEGABYTE
PICTURE_BYTES = 64 * MEGABYTE
CROWD_BYTES = 12 * MEGABYTE
SEGMENT_OVERHEAD_BYTES = 8000  # the Python objects around its arrays
NEARBY = 300  # pictures within this many steps of the playhead are kept


class History:
    """Pictures take the most room, so the oldest are dropped long before their rows are."""

    def __init__(self, share: float = 1.0) -> None:
        """`share` is this history's part of the memory, where several are kept at once."""
        self.episodes: list[WatchedEpisode] = []
        self._row_bytes = 0
        self._row_capacity = ROW_BYTES * share
        self._shelves = (
            _Shelf(fields=("inputs", "seen", "own"), capacity=PICTURE_BYTES * share),
            _Shelf(fields=("crowd",), capacity=CROWD_BYTES * share),
        )

    def add(
        self, segment: Segment, shown: WatchedEpisode | None = None, shown_step: int = 0
    ) -> None:
        """Take a segment in, and let go of the oldest, though never of what is on screen."""
        self._add_rows(segment)
        self._drop_rows(shown)
        on_screen = []
        if shown:
            on_screen = shown.segments_between(shown_step - NEARBY, shown_step + NEARBY)
        for shelf in self._shelves:
            shelf.add(segment, spared=on_screen)

    def abandon(self) -> None:
        """The newest episode will get no more steps."""
        if self.episodes and not self.episodes[-1].end:
            self.episodes[-1].abandoned = True

    def _add_rows(self, segment: Segment) -> None:
        steps = segment.steps
        segment_bytes = _row_bytes(segment)
        for rows in steps.by_episode():
            number = int(steps.episode[rows.start])
            if not self._is_under_way(number):
                self.abandon()
                self.episodes.append(WatchedEpisode(number))
            nbytes = segment_bytes * (rows.stop - rows.start) // len(steps)
            first_step = int(steps.step[rows.start])
            self.episodes[-1].add(Piece(segment, rows, first=first_step, nbytes=nbytes))
            self._row_bytes += nbytes

    def _is_under_way(self, number: int) -> bool:
        if not self.episodes:
            return False
        newest = self.episodes[-1]
        return newest.number == number and not newest.is_over

    def _drop_rows(self, shown: WatchedEpisode | None) -> None:
        """Whole episodes go first, and then the start of the newest."""
        while self._row_bytes > self._row_capacity or len(self.episodes) > MAX_EPISODES:
            newest = self.episodes[-1]
            spare = [episode for episode in self.episodes[:-1] if episode is not shown]
            if spare:
                oldest = spare[0]
                self.episodes.remove(oldest)
                self._row_bytes -= sum(piece.nbytes for piece in oldest.pieces)
            elif len(newest.pieces) > 1:
                self._row_bytes -= newest.drop_first().nbytes
            else:
                break


@dataclass(frozen=True)
class _Shelved:
    segment: Segment
    nbytes: int


class _Shelf:
    """The segments that still hold one kind of picture, oldest first."""

    def __init__(self, fields: tuple[str, ...], capacity: float) -> None:
        self._fields = fields  # of a Segment
        self._capacity = capacity
        self._shelved: deque[_Shelved] = deque()
        self._nbytes = 0

    def add(self, segment: Segment, spared: list[Segment]) -> None:
        held = [getattr(segment, field) for field in self._fields]
        # Two fields may hold the very same frames, which then count once.
        distinct = {id(frames): frames for frames in held if frames is not None}
        if not distinct:
            return
        nbytes = sum(frames.nbytes for frames in distinct.values()) + _row_bytes(segment)
        self._shelved.append(_Shelved(segment, nbytes))
        self._nbytes += nbytes
        self._make_room(spared)

    def _make_room(self, spared: list[Segment]) -> None:
        """Strip the oldest segments of their pictures, though never the one just added."""
        spared_ids = {id(segment) for segment in spared}
        for _ in range(len(self._shelved) - 1):
            if self._nbytes <= self._capacity:
                break
            oldest = self._shelved.popleft()
            if id(oldest.segment) in spared_ids:
                self._shelved.append(oldest)
                continue
            self._nbytes -= oldest.nbytes
            for field in self._fields:
                setattr(oldest.segment, field, None)


def _row_bytes(segment: Segment) -> int:
    """The size of all but its pictures."""
    values = [*vars(segment.steps).values(), *vars(segment.experience).values()]
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    return SEGMENT_OVERHEAD_BYTES + sum(array.nbytes for array in arrays)
