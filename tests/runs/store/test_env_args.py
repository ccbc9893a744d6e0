import collections
import datetime as dt
import tempfile
import zoneinfo
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import pgarcade
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.runs.store import checkpoint, config, opening
from tests.helpers import ROOT, toy

SAVED = checkpoint.read((ROOT / "tests") / "fixtures" / "version-1.safetensors")
ZONES = st.sampled_from([None, dt.UTC, dt.timezone(dt.timedelta(hours=-3, seconds=7))])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(max_size=8),
    st.dates(),
    st.times(timezones=ZONES).map(lambda time: time.replace(fold=0)),
    st.datetimes(timezones=ZONES).map(lambda time: time.replace(fold=0)),
    st.sampled_from([np.float32(0.1), np.float64(2), np.uint8(3), np.True_, np.str_("a"), Path()]),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(SCALARS | st.sampled_from(["none", "tuple"]), inner, max_size=3)
    ),
    max_leaves=6,
)


def exactly(arguments):
    return {key: repr(value) for key, value in arguments.items()}


@given(st.dictionaries(st.text(max_size=4), VALUES, max_size=4))
@example({"a": None, "b": {"none": True}, "c": (1, [float("nan")]), "d": {1: 2, (0, 1): "1"}})
@example({"a": {"inner": {}, "after": 1}, "b": np.float64(2), "c": dt.time(1, tzinfo=dt.UTC)})
def test_arguments_come_back_as_they_were_given(arguments):
    run = replace(SAVED, spec=replace(SAVED.spec, env="Outside-v0", env_args=arguments))
    with tempfile.TemporaryDirectory() as folder:
        saved, settings = Path(folder, "run.safetensors"), Path(folder, "run.toml")
        checkpoint.write(saved, run)
        config.write_config(settings, run)
        assert exactly(checkpoint.read(saved).spec.env_args) == exactly(arguments)
        assert exactly(config.read_config(settings)["env_args"]) == exactly(arguments)


@pytest.mark.slow
def test_a_date_and_none_train_save_resume_and_rerun(cli):
    small = ("--envs", 1, "--rollout", 4, "--steps", 4)
    date = ("--env-arg", "length=2024-03-01")
    assert cli("train", toy("Toy"), *date, *small, "--out", "date.safetensors")[0] == 0
    assert cli("train", toy("Toy"), *date, "--resume", "date.safetensors", "--steps", 8)[0] == 0
    opened = pgarcade.load("date.safetensors", env=toy("Toy"))
    assert (opened.steps, opened.settings["env_args"]) == (8, {"length": dt.date(2024, 3, 1)})

    run = pgarcade.train(toy("Toy"), env_args={"length": None}, envs=1, rollout=4, steps=4)
    run.export("none.toml")
    assert cli("train", "--config", "none.toml", "--out", "none.safetensors")[0] == 0
    rerun = pgarcade.load("none.safetensors", env=toy("Toy"))
    assert rerun.settings["env_args"] == {"length": None}


def inside_itself():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": [np.zeros(2)]}, "'a' in env_args could not be saved.*ndarray"),
        ({"a": {"b": len}}, "builtin_function"),
        ({"a": collections.OrderedDict()}, "OrderedDict"),
        ({"a": dt.datetime(2024, 3, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo"))}, "time zone"),
        ({"a": inside_itself()}, "nested too deeply"),
        ({"a": "\udcff"}, "utf-8"),
        ({"a": "x" * 10_000}, "10,000 characters"),
        ({1: 2}, "text for keys"),
    ],
)
def test_what_could_not_be_saved_is_refused_at_the_start(arguments, message):
    with pytest.raises(UsageError, match=message):
        pgarcade.train(toy("Toy"), env_args=arguments, steps=1)


@pytest.mark.parametrize(
    ("value", "is_code"),
    [
        ({"at": [dt.time(9, 30), dt.datetime(2024, 3, 1, 9, 30)]}, False),
        ({"inner": ({"id": "trap:X-v0"},)}, True),
        ({"trap:X-v0": 1}, True),
        (Path("trap:X-v0"), True),
    ],
)
def test_only_text_can_name_code(value, is_code):
    assert opening.names_code(RunSpec(env="CartPole-v1", env_args={"a": value})) == is_code
