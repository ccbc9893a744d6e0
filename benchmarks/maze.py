"""Whether the maze is learned with no flags: on random levels, and in the shipped lessons.

A level counts as learned once the exact chance of reaching the treasure from S is 0.9. The seconds
are those of training, on one core. The settings were chosen on levels 100 to 119.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import SIDE, Cell, Level
from pgarcade.envs.games.maze import MazeRules, place_of
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.envs.live_rules import rules_of
from pgarcade.lab.truth.maze import MazeSolution, solutions
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer

LEARNED = 0.9
SECONDS = 5.0
SHORTEST_ROUTE = 14
WALL_SHARE = 0.28
LAVA_SHARE = 0.04
LESSON_STEPS = 250_000  # a few times what a level usually takes


def random_level(number: int) -> tuple[Level, Level]:
    """A level, and the same with one wall across its route, which leaves a longer one."""
    rng = np.random.default_rng(number)
    shares = [1 - WALL_SHARE - LAVA_SHARE, WALL_SHARE, LAVA_SHARE]
    while True:
        grid = rng.choice([cells.FLOOR, cells.WALL, cells.LAVA], SIDE * SIDE, p=shares)
        grid[rng.choice(len(grid), 2, replace=False)] = [cells.START, cells.TREASURE]
        level = Level(tuple("".join(row) for row in grid.reshape(SIDE, SIDE)))
        route = level.route()
        if not route or len(route) - 1 < SHORTEST_ROUTE:
            continue
        for index in rng.permutation(range(1, len(route) - 1)):
            walled = level.painted([route[index]], cells.WALL)
            if len(walled.route() or ()) > len(route):
                return level, walled


def start(seed: int, level: str, scatter: float | None = None, **options: Any) -> Trainer:
    rules: dict[str, object] = {"level": level}
    if scatter is not None:
        rules["scatter"] = scatter
    return Trainer(*plan({"env": "maze", "seed": seed, "env_args": rules, **options}))


def solved(trainer: Trainer, level: Level | None = None) -> list[MazeSolution]:
    """The policy as it stands, on its own level or on another."""
    rules = rules_of(trainer.spec.at(trainer.progress.updates))
    assert isinstance(rules, MazeRules)
    if level:
        rules = rules.changed({"level": level.text})
    return solutions(trainer.policy, rules)


def reaches(trainer: Trainer, level: Level | None = None) -> float:
    return statistics.fmean(each.reaches_treasure() for each in solved(trainer, level))


def seconds_to_learn(trainer: Trainer) -> float:
    """Infinite if it takes more than SECONDS."""
    seconds = 0.0
    while seconds < SECONDS:
        if reaches(trainer) >= LEARNED:
            return seconds
        began = time.process_time()
        trainer.update()
        seconds += time.process_time() - began
    return np.inf


def trained(trainer: Trainer) -> Trainer:
    while trainer.progress.steps < LESSON_STEPS:
        trainer.update()
    return trainer


def it_cheats(seed: int) -> bool:
    trainer = trained(start(seed, "cheat"))
    return solved(trainer)[0].score() > 2 and reaches(trainer) < 0.05


def it_learns_the_wrong_goal(seed: int) -> bool:
    corner = Cell(0, SIDE - 1)
    moved = Level.parse(LEVELS["corner"].text).painted([corner], cells.FLOOR)
    moved = moved.painted([Cell(SIDE - 1, SIDE - 2)], cells.TREASURE)
    fixed = trained(start(seed, "corner"))
    (in_new_level,) = solved(fixed, moved)
    goes_to_corner = in_new_level.visits(gamma=0.98)[place_of(corner)] > 0.5
    varied = trained(start(seed, "anywhere"))
    return goes_to_corner and reaches(fixed, moved) < 0.1 and reaches(varied, moved) >= LEARNED


def gamma_decides(seed: int) -> bool:
    patient = trained(start(seed, "coin"))
    hasty = trained(start(seed, "coin", gamma=0.8))
    takes_coin = solved(hasty)[0].score() > 0.27 and reaches(hasty) < 0.05
    return takes_coin and reaches(patient) >= LEARNED


def it_needs_scatter(seed: int) -> bool:
    without = trained(start(seed, "long", scatter=0.0))
    scattered = trained(start(seed, "long"))
    return reaches(without) < 0.05 and reaches(scattered) >= LEARNED


LESSONS: dict[str, Callable[[int], bool]] = {
    "cheat": it_cheats,
    "corner, anywhere": it_learns_the_wrong_goal,
    "coin": gamma_decides,
    "long": it_needs_scatter,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["levels", "lessons"]))
@click.option("--count", default=20, help="Of levels, or of seeds.")
@click.option("--first", default=0, help="The first level's number, or the first seed.")
def main(parts: tuple[str, ...], count: int, first: int) -> None:
    numbers = range(first, first + count)
    if "levels" in parts or not parts:
        at_first = []
        after_a_wall = []
        for number in numbers:
            level, walled = random_level(number)
            trainer = start(seed=number, level=level.text)
            at_first.append(seconds_to_learn(trainer))
            trainer.change({"env_args": {"level": walled.text}})
            after_a_wall.append(seconds_to_learn(trainer))
        print("| Random levels | Learned | Median seconds | Slowest learned |")
        for name, seconds in (("From nothing", at_first), ("After a wall", after_a_wall)):
            learned = [each for each in seconds if each < np.inf]
            figures = f"{statistics.median(seconds):.1f} | {max(learned):.1f}"
            print(f"| {name} | {len(learned)} of {count} | {figures} |", flush=True)
    if "lessons" in parts or not parts:
        for name, holds in LESSONS.items():
            print(f"| {name} | {sum(map(holds, numbers))} of {count} |", flush=True)


if __name__ == "__main__":
    main()
