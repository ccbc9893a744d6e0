"""A comparison changes only what it names."""

import itertools
from dataclasses import replace

import pytest

from pgarcade.app.talk import script, staging
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.resolve import resolve, with_recipe
from pgarcade.envs.games import GAMES
from pgarcade.errors import UsageError
from pgarcade.runs.races.differences import in_brief
from pgarcade.runs.races.plan import Race

CATCH = GAMES["catch"].info
OUTSIDE = [
    replace(CATCH, name="X-v0", family=family, shape=shape, cheap=False, builtin=False)
    for family, shape in (("state", (4,)), ("picture", CATCH.shape), ("atari", CATCH.shape))
]
OUTSIDE.append(replace(OUTSIDE[-1], name="Heavy-v0", heavy=True, shape=(84, 84, 4)))
EPISODIC = [game.info for game in GAMES.values() if not game.info.endless] + OUTSIDE
DEFINING = {"recipe", "credit", "baseline", "gamma", "normalize", "reuse", "minibatches", "clip"}
DEFINING |= {"average"}


def differing(info, *recipes, **more):
    return set(Race({}, recipes, **more).differences(info)[recipes[0]])


@pytest.mark.parametrize("info", EPISODIC, ids=lambda info: f"{info.family} {info.name}")
def test_runners_differ_only_in_their_recipes_definitions_in_any_order(info):
    assert differing(info, "off-policy", "ppo") == {"recipe", "clip"}
    assert differing(info, "to-go", "discounted") == {"recipe", "gamma"}
    assert differing(info, "reinforce", "baseline") == {"recipe", "baseline"}
    for recipes in [*itertools.combinations(RECIPES, 2), tuple(RECIPES)]:
        assert differing(info, *recipes) <= DEFINING
        assert Race({}, recipes).specs(info) == Race({}, recipes[::-1]).specs(info)


def test_tuned_runners_and_one_with_no_rival_have_their_own_settings():
    own = {recipe: resolve({"recipe": recipe}, CATCH) for recipe in RECIPES}
    assert Race({}, tuple(RECIPES), tuned=True).specs(CATCH) == own
    assert Race({}, ("ppo",)).specs(CATCH) == {"ppo": own["ppo"]}
    assert {"lr", "envs", "momentum"} < differing(CATCH, "off-policy", "ppo", tuned=True)


def test_rivals_meet_halfway_on_the_learning_rate_and_the_copies():
    spec = Race({}, ("off-policy", "ppo")).specs(CATCH)["ppo"]
    assert (spec.lr, spec.envs) == (0.006, 80)  # their own are 0.003 and 0.012, 64 and 100


def test_a_given_option_holds_for_every_runner():
    specs = Race({"lr": 0.5}, ("to-go", "ppo")).specs(CATCH)
    assert [spec.lr for spec in specs.values()] == [0.5, 0.5]


def test_a_screen_names_every_difference_even_with_no_room_for_values():
    found = Race({}, tuple(RECIPES), tuned=True).differences(CATCH)
    assert in_brief(found).removeprefix("What differs: ").split(", ") == list(found["ppo"])[1:]


def test_a_vast_grid_is_refused_before_it_is_built():
    vary = dict.fromkeys(("lr", "entropy", "clip", "gamma"), tuple(n / 1000 for n in range(1000)))
    with pytest.raises(UsageError, match="number of variants"):
        Race({}, vary=vary).entrants(CATCH)


@pytest.mark.parametrize(
    ("options", "recipe", "changes"),
    [
        ({"recipe": "to-go"}, "discounted", {"gamma": 0.9}),
        ({"recipe": "discounted"}, "to-go", {"gamma": 1}),
        ({"recipe": "reinforce", "lr": 0.5}, "baseline", {"baseline": "mean"}),
        ({"recipe": "off-policy", "reuse": 8}, "ppo", {"clip": 0.2}),
        ({"recipe": "ppo"}, "off-policy", {"clip": 0}),
        ({"gamma": 0.5}, "advantage", {"credit": "gae", "baseline": "critic"}),
        ({"recipe": "baseline", "gamma": 0.5}, "to-go", {"credit": "to-go", "gamma": 1}),
    ],
)
def test_another_recipe_in_mid_run_brings_none_of_its_tuning(options, recipe, changes):
    now = resolve(options, CATCH)
    after = replace(now, **with_recipe({"recipe": recipe}, now, CATCH))
    assert after == replace(now, recipe=recipe, **changes)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_students_function_gets_whole_episodes_however_it_comes_in(recipe):
    own = {"advantage": "mine.py:f"}
    assert resolve({"recipe": recipe, **own}, CATCH).estimator.whole_episodes
    for start, change in [({"recipe": recipe}, own), (own, {"recipe": recipe})]:
        now = resolve(start, CATCH)
        assert replace(now, **with_recipe(change, now, CATCH)).estimator.whole_episodes


def test_each_race_in_the_talk_differs_in_one_thing(monkeypatch):
    found = []
    monkeypatch.setattr(
        staging, "RaceMode", lambda _, race, info, *more, labels: race.differences(info)
    )
    for scene in script.read(script.SHIPPED_SCRIPT):
        races = [cue.staging for cue in scene.cues if cue.staging and cue.staging.show == "race"]
        found += [[*each] for race in races for each in race.open(None, 1).values()]
    assert found == [["clip"]] * 2
