from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import pgarcade
from pgarcade import paths
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from pgarcade.envs.observations import seen
from pgarcade.envs.outside import registry
from pgarcade.errors import RunError, UsageError
from pgarcade.learn import collector as collect
from pgarcade.learn.resume import resumed, saved_policy
from pgarcade.runs.camera import Camera
from pgarcade.runs.store import checkpoint
from tests.helpers import same_weights, toy, trainer
from tests.toy_envs import OBSERVATIONS, PICTURE

SMALL = {"envs": 2, "rollout": 6}


def shaped(**env_args):
    return {"env": toy("Shaped"), "env_args": env_args}


@pytest.mark.parametrize("layout", list(OBSERVATIONS)[:9])
def test_every_layout_of_one_picture_gives_the_same_input(layout):
    env = open_env(EnvSettings(**shaped(sees=layout), frame_stack=1), copies=1)
    assert np.array_equal(seen(env.reset(0))[0], PICTURE)


@pytest.mark.parametrize("layout", [name for name in OBSERVATIONS if name not in ("two", "text")])
def test_it_trains_and_can_be_shown(layout):
    run = trainer(**shaped(sees=layout), **SMALL)
    before, camera = run.policy.arrays(), Camera(run)
    batch, _, play = run.update()
    assert not same_weights(before, run.policy.arrays())
    assert camera.segment(batch, play, learned=True).seen[0].shape[2] == 3


def test_it_says_what_it_sees():
    assert "from 'image' (ignoring 'mission')" in trainer(**shaped(sees="sentence")).info.sees
    assert trainer(**shaped(sees="large")).info.sees == "43×64 pixels, 2 frames at once"
    assert trainer(toy("Drawn")).info.sees == "state, as 1 numbers"
    assert trainer(toy("Drawn"), observe="pixels").info.sees.startswith("30×40 rendered pixels")


def test_two_pictures_need_a_choice():
    with pytest.raises(UsageError, match="--observation-key: left, right"):
        trainer(**shaped(sees="two"))
    assert "from 'right'" in trainer(**shaped(sees="two"), observation_key="right").info.sees


@pytest.mark.parametrize(
    ("acts", "values"),
    [
        ("shifted", {-1, 0, 1}),
        ("single", {0}),
        ("whole", {(-1,), (0,), (1,)}),
        ("buttons", {(0, 0), (0, 1), (1, 0), (1, 1)}),
    ],
)
def test_the_environment_receives_its_own_action_values(acts, values):
    run = trainer(**shaped(acts=acts), envs=2)
    assert {run.info.action_values[a] for a in run.update().batch.steps.action.flat} == values


def test_frames_do_not_leak_across_a_reset():
    env = open_env(EnvSettings(toy("Blinking"), frame_stack=4), copies=1)
    assert env.reset(0).min() == 255
    steps = [env.step(np.zeros(1, int)) for _ in range(3)]
    assert steps[-1].terminated[0]
    assert steps[-1].observations.max() == 0


@pytest.mark.parametrize("recipe", ["to-go", "ppo"])
def test_autoreset_adds_no_step(recipe):
    batch = trainer(toy("Uneven"), recipe=recipe, **SMALL).update().batch
    lengths = [{len(s[rows]) for rows in s.by_episode()} for s in map(batch.of_copy, range(2))]
    assert sorted(map(tuple, lengths)) == [(2,), (3,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (shaped(acts="words"), "Text actions"),
        (shaped(acts="vast"), "limit of 1,024"),
        (shaped(sees="text"), "neither a picture nor"),
        (shaped(nonsense=1), "constructor.*nonsense"),
        ({"env": toy("Old")}, "old gym API"),
        ({"env": toy("Toy"), "observe": "pixels"}, "no pixels to learn from"),
        ({"env": "nowhere:Thing-v0"}, "no module 'nowhere'"),
        ({"env": "CartPol-v1"}, "Did you mean 'CartPole-v1'"),
        ({**shaped(sees="large"), "picture_size": 256, "envs": 1024}, "limit of 2 GB"),
    ],
)
def test_what_cannot_run_is_refused_with_the_reason(options, message):
    with pytest.raises(UsageError, match=message):
        trainer(**options)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", r"KeyError.*toy_envs.py, line"),
        ("exit", "SystemExit"),
        ("hang", "no answer for 1 s"),
        ("four", "old gym API"),
        ("reward", "reward is nan"),
        ("observation", "NaN or infinity"),
        ("shape", r"shape is \(2,\)"),
    ],
)
def test_a_fault_in_mid_run_is_placed_and_the_run_is_kept(tmp_path, fault, message):
    out, env = tmp_path / "run.safetensors", toy("Faulty")
    with pytest.raises(RunError, match=f"Faulty-v0 .* in step 1 of an episode.*{message}"):
        pgarcade.train(env, env_args={"fault": fault}, step_timeout=1, out=out, **SMALL)
    assert pgarcade.load(out, env=env).steps == 24


def test_an_episode_that_never_ends_is_reported(monkeypatch):
    monkeypatch.setattr(collect, "MAX_EPISODE_STEPS", 50)
    with pytest.raises(RunError, match=r"had not ended its episode at step 50.*recipe ppo"):
        trainer(toy("Toy"), env_args={"length": 0}, recipe="discounted").update()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(registry, "is_installed", lambda extra: False)
    with pytest.raises(UsageError, match="extra 'atari'"):
        trainer("ALE/Pong-v5")


@pytest.mark.slow
def test_atari_is_shown_in_colour_and_watching_changes_nothing():
    options = {"envs": 2, "rollout": 40, "picture_size": 42}
    watched, alone = trainer("ALE/Pong-v5", True, **options), trainer("ALE/Pong-v5", **options)
    camera = Camera(watched)
    for _ in range(4):
        batch, _, play = watched.update()
        alone.update()
        own = camera.segment(batch, play, learned=True).own
    assert own[39].shape == (210, 160, 3)
    assert np.ptp(own[39][100, 80]) > 50
    assert same_weights(watched.policy.arrays(), alone.policy.arrays())


def test_an_interrupted_atari_step_leaves_no_emulator_running(monkeypatch):
    env, calls = open_env(EnvSettings(env="ALE/Pong-v5"), 1, watched=True), Mock()
    env.reset(0)
    monkeypatch.setattr(env, "_twin", calls)
    monkeypatch.setattr(env._env, "step", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        env.step(np.zeros(1, int))
    assert [name for name, *_ in calls.method_calls] == ["send", "recv"]


def test_atari_scores_are_unclipped_and_the_pay_is_clipped():
    batch = trainer("ALE/SpaceInvaders-v5", envs=2, rollout=200, picture_size=21).update().batch
    assert batch.steps.reward.max() >= 5
    assert batch.experience.rewards.max() == 1


def test_lanes_keep_each_step_with_its_own_picture():
    run = trainer("ALE/Pong-v5", envs=4, lanes=2, rollout=8, picture_size=21, lr=0)
    run.policy.actor.weight.data.normal_()
    run.progress.updates = 1
    play = run.play()
    again = run.policy.judge(play.observations)[0][play.rows]
    np.testing.assert_allclose(again, play.records, atol=1e-4)


@pytest.mark.slow
def test_an_atari_run_with_a_gpus_settings_trains_and_replays_on_a_cpu(tmp_path):
    spec = resolve(
        {"device": "cuda", "precision": "bfloat16", "envs": 4, "rollout": 4},
        trainer("ALE/Breakout-v5", envs=1).info,
    )
    assert spec.lanes == 2
    out = tmp_path / "run.safetensors"
    pgarcade.train(**spec.to_dict() | {"device": "cpu", "threads": 1}, steps=1, out=out)
    saved = replace(checkpoint.read(out), spec=spec)
    assert saved_policy(saved).judge(np.zeros((1, 84, 84, 4), np.uint8))[0].shape == (1, 4)
    assert resumed(saved).update().stats.steps == 32


def test_minigrid_is_seen_in_rgb():
    run = trainer("MiniGrid-Empty-5x5-v0", **SMALL)
    assert run.update().rollout.observations.shape == (12, 28, 28, 3)


def test_the_example_game_trains(monkeypatch):
    """benchmarks/learning.py trains it to its goal."""
    monkeypatch.chdir(paths.ASSETS)
    assert pgarcade.train("my_game:Chase-v0", updates=1).episodes > 0
