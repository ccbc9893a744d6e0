import numpy as np
import pytest

from pgarcade.app.tui.draw import plot
from pgarcade.render.chart import Chart, LevelStretch, Series
from pgarcade.render.palette import DARK


@pytest.mark.parametrize("changed_at", range(100, 1000, 100))
def test_a_changes_name_and_a_levels_are_both_whole(changed_at):
    curve = Series("", np.array([[0, 0], [1000, 1.0]]))
    random = LevelStretch(0.013, "random", changed_at, np.inf)
    chart = Chart((curve,), marks=((changed_at, "a wall"),), stretches=(random,))
    drawn = "\n".join(
        "".join(span.text for span in line) for line in plot.chart(chart, 34, 10, DARK)
    )
    assert "a wall" in drawn
    assert "random +0.013" in drawn


def test_a_chart_of_one_row_gives_that_row_no_height():
    """Its lowest score would stand beside the goal's line."""
    chart = Chart((Series("", np.array([[0, -21.0]])),), levels=((18, "goal"),))
    row, _ = ("".join(span.text for span in line) for line in plot.chart(chart, 34, 2, DARK))
    assert row.lstrip().startswith("│goal +18")
