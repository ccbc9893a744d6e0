"""A bounded history of the watched copy's episodes."""

import bisect
from collections import deque
from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import ENDS, Steps, observed_to_go

MAX_EPISODES = 100
ROW_BYTES = 48 * 2**20
PICTURE_BYTES = 64 * 2**20
CROWD_BYTES = 12 * 2**20
NEARBY = 300  # pictures within this many steps of the playhead are kept


@dataclass(frozen=True)
class Piece:
    """The rows of a segment that belong to one episode."""

    segment: Segment
    rows: slice
    first: int  # the step number of its first row
    nbytes: int

    def __len__(self) -> int:
        return self.rows.stop - self.rows.start


class WatchedEpisode:
    """Steps are addressed by their number in the episode. The earliest may have been dropped."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.pieces: list[Piece] = []
        self.dropped_score = 0.0
        self.abandoned = False  # it will get no more steps, and never ended
        self._steps: Steps | None = None
        self._unjoined: list[Steps] = []
        self._to_go: np.ndarray | None = None

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self._unjoined.append(piece.segment.steps[piece.rows])
        self._to_go = None

    def drop_first(self) -> Piece:
        rows = len(self.pieces[0])
        self.dropped_score += float(self.steps.reward[:rows].sum())
        self._steps, self._to_go = self.steps[rows:], None
        return self.pieces.pop(0)

    @property
    def steps(self) -> Steps:
        if self._unjoined:
            self._steps = Steps.join([*([self._steps] if self._steps else []), *self._unjoined])
            self._unjoined = []
        assert self._steps
        return self._steps

    @property
    def first(self) -> int:
        return self.pieces[0].first

    @property
    def last(self) -> int:
        return self.pieces[-1].first + len(self.pieces[-1]) - 1

    @property
    def end(self) -> str:
        piece = self.pieces[-1]
        return ENDS[piece.segment.steps.end[piece.rows.stop - 1]]

    @property
    def is_over(self) -> bool:
        return bool(self.end) or self.abandoned

    @property
    def reward_to_go(self) -> np.ndarray:
        """Of the rewards seen so far: only a partial sum until the episode has ended."""
        if self._to_go is None:
            self._to_go = observed_to_go(self.steps.reward, self.steps.gamma)
        return self._to_go

    def score(self, step: int) -> float:
        return self.dropped_score + float(self.steps.reward[: step - self.first + 1].sum())

    def picture(self, step: int) -> np.ndarray | None:
        """The environment's own or, if it has none, what the policy saw."""
        segment, row = self.locate(step)
        frames = segment.seen if segment.own is None else segment.own
        return None if frames is None else frames[row]

    def locate(self, step: int) -> tuple[Segment, int]:
        """The segment that holds a step, and its row there."""
        piece = self.pieces[bisect.bisect_right(self.pieces, step, key=lambda p: p.first) - 1]
        return piece.segment, piece.rows.start + step - piece.first


class _Shelf:
    """The segments that still hold one kind of picture, oldest first."""

    def __init__(self, names: tuple[str, ...], capacity: float) -> None:
        self._names, self._capacity = names, capacity
        self._segments: deque[tuple[Segment, int]] = deque()
        self.nbytes = 0

    def add(self, segment: Segment, spared: set[int]) -> None:
        held = (getattr(segment, name) for name in self._names)
        kept = {id(frames): frames for frames in held if frames is not None}
        if not kept:
            return
        size = sum(frames.nbytes for frames in kept.values()) + _row_bytes(segment)
        self._segments.append((segment, size))
        self.nbytes += size
        for _ in range(len(self._segments) - 1):
            if self.nbytes <= self._capacity:
                break
            oldest, size = self._segments.popleft()
            if id(oldest) in spared:
                self._segments.append((oldest, size))
                continue
            self.nbytes -= size
            for name in self._names:
                setattr(oldest, name, None)


def _row_bytes(segment: Segment) -> int:
    arrays = [*vars(segment.steps).values(), *vars(segment.experience).values()]
    return 8000 + sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


class History:
    def __init__(self, share: float = 1.0) -> None:
        """`share` is this history's part of the memory, where several are kept at once."""
        self.episodes: list[WatchedEpisode] = []
        self.row_bytes, self._capacity = 0, ROW_BYTES * share
        pictures = _Shelf(("inputs", "seen", "own"), PICTURE_BYTES * share)
        self.shelves = (pictures, _Shelf(("crowd",), CROWD_BYTES * share))

    def add(
        self, segment: Segment, shown: WatchedEpisode | None = None, shown_step: int = 0
    ) -> None:
        """Take a segment in, and let go of the oldest, though never of what is on screen."""
        steps, size = segment.steps, _row_bytes(segment)
        for rows in steps.by_episode():
            number = int(steps.episode[rows.start])
            if not self.episodes or self.episodes[-1].number != number or self.episodes[-1].is_over:
                self.abandon()
                self.episodes.append(WatchedEpisode(number))
            share = size * (rows.stop - rows.start) // len(steps)
            self.episodes[-1].add(Piece(segment, rows, int(steps.step[rows.start]), share))
            self.row_bytes += share

        self._drop_rows(shown)
        spared = set()
        if shown:
            near = (shown_step - NEARBY, shown_step + NEARBY)
            low, high = (bisect.bisect(shown.pieces, step, key=lambda p: p.first) for step in near)
            spared = {id(piece.segment) for piece in shown.pieces[max(low - 1, 0) : high]}
        for shelf in self.shelves:
            shelf.add(segment, spared)

    def abandon(self) -> None:
        if self.episodes and not self.episodes[-1].end:
            self.episodes[-1].abandoned = True

    def _drop_rows(self, shown: WatchedEpisode | None) -> None:
        while self.row_bytes > self._capacity or len(self.episodes) > MAX_EPISODES:
            newest = self.episodes[-1]
            oldest = next((each for each in self.episodes if each is not shown), newest)
            if oldest is not newest:
                self.episodes.remove(oldest)
                self.row_bytes -= sum(piece.nbytes for piece in oldest.pieces)
            elif len(newest.pieces) > 1:
                self.row_bytes -= newest.drop_first().nbytes
            else:
                break
