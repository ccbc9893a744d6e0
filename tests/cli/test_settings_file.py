"""A settings file means what the same flags mean."""

import pytest
import tomli_w

import pgarcade
from pgarcade.cli.options import gather
from pgarcade.data.settings.remarks import ignored_options
from pgarcade.data.settings.spec import RunSpec, only
from pgarcade.learn.plan import plan
from pgarcade.runs.store.config import read_config

SCHEDULED = {"lr": 0.1, "changes": [{"update": 2, "lr": 0.01, "entropy": 0.0}]}


@pytest.fixture
def with_file(tmp_path):
    def options(file, rivals=(), **flags):
        path = tmp_path / "run.toml"
        path.write_text(tomli_w.dumps(file), encoding="utf-8")
        return gather({"config": path, "env_args": (), **flags}, rivals)

    return options


def test_a_file_is_never_taken_for_an_old_export(with_file):
    settings = {"lanes": 1, "precision": "float32", "step_timeout": 30, "frame_stack": 0}
    settings |= {"env": "Taxi-v4", "critic_weight": 0.5, "changes": []}
    spec, info = plan(with_file(settings))
    assert spec == plan({"env": "Taxi-v4"})[0]
    assert info.masked and spec.scale_rewards


def test_an_idle_option_is_named_in_a_file_of_every_setting(with_file):
    spec, info = plan({"env": "catch", "rollout": 7})
    assert list(ignored_options(with_file(spec.to_dict()), spec, info)) == ["rollout"]


@pytest.mark.parametrize(
    "options",
    [
        {"env": "catch", "hidden": 0},
        {"env": "Pendulum-v1", "critic_lr": 0.01, "hidden": "8,8", "env_args": {"g": 9.0}},
        {"env": "ALE/Pong-v5", "envs": 2, "changes": [{"update": 5, "lr": 0.1, "gamma": 0.5}]},
    ],
    ids=lambda options: options["env"],
)
def test_an_export_reruns_the_same_and_says_where_each_value_came_from(tmp_path, options):
    path = tmp_path / "run.toml"
    pgarcade.train(**options, updates=0).export(path)
    assert plan(only(RunSpec, read_config(path))) == plan(options)

    sections = path.read_text(encoding="utf-8").split("\n\n")
    (with_seed,) = [each for each in sections if "\nseed = " in each]
    (with_credit,) = [each for each in sections if "\ncredit = " in each]
    assert with_seed.startswith("# Default: any run")
    assert with_credit.startswith("# Default: the recipe\n")
    assert sections[0].startswith("# Chosen for this run")


def test_a_flag_that_repeats_the_file_changes_nothing(with_file, capsys):
    assert with_file(SCHEDULED, lr="0.1") == with_file(SCHEDULED)
    assert capsys.readouterr().err == ""


def test_a_flag_overrides_the_files_changes_and_says_so(with_file, capsys):
    assert with_file(SCHEDULED, lr="0.2")["changes"] == ({"update": 2, "entropy": 0.0},)
    assert "changes of lr are left out" in capsys.readouterr().err


@pytest.mark.parametrize("spelled", [{}, {"credit": "gae", "baseline": "critic"}])
def test_another_recipe_replaces_only_the_parts_that_set_it_apart(with_file, capsys, spelled):
    file = {"recipe": "ppo", "gamma": 0.5, "reuse": 7, "clip": 0.1, **spelled}
    assert with_file(file, recipe="off-policy") == {
        "recipe": "off-policy",
        "gamma": 0.5,
        "reuse": 7,
    }
    assert "clip" in capsys.readouterr().err
    assert with_file(file, recipe="to-go") == {"recipe": "to-go"}
    assert with_file(file, recipe="to-go", gamma="0.5") == {"recipe": "to-go", "gamma": 0.5}


def test_a_races_recipes_replace_the_files_in_any_order(with_file):
    file = {"recipe": "to-go", "gamma": 1, "changes": [{"update": 2, "recipe": "ppo"}]}
    for rivals in (["to-go", "discounted"], ["Discounted", "to-go"]):
        assert with_file(file, rivals) == {"recipe": "to-go", "changes": ()}
