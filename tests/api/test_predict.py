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
from pgarcade.envs.games import builtin
from pgarcade.envs.outside import instance
from pgarcade.envs.outside.registry import find_spec
from pgarcade.learn.evaluate import EVALUATION_STREAM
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


def spy_on(run):
    """A list that gains each batch that the policy is shown."""
    shown, forward = [], run.policy.forward

    def watched(inputs):
        shown.append(inputs.seen.numpy().copy())
        return forward(inputs)

    run.policy.forward = watched
    return shown


def stirred(env, **options):
    """An untrained run whose actions depend on what it sees."""
    run = pgarcade.train(env, steps=0, **options)
    actor = run.weights["actor.weight"]
    actor[:] = np.random.default_rng(0).normal(size=actor.shape)
    return run


def play(run, env, seed, most=10_000):
    observation, info = env.reset(seed=seed)
    state = None
    total = 0
    for _ in range(most):
        if run.settings["observe"] == "pixels":
            observation = env.render()
        mask = info.get("action_mask")
        action, state = run.predict(observation, state, deterministic=True, action_masks=mask)
        observation, reward, terminated, truncated, info = env.step(action)
        total += reward
        if terminated or truncated:
            break
    return total


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("catch", {}),
        ("slalom", {}),
        ("CartPole-v1", {"frame_stack": 3}),
        ("CartPole-v1", {"observe": "pixels", "picture_size": 16}),
        ("Pendulum-v1", {"env_args": {"max_episode_steps": 20, "g": 3.0}}),
        ("Taxi-v4", {"env_args": {"max_episode_steps": 20}}),
        ("Blackjack-v1", {}),
        ("MiniGrid-DoorKey-5x5-v0", {"env_args": {"max_episode_steps": 20}}),
        ("tests.habits:Both", {}),
        ("tests.habits:ForbidsInObservation", {}),
    ],
    ids=str,
)
def test_a_stored_run_plays_as_it_evaluates(tmp_path, name, options):
    stirred(name, **options).save(tmp_path / "run.safetensors")
    run = pgarcade.load(tmp_path / "run.safetensors", env=name)
    assert run.policy.actor.weight.any()
    spec = find_spec(run._saved.info.gymnasium_id if builtin(name) else name)
    env = instance.construct(spec, options.get("env_args", {}), renders="observe" in options)
    first_seed = int(np.random.default_rng([0, EVALUATION_STREAM]).integers(2**31))
    returns = [play(run, env, first_seed + episode) for episode in range(3)]
    assert returns == pytest.approx(run.evaluate(3, greedy=True).returns, abs=1e-4)


@pytest.mark.parametrize(
    ("game", "options", "obs_type"),
    [
        ("Pong", {}, "rgb"),  # its playfield, with lamps
        ("Pong", {"picture_size": 42, "playfield": False}, "rgb"),
        ("Asteroids", {}, "rgb"),  # its sprites flicker
        ("Freeway", {"frame_stack": 1}, "grayscale"),  # it has no FIRE
    ],
)
@pytest.mark.slow
def test_on_atari_the_policy_is_shown_what_training_would_show_it(game, options, obs_type):
    name = f"{game}NoFrameskip-v4"
    run = stirred(name, env_args={"noop_max": 0}, envs=2, **options)
    shown = spy_on(run)
    play(run, gymnasium.make(name, obs_type=obs_type), seed=0, most=200)
    assert len(shown) == 50
    ours = open_env(run._saved.spec, copies=1)
    expected = ours.reset(0)
    for stack in list(shown):
        np.testing.assert_allclose(stack, expected.astype(int), atol=1)  # halves round either way
        expected = ours.step(run.policy.judge(stack)[0].argmax(axis=1)).observations


@pytest.mark.parametrize("how", ["its own id", "an id that skips", "the usual wrapper"])
@pytest.mark.slow
def test_the_shipped_atari_run_wins_points(how):
    env_args = {"frameskip": 4} if how == "an id that skips" else {}
    run = pgarcade.load("atari-pong", env_args=env_args)
    env = gymnasium.make(f"ale_py:{run.settings['env']}", **env_args)
    if how == "the usual wrapper":
        env = gymnasium.wrappers.AtariPreprocessing(env, noop_max=0)
    assert play(run, env, seed=0, most=2400 if how == "its own id" else 600) >= 4


def test_each_atari_copy_holds_its_own_action_and_starts_anew():
    run = pgarcade.load("atari-pong")
    shown = spy_on(run)
    screens = np.zeros((2, 210, 160, 3), np.uint8)
    state = None
    taken = []
    for step in range(8):
        actions, state = run.predict(screens, state, np.array([False, step == 2]))
        taken.append(actions.tolist())
    first, second = zip(*taken, strict=True)
    fire = run._saved.info.actions.index("fire")
    assert first[0] == second[0] == second[2] == fire
    assert len(set(first[1:5])) == len(set(second[3:7])) == 1
    assert [len(batch) for batch in shown] == [2, 1, 1, 1]


def test_a_vector_environments_rendered_frames_are_a_batch():
    run = stirred("CartPole-v1", observe="pixels", picture_size=16)
    envs = gymnasium.make_vec("CartPole-v1", 2, "sync", render_mode="rgb_array")
    envs.reset(seed=0)
    together, _ = run.predict(envs.render(), deterministic=True)
    apart = [run.predict(frame, None, True, deterministic=True)[0] for frame in envs.render()]
    assert together.tolist() == apart


def test_a_batch_may_hold_texts():
    envs = gymnasium.make_vec("minigrid:MiniGrid-Empty-5x5-v0", 40, "sync")
    run = pgarcade.train("MiniGrid-Empty-5x5-v0", steps=0)
    assert run.predict(envs.reset(seed=0)[0])[0].shape == (40,)


def test_a_mask_is_obeyed_and_missed():
    run = pgarcade.train("Taxi-v4", steps=1)
    actions, _ = run.predict(np.arange(20), action_masks=np.tile([0, 0, 1, 0, 0, 0], (20, 1)))
    assert set(actions) == {2}
    with pytest.warns(match="learned with a mask"):
        run.predict(0)


@pytest.fixture(scope="module")
def cartpole():
    return pgarcade.train("CartPole-v1", steps=0)


@pytest.mark.parametrize("wrong", [np.zeros(5), np.zeros((2, 2, 4)), "left", {"a": 1}])
def test_another_games_observation_is_refused(cartpole, wrong):
    with pytest.raises(PgarcadeError, match="needs its own observation"):
        cartpole.predict(wrong)


def test_a_state_or_starts_for_other_copies_is_refused(cartpole):
    two = np.zeros((2, 4))
    with pytest.raises(PgarcadeError, match="as many copies"):
        cartpole.predict(two, episode_start=np.array([True]))
    with pytest.raises(PgarcadeError, match="as many copies"):
        cartpole.predict(two, state=(np.zeros((3, 4)),))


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
