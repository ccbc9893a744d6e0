import pytest
from numpy.testing import assert_allclose

from pgarcade import PgarcadeError, credit, paths
from pgarcade.credit.custom import CustomEstimator
from tests.helpers import trainer


def test_the_shipped_example_replaces_the_weight():
    steps = (
        trainer(advantage=f"{paths.ASSETS}/my_advantage.py:next_reward").update().batch.of_copy(0)
    )
    gamma = steps.gamma[0]
    assert_allclose(steps.weight[:15], credit.reward_to_go(steps.reward[:15], gamma))
    assert not steps.baseline.any()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "line 3: ZeroDivisionError"),
        ("raise SystemExit(1)", "line 3: SystemExit"),
        ("return episode.rewards[1:]", r"line 2: f\(\) returned shape \(119,\)"),
        ("return episode.rewards * float('nan')", "line 2: .* NaN for step 0"),
        ("pass", "line 2: .* None, not an array"),
        ("return (", "line 3: SyntaxError"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(tmp_path, body, message):
    file = tmp_path / "mine.py"
    file.write_bytes(f"\ufeff\r\ndef f(episode):\r\n    {body}\r\n".encode())
    with pytest.raises(PgarcadeError, match=f"mine.py, {message}"):
        trainer(advantage=f"{file}:f").update()


def test_one_that_never_returns_is_given_up_on_and_the_update_is_undone(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def f(episode):\n    t = 0\n    while t < len(episode): pass\n")
    stuck = trainer()
    stuck.custom = CustomEstimator(f"{file}:f", timeout=0.2)
    with pytest.raises(PgarcadeError, match=r"mine.py, line 3: f\(\) hung"):
        stuck.update()
    assert stuck.progress.steps == 0


def test_it_cannot_change_the_rewards_that_are_shown(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def f(episode):\n    episode.rewards[:] = 7\n    return episode.rewards\n")
    steps = trainer(advantage=f"{file}:f").update().batch.of_copy(0)
    assert set(steps.weight) == {7}
    assert set(steps.paid_reward) <= {-1, 0, 1}
