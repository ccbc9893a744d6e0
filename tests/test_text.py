import pytest

from pgarcade.text import number, percent_change, score


@pytest.mark.parametrize(
    ("value", "as_score", "as_number"),
    [
        (0.0001, "+0.0001", "+0.0001"),
        (-0.00004, "−4e−05", "−4e−05"),
        (0.014, "+0.014", "+0.014"),
        (0.5, "+0.5", "+0.500"),
        (0, "0", "0.000"),
    ],
)
def test_only_zero_is_written_as_zero(value, as_score, as_number):
    assert (score(value), number(value, 3)) == (as_score, as_number)


def test_a_small_update_is_written_in_enough_digits_to_see():
    assert percent_change(0.376, 0.378) == ("37.6%", "37.8%")
    assert percent_change(0.30, 0.35) == ("30%", "35%")
    assert percent_change(0.33331, 0.33336) == ("33.33%", "33.34%")
    assert percent_change(0.5, 0.5) == ("50%", "50%")
