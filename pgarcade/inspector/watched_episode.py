"""One episode of the watched copy, joined from the segments that brought it."""

import bisect
from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import ENDS, Steps, observed_to_go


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
        self.dropped_score = 0.0  # of the steps that were dropped
        self.abandoned = False  # it will get no more steps, and never ended
        self._parts: list[Steps] = []  # joined only when they are read, as most never are
        self._reward_to_go: np.ndarray | None = None

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self._parts.append(piece.segment.steps[piece.rows])
        self._reward_to_go = None

    def drop_first(self) -> Piece:
        dropped = self.pieces.pop(0)
        self.dropped_score += float(self.steps.reward[: len(dropped)].sum())
        self._parts = [self.steps[len(dropped) :]]
        self._reward_to_go = None
        return dropped

    @property
    def steps(self) -> Steps:
        if len(self._parts) > 1:
            self._parts = [Steps.join(self._parts)]
        return self._parts[0]

    @property
    def first(self) -> int:
        return self.pieces[0].first

    @property
    def last(self) -> int:
        newest = self.pieces[-1]
        return newest.first + len(newest) - 1

    @property
    def end(self) -> str:
        """One of ENDS, which is "" until the episode has ended."""
        newest = self.pieces[-1]
        last_row = newest.rows.stop - 1
        return ENDS[newest.segment.steps.end[last_row]]

    @property
    def is_over(self) -> bool:
        return bool(self.end) or self.abandoned

    @property
    def reward_to_go(self) -> np.ndarray:
        """Of the rewards seen so far: only a partial sum until the episode has ended."""
        if self._reward_to_go is None:
            self._reward_to_go = observed_to_go(self.steps.reward, self.steps.gamma)
        return self._reward_to_go

    def score(self, step: int) -> float:
        """The sum of the rewards up to and including this step's."""
        kept_rewards = self.steps.reward[: step - self.first + 1]
        return self.dropped_score + float(kept_rewards.sum())

    def picture(self, step: int) -> np.ndarray | None:
        """The environment's own or, if it has none, what the policy saw."""
        segment, row = self.locate(step)
        if segment.own is not None:
            return segment.own[row]
        if segment.seen is not None:
            return segment.seen[row]
        return None

    def locate(self, step: int) -> tuple[Segment, int]:
        """The segment that holds a step, and its row there."""
        piece = self.pieces[self._piece_index(step)]
        return piece.segment, piece.rows.start + step - piece.first

    def segment_at(self, step: int) -> Segment:
        return self.pieces[self._piece_index(step)].segment

    def segments_between(self, first_step: int, last_step: int) -> list[Segment]:
        first_index = max(self._piece_index(first_step), 0)
        last_index = self._piece_index(last_step)
        return [piece.segment for piece in self.pieces[first_index : last_index + 1]]

    def _piece_index(self, step: int) -> int:
        """Of the last piece that starts at or before the step."""
        return bisect.bisect_right(self.pieces, step, key=lambda piece: piece.first) - 1
