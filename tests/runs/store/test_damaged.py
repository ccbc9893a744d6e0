"""Whatever a checkpoint or a settings file holds, it works or gives a message."""

import contextlib
import copy
import json

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import pgarcade
from pgarcade.data.settings.spec import RunSpec, only
from pgarcade.envs.games import GAMES
from pgarcade.errors import PgarcadeError, UsageError
from pgarcade.learn.plan import plan
from pgarcade.learn.resume import resumed, saved_policy
from pgarcade.runs.store import checkpoint, config
from tests.fuzz import edits, places, put
from tests.runs.store.forging import VERSION_1, contents, forge

METADATA, ARRAYS = contents()
ABOUT = json.loads(METADATA["run"])
SETTINGS = ABOUT["spec"] | {"steps": 1, "tagged_env_args": {}}
fuzzed = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


def use_in_every_way(path):
    def resume():
        with contextlib.closing(resumed(checkpoint.read(path))) as trainer:
            trainer.update()

    for use in (
        lambda: pgarcade.load(path).evaluate(1),
        lambda: pgarcade.load(path).export(path.with_suffix(".csv"), overwrite=True),
        lambda: pgarcade.load(path).export(path.with_suffix(".toml"), overwrite=True),
        resume,
    ):
        with contextlib.suppress(PgarcadeError):
            use()


def test_a_null_is_refused_wherever_the_reader_needs_a_value(tmp_path):
    opened = set()
    for place in places(ABOUT):
        path = forge(tmp_path / "run.safetensors", lambda about, at=place: put(about, at, None))
        with contextlib.suppress(UsageError):
            checkpoint.read(path)
            opened.add(place)
    assert {place for place in opened if place[0] not in ("env", "generators")} == {
        ("spec", "changes", 0, "gamma"),  # as everywhere among options, None is "not given"
        ("progress", "steps_to_goal"),
        ("milestones", 5, "mean_return"),
    }


@fuzzed
@given(edits(ABOUT, None, "\udcff"))
@example((("generators", 1, "state", "inc"), -1))
@example((("spec", "observation_key"), "\udcff"))
def test_any_value_in_the_json(tmp_path, edit):
    use_in_every_way(forge(tmp_path / "run.safetensors", lambda about: put(about, *edit)))


SPOILS = {
    "missing": lambda array: None,
    "scalar": lambda array: np.zeros((), array.dtype),
    "empty": lambda array: np.zeros((0, *array.shape[1:]), array.dtype),
    "flat": lambda array: array.reshape(-1)[1:].copy(),
    "boolean": lambda array: np.ones(array.shape, bool),
    "fractions": lambda array: np.full(array.shape, 0.5),
    "negative": lambda array: np.full(array.shape, -99).astype(array.dtype),
    "vast": lambda array: np.full(array.shape, 2**62).astype(array.dtype),
}
USED_ARRAYS = sorted(name for name in ARRAYS if name.startswith(("curve", "state", "milestone5")))


@fuzzed
@given(st.sampled_from(USED_ARRAYS), st.sampled_from(list(SPOILS)))
def test_any_wrong_array(tmp_path, name, spoil):
    spoiled = {name: SPOILS[spoil](ARRAYS[name])}
    use_in_every_way(forge(tmp_path / "run.safetensors", arrays=spoiled))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"curve": None}, "curve is missing"),
        ({"curve": np.array([[9.0, 0], [1, 0]])}, "out of order"),
        ({"milestone0/actor.bias": None}, "network's 'actor.bias' is missing"),
        ({"milestone5/gain": np.array(1)}, "'gain' is not float32"),
        ({"state/game0/row": np.full(4, 15)}, "game0's 'row' is out of range"),
        ({"state/ledger/step": np.zeros(3, int)}, r"'step' is not int64 of shape \(4,\)"),
        ({"state/ledger/episode": np.full(4, -1)}, "'episode' is out of range"),
        ({"state/optimizer/square": np.full(524, -1, np.float32)}, "'square' is out of range"),
    ],
)
def test_a_wrong_array_is_named(tmp_path, arrays, message):
    with pytest.raises(UsageError, match=message):
        pgarcade.train(resume=forge(tmp_path / "run.safetensors", arrays=arrays), steps=2401)


@pytest.mark.parametrize("increment", [0, -1, 2**200, None])
def test_a_wrong_random_stream_is_named(increment):
    saved = checkpoint.read(VERSION_1)
    saved.generators[1]["state"]["inc"] = increment
    with pytest.raises(UsageError, match="random stream"):
        resumed(saved)


@pytest.mark.parametrize("name", GAMES)
def test_good_and_bad_play_stay_within_the_ranges_of_a_saved_game(name):
    saved = pgarcade.load(name)._saved
    game, rng = GAMES[name](64), np.random.default_rng(0)
    policy, pictures = saved_policy(saved), game.reset(0)
    assert GAMES[name].state_ranges.keys() == game.state().keys() - {"streams"}
    for _ in range(400):
        actions = policy.distribution.greedy(policy.judge(pictures)[0])
        actions[:32] = game.info.distribution.at_random(rng, 32)
        pictures = game.step(actions).observations
        for array, (low, high) in GAMES[name].state_ranges.items():
            assert low <= getattr(game, array).min() <= getattr(game, array).max() <= high


@pytest.mark.parametrize("name", GAMES)
def test_any_state_within_the_ranges_that_can_be_drawn_can_be_played(name):
    game, rng = GAMES[name](1), np.random.default_rng(0)
    played = 0
    for _ in range(100):
        state = game.state()
        for array, (low, high) in GAMES[name].state_ranges.items():
            state[array][...] = rng.choice([low, high, (low + high) // 2], state[array].shape)
        try:
            game.restore(state)
        except IndexError:
            continue
        played += 1
        for _ in range(20):
            game.step(game.info.distribution.at_random(rng, 1))
    assert played > 50


@settings(fuzzed, max_examples=200)
@given(edits(SETTINGS))
def test_any_value_in_a_settings_file(tmp_path, edit):
    (tmp_path / "run.toml").write_text(tomli_w.dumps(put(copy.deepcopy(SETTINGS), *edit)), "utf-8")
    with contextlib.suppress(UsageError):
        plan(only(RunSpec, config.read_config(tmp_path / "run.toml")))


PIECES = [*"=[]{}.,\"'\n\r #\\", "gamma", "changes", "env_args", "tagged_env_args", "1", "\ufeff"]


@settings(fuzzed, max_examples=200)
@given(st.binary(max_size=20) | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode))
@example(b"gamma = 0x" + b"f" * 5000)
@example(b"gamma" + b".a" * 2000 + b" = 1")
@example(b"tagged_env_args.a.table = [[[], 1]]")
@example(b"[" * 5000)
def test_any_bytes_as_settings(tmp_path, data):
    config.parse_value(data.decode(errors="replace"))
    (tmp_path / "run.toml").write_bytes(data)
    with contextlib.suppress(UsageError):
        config.read_config(tmp_path / "run.toml")
