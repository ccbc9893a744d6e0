"""What is written of a step's weight adds up, and each name means one number."""

import functools
import json

import pytest

import pgarcade
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.export.views import Replayed
from pgarcade.inspector.remarks import GREEDY, remarks
from pgarcade.inspector.working import Working
from tests.helpers import parsed_sum
from tests.inspector.test_inspection import filmed

TIME_LIMIT = {"env": "CartPole-v1", "env_args": {"max_episode_steps": 8}, "baseline": "critic"}
RUNS = [
    *({"env": env, "recipe": recipe} for recipe in RECIPES for env in ("catch", "slalom")),
    {"env": "dodge", "recipe": "ppo"},
    {"env": "dodge", "recipe": "average-reward"},
    {"env": "catch", "reward_offset": 2, "normalize": True},
    {"env": "catch", "recipe": "group", "normalize": True},
    {"env": "tests.habits:Cue", "env_args": {"pay": 2000}},
    {**TIME_LIMIT, "recipe": "to-go"},
    {**TIME_LIMIT, "recipe": "reinforce"},
]


def last_episode(options):
    """Tests only read it, so those with the same options share one run."""
    return _last_episode(json.dumps(options, sort_keys=True))


@functools.cache
def _last_episode(options):
    inspection, _ = filmed(6, envs=4, group=4, **json.loads(options))
    inspection.run.playhead.go(inspection.run.history.episodes[-1], 0)
    return inspection.reading


@pytest.mark.parametrize("options", RUNS, ids=str)
def test_the_terms_as_written_sum_to_the_total_as_written(options):
    reading = last_episode(options)
    for row, step in enumerate(reading.steps.step.tolist()):
        working = Working(reading, step)
        for line in working.sums(4):
            total, terms = parsed_sum(line)
            assert total == pytest.approx(reading.steps.credit[row], abs=6e-4, rel=1e-4)
            assert sum(terms) == pytest.approx(total, abs=0.02, rel=1e-3), line
        *_, numbers, result = working.formula().replace("−", "-").split(" = ")
        if numbers[0] in "+-(0":
            assert eval(numbers) == pytest.approx(float(result), abs=0.03, rel=0.02), numbers


def test_at_a_time_limit_reward_to_go_names_one_number():
    working = Working(last_episode({**TIME_LIMIT, "recipe": "to-go"}), 0)
    assert abs(working.from_critic) > 0.01
    assert dict(working.facts())["reward-to-go"] == "+8.000"
    assert "reward-to-go" not in [term.name for term in working.terms()]
    assert "γⁿV" in working.formula()


def test_a_reward_past_the_rollouts_end_is_not_said_to_be_absent():
    reading = Replayed.once(pgarcade.load("dodge")._saved, 4, 0, False).reading
    lines = [Working(reading, step).sum(3) for step in range(90)]
    cut = [line for line in lines if "no reward" in line]
    assert cut and all("before the rollout ends at" in line for line in cut)


def test_the_working_says_where_rewards_are_scaled():
    reading = last_episode({"env": "tests.habits:Cue", "env_args": {"pay": 2000}})
    assert "(rewards ÷ 1000)" in Working(reading, reading.episode.first).sum(1)


def test_a_greedy_episode_and_a_state_are_called_what_they_are():
    run = pgarcade.train("CartPole-v1", steps=1)
    greedy, sampled = (Replayed.once(run._saved, -1, 0, each) for each in (True, False))
    view = greedy.view("network", 0)
    assert view.note.startswith("The state's numbers go in") and "likeliest" in view.note
    assert "greedy" in view.status and "greedy" not in sampled.view("network", 0).status
    assert GREEDY in remarks(greedy.reading, 0)
