import json
import random
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import pgarcade
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from pgarcade.envs.outside import adapter
from pgarcade.errors import RunError, UsageError
from pgarcade.learn.saliency import saliency
from pgarcade.runs import advice
from pgarcade.runs.store.config import read_config
from tests.helpers import same_weights, toy, trainer

SMALL = {"envs": 2, "rollout": 10}
FIXTURES = Path(__file__).parent.parent / "fixtures"


def habit(name):
    return f"tests.habits:{name}"


DRESSED = {
    "large rewards": ("Picture", {"pay": 10_000}),
    "small rewards": ("Cue", {"pay": 1e-4}),
    "uneven features": ("Uneven", {}),
    "loose bounds": ("Picture", {"declared": 255}),
    "tight bounds": ("Picture", {"dark": 30, "bright": 234}),
    "a table": ("Table", {}),
    "stacked vectors": ("Table", {"shape": [5, 10], "around": 0.5, "bound": 1, "adds": 5e-4}),
    "picture and vector": ("Both", {}),
    "a mask in info": ("Forbids", {}),
    "a mask by method": ("ForbidsByMethod", {}),
}


@pytest.mark.parametrize("recipe", ["ppo", "discounted"])
@pytest.mark.parametrize("case", DRESSED)
def test_an_update_moves_the_policy_and_keeps_it_finite(case, recipe):
    """benchmarks/learning.py trains each of these to its goal."""
    name, env_args = DRESSED[case]
    run = trainer(habit(name), env_args=env_args, recipe=recipe, **SMALL)
    before = run.optimizer.theta.clone()
    run.update()
    assert run.optimizer.theta.isfinite().all()
    assert not run.optimizer.theta.equal(before)


def test_a_step_keeps_its_own_reward_beside_the_scale():
    options = {"env_args": {"pay": 2000}, "reward_offset": 1000, "baseline": 500}
    steps = trainer(habit("Cue"), **options).update().batch.steps
    assert set(steps.reward.flat) == {0, 2000}
    assert set(steps.reward_scale.flat) == {1000}
    assert set(steps.paid_reward.flat) == {1, 3}
    assert set(steps.baseline.flat) == {0.5}
    assert not trainer("catch").spec.scale_rewards


def test_the_policy_that_learns_is_the_one_that_acted_under_masks_and_moving_statistics():
    run = trainer(habit("Forbids"), reuse=2, minibatches=1, lr=0, **SMALL)
    run.policy.actor.weight.data.normal_()
    run.update()
    np.testing.assert_allclose(run.update().batch.steps.ratio, 1, atol=1e-5)


def test_an_illegal_action_has_no_chance_and_is_shown_so():
    run = trainer(habit("ForbidsByMethod"), **SMALL)
    batch, _, rollout = run.update()
    np.testing.assert_allclose(batch.steps.entropy, np.log(3), rtol=1e-6)
    np.testing.assert_allclose(batch.steps.log_prob, -np.log(3), rtol=1e-6)
    action = batch.steps.action[0, 0]
    bars = run.info.distribution.show(batch.steps.record[0, 0], action)
    assert [bar.chance for bar in bars.bars if not bar.legal] == [0]
    assert 0 < saliency(run.policy, rollout.observations[0, ...], action).max() < 10
    untrained = pgarcade.train(habit("Forbids"), steps=0)
    assert untrained.evaluate(20, greedy=True).mean_return < 4


def test_a_mask_for_each_choice_covers_their_combinations():
    run = trainer(habit("Pairs"), **SMALL)
    taken = {run.info.action_values[a] for a in run.update().batch.steps.action.flat}
    assert taken == {(1, 0), (1, 2)}


@pytest.mark.parametrize("name", ["Alone", "Signals"])
def test_one_that_cannot_share_a_process_gets_its_own_and_says_so(name):
    with pytest.warns(UserWarning, match="a process of its own"):
        apart = pgarcade.train(habit(name), steps=40, **SMALL)
    assert same_weights(apart.weights, pgarcade.train(habit("Cue"), steps=40, **SMALL).weights)


def test_one_that_runs_once_on_a_machine_asks_for_one_copy(tmp_path):
    with pytest.raises(UsageError, match="--envs 1"):
        trainer(habit("Locks"), env_args={"lock": str(tmp_path / "lock")}, **SMALL)


def test_global_luck_follows_the_seed_wherever_it_runs_and_spares_the_callers(monkeypatch):
    monkeypatch.setattr(adapter, "usable_cores", lambda: 2)
    random.seed(1), np.random.seed(1)
    here, away = (trainer(habit("Slow"), envs=3, rollout=10, workers=n) for n in (1, 0))
    assert len(away.collectors[0].env._hosts) == 2
    for run in (here, away):
        run.update(), run.update(), run.close()
    assert same_weights(here.policy.arrays(), away.policy.arrays())
    assert random.random() == random.Random(1).random()
    assert np.random.rand() == np.random.RandomState(1).rand()


@pytest.mark.parametrize(("fault", "message"), [("raise", "KeyError"), ("vanish", "process ended")])
def test_a_fault_in_another_process_is_placed(fault, message):
    with pytest.raises(RunError, match=f"step 1 of an episode.*{message}"):
        pgarcade.train(toy("Faulty"), env_args={"fault": fault}, workers=2, **SMALL)


def test_the_vector_form_needs_no_guard_under_the_argument_that_it_takes():
    run = trainer("CartPole-v1", env_args={"sutton_barto_reward": True})
    assert run.collectors[0].env._trusted


@pytest.mark.parametrize(("recipe", "limit"), [("ppo", 15), ("discounted", 15), ("group", 500)])
def test_the_vector_form_plays_the_same_episodes(monkeypatch, recipe, limit):
    monkeypatch.setattr(gymnasium.spec("CartPole-v1"), "max_episode_steps", limit)
    together = trainer("CartPole-v1", recipe=recipe)
    assert together.collectors[0].env._trusted
    monkeypatch.setattr(adapter, "has_vector_form", lambda found: False)
    apart = trainer("CartPole-v1", recipe=recipe)
    for _ in range(2):
        first, second = together.play(), apart.play()
        np.testing.assert_allclose(first.observations, second.observations, atol=1e-6)
        for column in ("rewards", "terminated", "truncated"):
            assert np.array_equal(getattr(first, column), getattr(second, column))


def test_a_renderer_needs_no_render_mode_and_outlives_a_copy_that_quits_pygame():
    run = trainer(habit("Quits"), observe="pixels", **SMALL)
    open_env(EnvSettings(habit("Quits")), copies=1).close()
    assert run.update().rollout.observations.max() == 255


@pytest.mark.slow
def test_a_normalising_wrapper_scores_from_its_first_episode():
    run = pgarcade.train(habit("normalised"), steps=40_000, until=4.9)
    assert np.mean([run.step_table(seed=seed, greedy=True)["reward"] for seed in range(2)]) == 1


def test_eval_overrides_the_saved_arguments(cli):
    pgarcade.train(habit("Cue"), env_args={"pay": 1}, steps=1, out="run.safetensors")
    command = ("eval", "run.safetensors", "--env", habit("Cue"), "--json")
    one, five = (json.loads(cli(*command, *more)[1]) for more in ([], ["--env-arg", "pay=5"]))
    assert five["mean_return"] == pytest.approx(5 * one["mean_return"])
    assert cli("eval", "catch", "--env-arg", "pay=5")[0] == 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Cue", {"env_args": {"length": 0}}, "No episode has ended.*--endless"),
        ("Cue", {"env_args": {"pay": 0}}, "No reward yet"),
        ("Still", {}, "state never changes"),
        ("Draws", {"env_args": {"bright": 0}, "observe": "pixels"}, "picture is blank"),
        ("Cue", {"lr": 0}, "has not risen.*still explores"),
        ("Still", {"lr": 1, "clip": 0}, "entropy is gone"),
    ],
)
def test_a_flat_run_says_what_it_saw_once(monkeypatch, name, options, message):
    monkeypatch.setattr(advice, "PATIENCE", 1500)
    monkeypatch.setattr(advice, "FLAT_AFTER", 3000)
    with pytest.warns(UserWarning, match=message) as said:
        assert pgarcade.train(habit(name), steps=4000, **options).steps >= 4000
    assert len({str(each.message)[:20] for each in said}) == len(said)


def test_a_run_that_learns_gets_no_advice(monkeypatch, recwarn):
    monkeypatch.setattr(advice, "PATIENCE", 1500)
    monkeypatch.setattr(advice, "FLAT_AFTER", 5000)
    pgarcade.train(habit("Cue"), steps=7000)
    assert not recwarn.list


def test_many_copies_are_not_blamed_for_taking_longer_to_end_an_episode(monkeypatch, recwarn):
    monkeypatch.setattr(advice, "PATIENCE", 1500)
    run = pgarcade.train("Pendulum-v1", envs=64, rollout=16, steps=4000)
    assert run.episodes == 0
    assert not recwarn.list


@pytest.mark.slow
def test_atari_pong_gets_no_advice_while_its_first_matches_are_played(monkeypatch):
    monkeypatch.setattr(advice, "PATIENCE", 1000)
    run, adviser = trainer("ALE/Pong-v5", envs=6, rollout=20), advice.Adviser()
    while run.progress.episodes < 6:
        assert adviser.advice(run, run.update()) == []


def test_a_class_is_not_mistaken_for_a_registered_namesake():
    assert trainer(toy("Uneven"), **SMALL).info.shape == (1,)
    assert trainer(habit("Uneven"), **SMALL).info.shape == (8,)


def test_minatar_needs_no_call_to_register():
    assert trainer("MinAtar/Breakout-v1", **SMALL).update().stats.steps == 20


def test_a_first_release_run_on_taxi_plays_and_reruns_once_its_settings_are_upgraded(tmp_path):
    """The files and the figures are that release's own."""
    run = pgarcade.load(FIXTURES / "version-1-taxi.safetensors")
    assert run.evaluate(3).returns == [-803.0, -794.0, -677.0]
    upgrade = "adapt = false\nscale_rewards = false\nmotion = false\nvalue_gain = 1.0\n"
    exported = (FIXTURES / "version-1-taxi.toml").read_text(encoding="utf-8")
    (tmp_path / "run.toml").write_text(upgrade + exported, encoding="utf-8")
    again = pgarcade.train(**read_config(tmp_path / "run.toml"))
    for name, weights in run.weights.items():
        np.testing.assert_allclose(again.weights[name], weights, atol=1e-4, err_msg=name)


def test_version_2_opens_and_resumes(tmp_path):
    path = shutil.copy(FIXTURES / "version-2.safetensors", tmp_path)
    table = pgarcade.load(path).step_table()
    assert set(table["reward"]) <= {-1, 20}  # an illegal move would pay −10
    assert pgarcade.train(resume=path, steps=600).steps >= 600
