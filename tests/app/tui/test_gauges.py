import pytest

from pgarcade.app.tui.draw.gauges import facts
from pgarcade.render.palette import DARK


@pytest.mark.parametrize("width", range(30, 130, 7))
def test_no_label_is_cut_to_make_room_for_its_figure(width):
    pairs = [("average score", "−1234.56"), ("steps", "1,234,567"), ("goal", "475")]
    text = " ".join(span.text for line in facts(pairs, width, DARK) for span in line)
    assert all(name in text and value in text for name, value in pairs)
