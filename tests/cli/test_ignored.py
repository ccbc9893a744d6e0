"""No option is ignored in silence."""

import functools

import pytest

import pgarcade
from pgarcade.runs.store.config import read_config
from tests.helpers import same_weights, toy


@functools.cache
def weights_after(**options):
    """Several tests compare with the same run."""
    return pgarcade.train(**options).weights


@pytest.mark.parametrize(
    ("options", "idle", "other"),
    [
        ({"recipe": "to-go"}, "rollout", 7),
        ({"recipe": "to-go"}, "lam", 0.1),
        ({"recipe": "to-go"}, "clip", 0.01),
        ({"recipe": "to-go"}, "critic_weight", 9),
        ({"optimizer": "sgd"}, "momentum", 0.1),
        ({"entropy": 0}, "entropy_fade", 5),
        ({"env": toy("Fork")}, "pool", 2),
        ({"env": toy("Fork")}, "picture_size", 9),
    ],
)
def test_an_option_that_is_named_as_idle_really_is(options, idle, other):
    options = {"env": "catch", "envs": 2, "steps": 400, **options}
    with pytest.warns(UserWarning, match=f"--{idle.replace('_', '-')} has no effect"):
        run = pgarcade.train(**options, **{idle: other})
    assert same_weights(run.weights, weights_after(**options))


@pytest.mark.filterwarnings("error")
def test_an_option_that_matters_after_a_change_is_not_idle_nor_is_a_whole_exported_run():
    run = pgarcade.train("catch", steps=1, rollout=8, changes=[{"update": 1, "credit": "gae"}])
    assert pgarcade.train(**pgarcade.train("catch", steps=1).settings, steps=1).steps == run.steps


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("train catch --recipe to-go --rollout 8 --steps 1", "--rollout has no effect"),
        ("train --resume catch --steps 10", "--steps is the run's total"),
        ("--light envs", "--light has no effect"),
        ("export catch a.toml --milestone 2", "No effect on a .toml file: --milestone"),
        ("export catch a.csv --progress", "No effect on a .csv file: --progress"),
        ("eval catch --episodes 1 --advantage a.py:f", "--advantage has no effect"),
        ("talk --copy a.toml --scene 2", "--scene has no effect"),
        ("lab corridor --episodes 2 --env-arg a=1", "--env-arg has no effect"),
    ],
)
def test_it_is_named_on_stderr_and_the_command_carries_on(cli, command, named):
    status, out, err = cli(*command.split())
    assert (status, named in err, named in out) == (0, True, False)


@pytest.mark.parametrize(("name", "new"), [("lr", 0.5), ("precision", "bfloat16"), ("threads", 2)])
def test_a_change_on_resuming_shows_in_the_settings_and_leaves_the_past_alone(tmp_path, name, new):
    out = tmp_path / "run.safetensors"
    old = pgarcade.train("catch", envs=2, steps=480, out=out).settings[name]
    run = pgarcade.train(resume=out, steps=960, **{name: new})
    assert run.settings[name] == pgarcade.load(out).settings[name] == new

    run.export(tmp_path / "run.toml")
    exported = read_config(tmp_path / "run.toml")
    assert (exported[name], exported["changes"]) == (old, ({"update": 2, "step": 480, name: new},))
    assert same_weights(pgarcade.train(**exported).weights, run.weights)
    assert same_weights(pgarcade.train(**run.settings, steps=960).weights, run.weights)
    if name != "threads":
        assert not same_weights(weights_after(env="catch", envs=2, steps=960), run.weights)


def test_a_default_that_an_option_moves_is_told_in_python_and_on_stderr(cli):
    told = "value_gain is 1 instead of 10"
    with pytest.warns(UserWarning, match=told):
        pgarcade.train("Pendulum-v1", critic_lr=0.01, updates=0)
    assert told in cli("train", "Pendulum-v1", "--critic-lr", 0.01, "--updates", 0)[2]


def test_a_rate_given_on_resuming_is_not_replaced_unseen(cli):
    pgarcade.train("catch", updates=1, changes=[{"update": 9, "lr": 0.1}], out="a.safetensors")
    _, _, err = cli("train", "--resume", "a.safetensors", "--lr", 0.5, "--updates", 1)
    assert "planned changes set lr, from update 9 on" in err
