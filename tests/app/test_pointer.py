"""The window's controls: where they lie on a page, and what the mouse makes of them."""

import itertools
from dataclasses import replace

import pytest

from pgarcade.app.modes.commands import press
from pgarcade.app.window.pointer import Pointer, target_at
from pgarcade.data.targets import BoardCell, Pointed, RuleButton
from pgarcade.render.layout import lay_out
from tests.app.test_world import training

SIZES = [(1280, 720), (1024, 768), (600, 900)]


def middle_of(page, target):
    return next(box.at() for box, each in page.targets if each == target)


@pytest.mark.parametrize("options", [{"env": "maze", "envs": 16}, {"env": "catch"}])
def test_every_control_is_on_the_page_and_under_no_other(hub, options):
    mode = training(hub, options)
    closed = mode.view()
    press(mode, "l")
    for view, size in itertools.product([closed, mode.view()], SIZES):
        world = view.world
        wanted = [control.target for control in (*world.actions, *world.brushes)]
        if world.is_open:
            wanted += [control.target for control in (*world.presets, *world.levels)]
            wanted += [RuleButton(rule.name, way) for rule in world.rules for way in (-1, 1)]
        page = lay_out(view, size)
        for target in wanted:
            assert page.box.holds(*middle_of(page, target))
            assert target_at(page, middle_of(page, target)) == target


def test_the_board_stays_put_whatever_is_said_around_it(hub):
    view = training(hub).view()
    world = replace(view.world, hint="", remark="There is no route.", is_frozen=True)
    for size in SIZES:
        pages = [lay_out(view, size), lay_out(replace(view, world=world, paused=False), size)]
        assert len({middle_of(page, BoardCell(7, 7)) for page in pages}) == 1


def test_a_drag_is_a_press_a_move_for_each_new_cell_and_a_release(hub):
    page = lay_out(training(hub).view(), SIZES[0])
    first = middle_of(page, BoardCell(0, 0))
    second = middle_of(page, BoardCell(0, 1))
    pointer = Pointer()
    assert pointer.move(page, first) is None
    assert pointer.press(page, first, is_secondary=False) == Pointed("press", BoardCell(0, 0))
    assert pointer.move(page, first) is None
    assert pointer.move(page, second) == Pointed("move", BoardCell(0, 1))
    assert pointer.move(page, (0, 0)) is None
    assert pointer.release(page, (0, 0)) == Pointed("release", None)
    assert pointer.release(page, (0, 0)) is None
