"""Spelling out a default changes nothing, and no setting moves another unseen."""

import contextlib
import random
from dataclasses import replace

import pytest

from pgarcade.credit.estimator import BASELINES, CREDITS
from pgarcade.data.settings.dependent import DEPENDENT
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.remarks import changes_ahead, ignored_options, moved_defaults
from pgarcade.data.settings.resolve import resolve, sources
from pgarcade.data.settings.spec import RunSpec, clean
from pgarcade.envs.games import GAMES
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError
from pgarcade.runs.races.plan import Race
from tests.helpers import ROOT

STATE = EnvInfo("X-v0", "X", "state", ("a", "b"), (0, 1), shape=(4,), outside_code=True)
CONTROL = replace(STATE, bounds=((-1, 1), (-1, 1)))
RENDERED = replace(STATE, family="picture", shape=(42, 64, 6), frames=2, rendered=True)
ATARI = replace(STATE, family="atari", shape=(84, 84, 4), frames=4, heavy=True, outside_code=False)
PLAYFIELD = replace(ATARI, has_playfield=True)
KINDS = {
    "catch": GAMES["catch"].info,
    "endless": GAMES["dodge"].info,
    "state": STATE,
    "control": CONTROL,
    "long": replace(STATE, time_limit=1000),
    "rendered": RENDERED,
    "board": replace(STATE, family="picture", shape=(10, 10, 4)),
    "atari": ATARI,
    "playfield": PLAYFIELD,
    "text": TASKS["sums"],
}
CANDIDATES = [
    *(0, 1, 2, 3, 5, 16, 42, 0.01, 0.5, 0.9, True, False),
    *("", "mine.py:f", "16:4:2", "32,32", "pixels", "sgd", "steps", "cpu", "cuda", "bfloat16"),
    *("auto", "adam", "float32"),
    *RECIPES,
    *CREDITS,
    *BASELINES,
    {},
    {"size": 3},
    [],
    [{"update": 3, "lr": 0.1}],
]


def values_for(name):
    values = []
    for candidate in CANDIDATES:
        with contextlib.suppress(UsageError):
            values.append(clean({name: candidate})[name])
    return values


OPTIONS = {name: values_for(name) for name in RunSpec().to_dict() if name != "env"}
CHOOSING_LAYERS = ("recipe", "device")


def seeded_runs(info):
    """No options, and then every option in turn beside a few random others."""
    rng = random.Random(0)
    yield {}, resolve({}, info)
    for name in OPTIONS:
        for others in (0, 2, 6):
            names = [name, "recipe", *rng.sample(list(OPTIONS), others)]
            options = {each: rng.choice(OPTIONS[each]) for each in names}
            if rng.random() < 0.5 and name != "recipe":
                del options["recipe"]
            try:
                spec = resolve(options, info)
            except UsageError:
                continue
            yield options, spec


def differing(one, other):
    return {name for name in vars(one) if getattr(one, name) != getattr(other, name)}


def test_every_option_is_tried_with_more_than_one_value():
    assert [name for name, values in OPTIONS.items() if len(set(map(repr, values))) < 2] == []


@pytest.mark.parametrize("info", KINDS.values(), ids=KINDS)
def test_spelling_out_defaults_changes_nothing(info):
    plain = resolve({}, info)
    for name, value in vars(plain).items():
        assert resolve({name: value}, info) == plain, name

    rng = random.Random(1)
    runs = list(seeded_runs(info))
    assert len(runs) > len(OPTIONS)
    for options, spec in runs:
        ignored = ignored_options(options, spec, info)
        for count in (3, len(OPTIONS) // 2, len(OPTIONS)):
            spelled = {name: getattr(spec, name) for name in rng.sample(list(OPTIONS), count)}
            assert resolve(spelled | options, info) == spec, (options, spelled)
        assert ignored_options(vars(spec) | options, spec, info) == ignored, options


@pytest.mark.parametrize("info", KINDS.values(), ids=KINDS)
def test_a_given_value_holds_and_every_other_setting_that_moves_is_told(info):
    for options, spec in seeded_runs(info):
        for name in options.keys() - ignored_options(options, spec, info).keys():
            assert getattr(spec, name) == options[name], options
        try:
            plain = resolve({n: options[n] for n in CHOOSING_LAYERS if n in options}, info)
        except UsageError:  # the other options are what make this recipe possible here
            continue
        moved = differing(spec, plain) - options.keys()
        assert moved <= DEPENDENT.keys(), options
        told = {note.partition(": ")[2] for note in moved_defaults(options, info)}
        assert told == {f"{DEPENDENT[name].reason}." for name in moved}, options


@pytest.mark.parametrize(
    ("info", "options", "moved"),
    [
        (CONTROL, {"critic_weight": 0.5}, {}),
        (CONTROL, {"critic_weight": 2}, {}),
        (CONTROL, {"critic_lr": 0.01}, {"value_gain": 1}),
        (CONTROL, {"network": "mine.py:f"}, {"value_gain": 1}),
        (CONTROL, {"credit": "differential"}, {"gamma": 1}),
        (CONTROL, {"advantage": "mine.py:f"}, {"credit": "to-go"}),
        (CONTROL, {"credit": "episode", "baseline": "group", "group": 5}, {"envs": 15}),
        (RENDERED, {"adapt": False}, {"scale_rewards": False}),
        (RENDERED, {"hidden": 0}, {"conv": ""}),
        (ATARI, {"lr": 5e-4, "rollout": 32, "conv": "16:6:3,32:4:2"}, {}),
        (ATARI, {"conv": "32:8:4"}, {}),
        (ATARI, {"adapt": False}, {}),
        (ATARI, {"picture_size": 42}, {"conv": "16:4:2,32:4:2"}),
        (ATARI, {"lr": 1e-3}, {"changes": ()}),
        (ATARI, {"envs": 5}, {"lanes": 1, "changes": ()}),
        (ATARI, {"lam": 0.5}, {}),
        (PLAYFIELD, {"lam": 0.5}, {"changes": ()}),  # which would replace it
        (PLAYFIELD, {"playfield": False}, {}),
    ],
)
def test_which_settings_an_option_moves(info, options, moved):
    assert resolve(options, info) == replace(resolve({}, info), **options, **moved)
    assert len(moved_defaults(options, info)) == len(moved)


def test_a_given_value_wins_over_a_dependent_default():
    options = {"critic_lr": 0.01, "value_gain": 10}
    assert resolve(options, CONTROL).value_gain == 10
    assert moved_defaults(options, CONTROL) == []


def test_changes_that_are_still_to_come_are_told():
    spec = resolve({}, ATARI)
    assert changes_ahead(spec, 600) == [
        "This run's planned changes set entropy, lr, from update 900 on."
    ]
    assert changes_ahead(spec, 900) == []


def test_a_game_that_never_ends_does_not_ignore_being_told_otherwise():
    info = KINDS["endless"]
    options = {"endless": False}
    assert list(ignored_options(options, resolve(options, info), info)) == ["endless"]


def test_each_value_knows_its_layer():
    found = sources(resolve({"lr": 0.5, "critic_lr": 0.1}, CONTROL), CONTROL)
    assert found["seed"] == "any run"
    assert found["rollout"] == "the game"
    assert found["entropy"] == "what the survey saw"
    assert found["clip"] == "the recipe"
    assert found["gamma"] == "the recipe's tuning for this game"
    assert found["value_gain"] == DEPENDENT["value_gain"].reason
    assert found["lr"] is None


def test_a_runner_at_the_default_rate_is_not_alone_in_the_schedule():
    race = Race({}, vary={"lr": [5e-4, 1e-3]})
    assert race.differences(ATARI)["lr 0.001"] == {"lr": 0.001}


def test_a_runner_at_the_default_lambda_is_not_alone_in_the_schedule():
    default = resolve({}, PLAYFIELD).lam
    race = Race({}, vary={"lam": [default, 0.5]})
    assert race.differences(PLAYFIELD)["lam 0.5"] == {"lam": 0.5}


@pytest.mark.parametrize("info", [ATARI, PLAYFIELD])
def test_a_schedule_marks_the_curve_where_it_takes_effect(info):
    spec = resolve({}, info)
    steps = update = 0
    for change in spec.changes:
        steps += (change["update"] - update) * spec.envs * spec.at(update).rollout
        update = change["update"]
        assert change["step"] == steps


def test_a_race_tells_which_runner_had_a_setting_moved():
    (note,) = Race({}, vary={"critic_lr": [0, 0.01]}).remarks(CONTROL)
    assert note.startswith("For critic_lr 0.01: value_gain is 1 instead of 10")


def test_a_race_names_an_idle_setting_even_if_one_of_its_values_is_the_default():
    race = Race({}, ("to-go",), vary={"rollout": [64, 8]})
    assert "--rollout has no effect" in race.remarks(STATE)[0]


def test_the_docs_list_every_dependent_default():
    page = (ROOT / "docs" / "defaults.md").read_text(encoding="utf-8")
    assert [name for name in DEPENDENT if f"\n| `{name}` |" not in page] == []
