import pytest
from gymnasium import spaces

import pgarcade
from pgarcade.data.settings.job import Job
from pgarcade.envs.outside.actions import action_values
from pgarcade.runs.training import Training

AIMED = "tests.toy_envs:Aimed"
wide_bounds = pytest.mark.parametrize(
    "env_args", [{"low": [-bound], "high": [bound]} for bound in (1000, 1e9)], ids=["1e3", "1e9"]
)


@pytest.fixture(scope="module")
def usual_return():
    """With bounds of ±1."""
    return pgarcade.train(AIMED, steps=24_000).mean_return


@pytest.mark.slow
@wide_bounds
def test_bounds_that_mean_no_limit_are_named_with_a_flag(env_args):
    with pytest.warns(match="bounds of .*--first-std") as said:
        pgarcade.train(AIMED, env_args=env_args, steps=24_000)
    assert "easier" not in " ".join(str(each.message) for each in said)


@pytest.mark.slow
@wide_bounds
def test_that_flag_makes_it_learn_as_with_narrow_bounds(env_args, usual_return, tmp_path):
    out = tmp_path / "run.safetensors"
    pgarcade.train(AIMED, env_args=env_args, steps=24_000, first_std=0.5, out=out)
    run = pgarcade.load(out, env=AIMED)
    assert run.mean_return == pytest.approx(usual_return, abs=0.2)
    assert run.evaluate(20).mean_return > 4
    assert run.step_table(milestone=0)["std"][0] == pytest.approx(0.5)


def test_a_dimension_that_cannot_move_is_named_and_all_of_them_are_refused():
    training = Training(Job({"env": AIMED, "env_args": {"low": [-1, 3], "high": [1, 3]}}))
    training.close()
    assert "a1 is fixed at 3" in " ".join(training.notes)
    with pytest.raises(pgarcade.PgarcadeError, match="cannot move"):
        pgarcade.train(AIMED, env_args={"low": [3], "high": [3]})


@pytest.mark.parametrize(
    ("space", "amount"),
    [(spaces.Box(0, 30, (3,), int), "29,791"), (spaces.MultiBinary(12), "4,096")],
)
def test_too_many_actions_are_counted_with_a_remedy(space, amount):
    with pytest.raises(pgarcade.PgarcadeError, match=f"has {amount} actions.*ActionWrapper"):
        action_values("Mine", space)
