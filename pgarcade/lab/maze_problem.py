"""A level of the maze as a finite MDP, with no time limit.

Its states are the level's cells, row by row. With ?s, that grid comes once for each of them.
A wall or an ending is a state that play never comes to.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import MOVES, SIDE, Cell
from pgarcade.envs.games.maze import NOWHERE, Board, MazeRules, board_of, cell_at, place_of
from pgarcade.errors import UsageError
from pgarcade.lab.exact import Solution
from pgarcade.lab.maze_moves import start_chances
from pgarcade.lab.mdp import MAX_STATES, MDP, PossibleOutcome

GAMMA = 0.98  # as in training
OutcomesByAction = list[list[PossibleOutcome]]


def maze(env_args: Mapping[str, object]) -> MDP:
    """The objective is the return from the starts, unless `env_args` asks for scatter."""
    rules = MazeRules(scatter=0.0).changed(env_args)
    rules.check_can_be_scored()
    board = board_of(rules)
    grid = [Cell(*cell) for cell in np.ndindex(board.level.shape)]
    _check_size(len(grid), treasures=len(board.treasures))

    table: list[OutcomesByAction] = []
    start = []
    labels = []
    for treasure in board.treasures:
        table += _outcomes(board, treasure, grid, first_state=len(table))
        chances = start_chances(board, treasure, rules.scatter) / len(board.treasures)
        start += [chances[place_of(cell)] for cell in grid]
        labels += [_label(cell, treasure) for cell in grid]

    name = "maze"
    if rules.scatter:
        name = f"maze with scatter {rules.scatter:g}"
    mdp = MDP.from_table(name, table, np.array(start), actions=tuple(MOVES), gamma=GAMMA)
    _, columns = board.level.shape
    return replace(mdp, labels=tuple(labels), columns=columns, level=board.level)


def cell_of(mdp: MDP, state: int) -> Cell:
    assert mdp.level
    rows, columns = mdp.level.shape
    return Cell(*divmod(state % (rows * columns), columns))


def map_around(mdp: MDP, exact: Solution, state: int) -> PolicyMap:
    """The solution on one grid: that which has the treasure where this state has it."""
    level = mdp.level
    assert level
    rows, columns = level.shape
    grid_number = state // (rows * columns)
    hiding_places = level.cells_of(cells.MAYBE_TREASURE)

    def on_board(by_state: np.ndarray) -> np.ndarray:
        grids = by_state.reshape(-1, rows, columns, *by_state.shape[1:])
        board = np.zeros((SIDE, SIDE, *by_state.shape[1:]))
        board[:rows, :columns] = grids[grid_number]
        return board

    # Given this place of the treasure, and not shared among all of them.
    visits = on_board(exact.d.clip(0)) * max(1, len(hiding_places))
    return PolicyMap(
        level=level.text,
        treasure=hiding_places[grid_number] if hiding_places else None,
        gamma=mdp.gamma,
        scatter=0.0,
        probs=on_board(exact.policy),
        q=on_board(exact.q),
        value=on_board(exact.v),
        visits=visits,
        training_visits=visits,
        critic=None,
        score=None,
        reaches_treasure=None,
    )


def _check_size(cell_count: int, treasures: int) -> None:
    states = cell_count * treasures
    if states > MAX_STATES:
        raise UsageError(
            f"This level has {states:,} states: {cell_count} cells for each of its {treasures} ?s. "
            f"The lab's limit is {MAX_STATES:,}, so keep at most {MAX_STATES // cell_count} ?s."
        )


def _outcomes(
    board: Board, treasure: int, grid: list[Cell], first_state: int
) -> list[OutcomesByAction]:
    """The table's rows for one place of the treasure. Each move has a single outcome."""
    next_place, rewards, ends = board.every_move(treasure)
    state_of = {place_of(cell): first_state + index for index, cell in enumerate(grid)}

    def move(place: int, action: int) -> PossibleOutcome:
        return PossibleOutcome(
            chance=1.0,
            next_state=state_of[next_place[place, action]],
            reward=rewards[place, action],
            done=ends[place, action],
        )

    return [[[move(place, action)] for action in range(len(MOVES))] for place in state_of]


def _label(cell: Cell, treasure: int) -> str:
    label = f"{cell.row},{cell.column}"
    if treasure == NOWHERE:
        return label
    row, column = cell_at(treasure)
    return f"{label} G {row},{column}"
