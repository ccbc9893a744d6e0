"""Where a maze's episodes begin, and what its moves come to. Arrays are by place."""

import numpy as np

from pgarcade.envs.games.level import SIDE
from pgarcade.envs.games.maze import Board, place_of

PLACES = SIDE * SIDE


def standing_places(board: Board, treasure: int) -> np.ndarray:
    return board.floor[board.floor != treasure]


def start_chances(board: Board, treasure: int, scatter: float) -> np.ndarray:
    """μ. On a level with no start, every episode is scattered."""
    anywhere = standing_places(board, treasure)
    mu = np.zeros(PLACES)
    if not len(board.starts):
        mu[anywhere] = 1 / len(anywhere)
        return mu
    mu[anywhere] = scatter / len(anywhere)
    mu[board.starts] += (1 - scatter) / len(board.starts)
    return mu


def finds_treasure(board: Board, treasure: int) -> np.ndarray:
    """Whether each [place, action] does."""
    return board.is_treasure[board.next_place] | (board.next_place == treasure)


def enters(board: Board, kind: str) -> np.ndarray:
    """Whether each [place, action] steps onto a cell of this kind."""
    places = [place_of(cell) for cell in board.level.cells_of(kind)]
    has_moved = board.next_place != np.arange(PLACES)[:, None]
    return has_moved & np.isin(board.next_place, places)
