"""What a run's page says of its rules and their changes, and the map of a maze."""

from typing import NamedTuple

from pgarcade.data.records.progress import Milestone
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.shipped_levels import level_name
from pgarcade.envs.live_rules import for_scoring, rules_of
from pgarcade.export.change_marks import change_marks
from pgarcade.render.draw.maze_board import draw_board
from pgarcade.render.figures import MazeMapFigure
from pgarcade.render.page import WIDE, Page
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS
from pgarcade.render.shapes import Box
from pgarcade.render.view import View
from pgarcade.runs.rule_words import as_typed
from pgarcade.text import count, number

MAP_SIDE = 560
MAP_MARGIN = 4  # for the board's frame
MOST_CHANGES = 8  # in words. The curve marks them all


class MapPicture(NamedTuple):
    svg: str
    words: str


def rules_in_force(saved: Snapshot) -> str:
    """Those that differ from the game's defaults, or "" if none does."""
    if not saved.info.builtin:
        return ""
    defaults = GAMES[saved.info.name].default_rules.values()
    words = []
    for name, value in rules_of(saved.settings).values().items():
        if name == "level":
            words.append(f"level {level_name(value) or 'as drawn'}")
        elif value != defaults[name]:
            words.append(f"{name} {as_typed(name, value)}")
    if not words:
        return ""
    return f"Rules in force: {', '.join(words)}."


def changes_in_words(saved: Snapshot) -> str:
    """What the marks on the curve stand for."""
    marks = change_marks(saved)
    if not marks:
        return ""
    listed = "; ".join(f"at {count(steps)} steps, {what}" for steps, what in marks[-MOST_CHANGES:])
    opening = "Changes" if len(marks) <= MOST_CHANGES else f"The last of {len(marks):,} changes"
    sentence = f"{opening}: {listed}."
    if any("env_args" in change for change in saved.spec.changes):
        return f"{sentence} Every milestone plays here under the last rules."
    return sentence


def was_scored_otherwise(saved: Snapshot, milestone: Milestone) -> bool:
    """Whether its average score was made under other rules than the page plays by."""
    if not saved.info.builtin:
        return False
    its_last_batch = saved.spec.at(milestone.updates - 1)
    return rules_of(for_scoring(its_last_batch)) != rules_of(for_scoring(saved.settings))


def maze_map(view: View, drawing: Drawing) -> MapPicture:
    """The board of the map view as SVG, and its figures in words."""
    figure = view.figure
    assert isinstance(figure, MazeMapFigure) and figure.solved
    sheet = Page(WIDE, CSS)
    sheet.box = Box(0, 0, MAP_SIDE, MAP_SIDE)
    sheet.shapes = []  # with no backdrop
    draw_board(sheet, figure.mapped(view), sheet.box.inset(MAP_MARGIN))
    solved = figure.solved
    words = figure.remark(view)
    if solved.reaches_treasure is not None:
        reaches = f"reaches the treasure {solved.reaches_treasure:.0%}"
        words = f"Exact score {number(solved.score)} · {reaches}"
    return MapPicture(drawing.svg(sheet), words)
