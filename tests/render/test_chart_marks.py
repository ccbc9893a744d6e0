"""A curve marks a change only where it falls on the axis."""

from unittest.mock import Mock

import numpy as np

from pgarcade.render.chart import Chart, Pen, Series
from pgarcade.render.layout import lay_out
from pgarcade.render.palette import CSS
from pgarcade.render.shapes import Text
from pgarcade.render.view import View

CURVE = Series("", np.array([[0, 0], [10_000, 1]]))
CHART = Chart((CURVE,), marks=((4_000, "made"), (10_000, "just made"), (300_000, "planned")))


def test_a_change_that_is_planned_beyond_the_axis_is_not_marked_at_its_end():
    pen = Mock(spec=Pen)
    CHART.draw(pen, CSS)
    assert [call.args[1] for call in pen.mark.call_args_list] == ["made", "just made"]


def test_nor_is_it_named_in_the_window():
    page = lay_out(View(chart=CHART), (1280, 720))
    words = {shape.text for shape in page.shapes if isinstance(shape, Text)}
    assert "just made" in words
    assert "planned" not in words
