import warnings

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import pgarcade
from pgarcade import PgarcadeError
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from tests.toy_envs import Dials


def test_stable_baselines3_scores_a_shipped_run_as_we_do():
    run, copies = pgarcade.load("catch"), make_vec_env("pgarcade/Catch-v0", 10, seed=0)
    assert evaluate_policy(run, copies, 40)[0] == pytest.approx(run.evaluate().mean_return, abs=0.6)


@pytest.mark.parametrize(
    "options",
    [
        {"env": "CartPole-v1", "frame_stack": 3},
        {"env": "CartPole-v1", "observe": "pixels", "picture_size": 16},
        {"env": "Blackjack-v1"},
        {"env": "MiniGrid-DoorKey-5x5-v0"},
        {"env": "Pendulum-v1", "frame_stack": 2},
    ],
    ids=str,
)
def test_the_policy_is_shown_just_what_training_would_show_it(options):
    run, shown = pgarcade.train(**options, steps=1, envs=2, rollout=8), []
    run.policy.forward = lambda x, act=run.policy.forward: (shown.append(x.seen), act(x))[1]
    ours, theirs = (
        open_env(EnvSettings(**options), 1),
        gymnasium.make(options["env"], render_mode="rgb_array"),
    )
    expected, (raw, _), state, ended = ours.reset(3), theirs.reset(seed=3), None, False
    for _ in range(30):
        raw = theirs.render() if "observe" in options else raw
        action, state = run.predict(raw, state, ended)
        assert theirs.action_space.contains(action)
        assert np.array_equal(shown[-1], expected)
        expected = ours.step(
            np.array([action / 2 if ours.info.continuous else action])
        ).observations
        raw, _, terminated, truncated, _ = theirs.step(action)
        if ended := terminated or truncated:
            raw, _ = theirs.reset()
    ours.close()


def test_each_copy_of_a_batch_keeps_its_own_stack():
    run = pgarcade.train("CartPole-v1", frame_stack=2, steps=1)
    first, second = np.random.default_rng(0).normal(size=(2, 3, 4)).astype(np.float32)
    actions, state = run.predict(second, run.predict(first)[1], np.array([False, True, False]))
    assert actions.shape == (3,)
    assert np.array_equal(state[0][:, :4], [first[0], second[1], first[2]])


def test_the_shipped_atari_run_wins_points_from_raw_screens():
    run, state, rewards = pgarcade.load("atari-pong"), None, []
    env = gymnasium.make("ale_py:ALE/Pong-v5", repeat_action_probability=0.0)
    screen, _ = env.reset(seed=0)
    for _ in range(600):
        action, state = run.predict(screen, state, deterministic=True)
        screen, reward, *_ = env.step(action)
        rewards.append(reward)
    assert sum(rewards) > 0


def test_a_mask_is_obeyed_and_missed():
    run = pgarcade.train("Taxi-v4", steps=1)
    actions, _ = run.predict(np.arange(20), action_masks=np.tile([0, 0, 1, 0, 0, 0], (20, 1)))
    assert set(actions) == {2}
    with pytest.warns(match="learned with a mask"):
        run.predict(0)


@pytest.mark.parametrize("wrong", [np.zeros(5), np.zeros((2, 2, 4)), "left", {"a": 1}])
def test_another_games_observation_is_refused(wrong):
    with pytest.raises(PgarcadeError, match="needs its own observation"):
        pgarcade.train("CartPole-v1", steps=0).predict(wrong)


def test_the_policy_is_a_plain_module_that_predict_uses():
    run, (picture, _) = pgarcade.load("catch"), gymnasium.make("pgarcade/Catch-v0").reset(seed=0)
    pixels = torch.tensor(picture[None]).float().requires_grad_()
    log_probs, _ = run.policy(pixels)
    log_probs[0, 0].backward()
    assert pixels.grad.any()
    assert run.predict(picture, deterministic=True) == (log_probs.argmax(), None)


def test_a_loop_that_drops_the_frame_stack_is_warned_once():
    run, observation = pgarcade.train("CartPole-v1", frame_stack=3, updates=1), np.zeros(4)
    with warnings.catch_warnings(record=True, action="always") as said:
        for _ in range(2):
            state = None
            for _ in range(3):
                _, state = run.predict(observation, state)
        assert not said
        for _ in range(5):
            run.predict(observation)
    (warning,) = said
    assert "action, state = run.predict(observation, state)" in str(warning.message)
    assert warning.filename == __file__


@pytest.mark.parametrize("sizes", [(3, 4), (2, 2)])
def test_a_mask_for_each_dial_is_read_as_training_read_it(sizes):
    run = pgarcade.train("tests.toy_envs:Dials", env_args={"sizes": sizes}, updates=1)
    mask, legal = Dials(sizes).action_masks(), np.array(sizes) - 1
    assert (run.predict(np.zeros(1), action_masks=mask)[0] == legal).all()
    assert (run.predict(np.zeros((30, 1)), action_masks=np.tile(mask, (30, 1)))[0] == legal).all()


def test_the_callers_count_of_threads_is_left_alone():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        run = pgarcade.load("catch")
        run.predict(np.zeros(run._saved.info.shape, np.uint8))
        run.evaluate(2), run.step_table(), pgarcade.train("catch", updates=1)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
