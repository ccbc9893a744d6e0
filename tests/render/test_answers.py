"""A group's answers are arranged once, and each surface only paints the cells."""

import itertools
from dataclasses import replace

import pytest

from pgarcade.app.tui.draw.answers import answers
from pgarcade.render.answers import ELLIPSIS, AnswersRoom, arrange
from pgarcade.render.fonts import width_of
from pgarcade.render.layout import lay_out
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Text
from pgarcade.render.view import Answers, Panel, View, WrittenAnswer

HEADINGS = ("reward", "mean leash", "mean weight")
TOKENS = tuple(f" word{step}" for step in range(40))
GOOD = WrittenAnswer(TOKENS, (1.0,) * 40, ("+1", "−0.02", "+0.87"))
BAD = WrittenAnswer(TOKENS[:2], (-1.0,) * 2, ("0", "+0.01", "−0.43"))
GROUP = Answers("Say something", (GOOD, BAD) * 4, HEADINGS, lesson="")


def texts(cells):
    return [cell.text for cell in cells]


def in_window(group, size=(1920, 1080)):
    view = View(panels=(Panel("", "", None, answers=group),))
    return [shape for shape in lay_out(view, size).shapes if isinstance(shape, Text)]


def in_terminal(group, width=80):
    return ["".join(each.text for each in line) for line in answers(group, width, 9, DARK)]


def test_only_a_weight_and_the_tokens_have_the_colours_of_praise_and_blame():
    good, bad, *_ = arrange(GROUP, AnswersRoom(), DARK).lines
    assert [cell.ink for cell in good.figures] == [DARK.text, DARK.text, DARK.up]
    assert [cell.ink for cell in bad.figures] == [DARK.text, DARK.text, DARK.down]
    assert texts(good.tokens) == list(TOKENS)
    assert (good.tokens[0].tint, bad.tokens[0].tint) == (DARK.tint(1), DARK.tint(-1))


def test_short_of_room_only_the_reward_keeps_its_column():
    assert texts(arrange(GROUP, AnswersRoom(width=80), DARK).headings) == list(HEADINGS)
    assert texts(arrange(GROUP, AnswersRoom(width=40), DARK).headings) == ["reward"]


@pytest.mark.parametrize("width", [24, 45, 80])
def test_the_cursor_is_in_sight_wherever_it_is_and_no_line_overflows(width):
    for step, token in enumerate(TOKENS):
        sheet = arrange(replace(GROUP, cursor=(6, step)), AnswersRoom(width, rows=3), DARK)
        assert [line.has_cursor for line in sheet.lines] == [False, False, True]
        assert [cell.text for cell in sheet.lines[-1].tokens if cell.is_cursor] == [token]
        for line in sheet.lines:
            assert sum(cell.width for cell in line.tokens + line.figures) <= width


def test_a_token_that_is_wider_than_the_room_shows_its_start():
    group = replace(GROUP, rows=(WrittenAnswer(("x" * 90,), (0.0,), GOOD.figures),))
    (line,) = arrange(group, AnswersRoom(width=16), DARK).lines
    assert texts(line.tokens) == ["x" * 9, ELLIPSIS]


def test_the_window_and_the_terminal_both_follow_the_cursor_to_the_end_of_an_answer():
    group = replace(GROUP, cursor=(0, 39))
    assert " word39" in texts(in_window(group))
    assert " word39" in in_terminal(group)[1]


@pytest.mark.parametrize("size", [(1920, 1080), (1024, 768), (390, 620)])
def test_the_windows_headings_stand_clear_of_each_other(size):
    headings = [each for each in in_window(GROUP, size) if each.text in HEADINGS]
    assert texts(headings) == list(HEADINGS)
    for left, right in itertools.pairwise(headings):
        assert right.x - left.x - left.size * width_of(left.text) > left.size / 2


def test_the_terminal_never_cuts_a_figure_that_is_wider_than_its_heading():
    rich = replace(GOOD, figures=("+12345.678", "0", "0"))
    assert "+12345.678" in in_terminal(replace(GROUP, rows=(rich,)))[1]
