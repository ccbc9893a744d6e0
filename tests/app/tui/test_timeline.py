from types import SimpleNamespace

import numpy as np

from pgarcade.app.tui.draw.steps import LABEL_WIDTH, timeline
from pgarcade.render.palette import DARK


def test_the_cursors_column_shows_its_own_step_and_not_a_larger_neighbour():
    data = SimpleNamespace(rewards=np.zeros(4), weights=np.array([0.5, -1, 0, 0]), step=0, first=0)
    data.values = np.full(4, np.nan)
    lines = timeline(data, None, LABEL_WIDTH + 2, 4, DARK)
    assert [line[1].text for line in lines] == [" ", "▄", "●", " "]
