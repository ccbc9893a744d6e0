import pickle

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from PIL import Image
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import pgarcade
from pgarcade import PgarcadeError
from tests.helpers import read_csv
from tests.toy_envs import Dials, Toy


class Kept(gymnasium.Wrapper):
    """Keeps what the agent was shown."""

    def reset(self, **options):
        observation, info = super().reset(**options)
        self.shown = [observation]
        return observation, info

    def step(self, action):
        result = super().step(action)
        self.shown.append(result[0])
        return result


def choosing(space):
    return type("Choosing", (Toy,), {"action_space": space})()


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("CartPole-v1"),
        lambda: gymnasium.make("Pendulum-v1", max_episode_steps=20),
        lambda: choosing(spaces.MultiDiscrete([2, 3])),
        lambda: choosing(spaces.MultiBinary(2)),
    ],
)
def test_the_numbers_are_the_models_own(make):
    env = Kept(make())
    model = PPO("MlpPolicy", env, seed=0, gamma=0.9, gae_lambda=0, device="cpu")
    torch.nn.init.normal_(model.policy.action_net.bias)
    table = pgarcade.record(model, env, seed=1).step_table()
    taken = torch.tensor(table.get("sampled", table["action"])).float()
    shown = torch.tensor(np.array(env.shown))
    with torch.no_grad():
        values, log_prob, entropy = model.policy.evaluate_actions(shown[:-1], taken)
        after = model.policy.predict_values(shown[1:]).ravel().numpy()
    after[-1] *= table["end"][-1] == "truncated"
    assert table["log_prob"] == pytest.approx(log_prob.numpy(), abs=1e-5)
    assert table["entropy"] == pytest.approx(entropy.numpy(), abs=1e-5)
    td_error = table["reward"] + 0.9 * after - values.ravel().numpy()
    assert table["weight"] == pytest.approx(td_error, abs=1e-4)


def test_a_function_is_recorded_once_and_exported_every_way(tmp_path):
    seen = []

    def lean(observation):
        seen.append(observation)
        return [0.0, 1.0] if observation[2] > 0 else [0.75, 0.25]

    recording = pgarcade.record(lean, "CartPole-v1", seed=4, gamma=1)
    for suffix in ("csv", "gif", "html"):
        recording.export(tmp_path / f"lean.{suffix}")
    rows = read_csv(tmp_path / "lean.csv")
    assert np.array_equal(seen[0], gymnasium.make("CartPole-v1").reset(seed=4)[0])
    assert [float(row["weight"]) for row in rows] == list(range(len(seen), 0, -1))
    assert {round(float(row["prob"]), 6) for row in rows} == {1, 0.75, 0.25}
    assert Image.open(tmp_path / "lean.gif").n_frames == len(seen)
    assert "CartPole-v1 · lean" in (tmp_path / "lean.html").read_text("utf-8")


def test_a_model_is_played_behind_its_own_frame_stack():
    env = VecFrameStack(make_vec_env("CartPole-v1"), 3)
    model = DQN("MlpPolicy", env, buffer_size=10, seed=0, device="cpu")
    table = pgarcade.record(model, env).step_table()
    assert set(table["prob"]) == {1}
    assert table["end"][-1] == "terminated"
    with pytest.raises(PgarcadeError, match="the wrappers that it was trained behind"):
        pgarcade.record(model, "CartPole-v1")


def test_a_game_with_no_end_is_cut_and_a_function_can_give_a_bell():
    table = pgarcade.record(lambda _: (0.5, 0.1), "Pendulum-v1", max_steps=7).step_table()
    assert table["end"].tolist() == [""] * 6 + ["truncated"]
    assert np.hstack([table["mean"], table["std"]]) == pytest.approx(np.tile([0.5, 0.1], (7, 1)))


@pytest.mark.parametrize("answer", [1, [0.5, 0.6, 0], [2, -1, 0], [np.nan] * 3, "left", None])
def test_an_answer_that_is_no_distribution_is_refused(answer):
    with pytest.raises(PgarcadeError, match="3 probabilities that sum to 1"):
        pgarcade.record(lambda _: answer, "catch")
    with pytest.raises(PgarcadeError, match=r"\(mean, std\)"):
        pgarcade.record(lambda _: answer, "slalom")


def test_a_squashed_policy_is_not_passed_off_as_a_gaussian():
    with pytest.raises(PgarcadeError, match="SAC squashes"):
        pgarcade.record(SAC("MlpPolicy", "Pendulum-v1", buffer_size=10), "Pendulum-v1")


@pytest.fixture
def normalised():
    """A model, and the VecNormalize that it was trained behind. Ten steps pay 40 each."""
    vector = VecNormalize(DummyVecEnv([lambda: Toy(10, 40.0)]))
    return PPO("MlpPolicy", vector, n_steps=32, batch_size=32, seed=0).learn(32), vector


def test_behind_vecnormalize_the_reward_is_the_true_one_and_nothing_moves(normalised):
    model, vector = normalised
    model.policy.set_training_mode(True)
    before = pickle.dumps((vector.obs_rms, vector.ret_rms, vector.returns, vector.training))
    recording = pgarcade.record(model, vector, seed=1)
    first, again = recording.step_table(), pgarcade.record(model, vector, seed=1).step_table()
    assert first["reward"].sum() == 400 and "Toy" in repr(recording)
    assert first["paid_reward"] == pytest.approx(float(vector.normalize_reward(np.array(40.0))))
    assert (first["log_prob"] == again["log_prob"]).all()
    assert before == pickle.dumps((vector.obs_rms, vector.ret_rms, vector.returns, vector.training))
    assert model.policy.training


def test_on_a_bare_environment_a_model_sees_through_its_own_vecnormalize(normalised):
    model, vector = normalised
    bare, wrapped = (pgarcade.record(model, env).step_table() for env in (Toy(10, 40.0), vector))
    for column in ("log_prob", "baseline", "reward", "paid_reward"):
        assert bare[column] == pytest.approx(wrapped[column], abs=1e-6)


@pytest.mark.parametrize("env", [Dials(), DummyVecEnv([Dials])], ids=["bare", "vector"])
def test_maskable_ppo_plays_only_legal_actions(env):
    table = pgarcade.record(MaskablePPO("MlpPolicy", env), env).step_table()
    assert table["log_prob"] == pytest.approx(0)


def test_qrdqn_plays_its_own_choice():
    env = Kept(gymnasium.make("CartPole-v1"))
    model = QRDQN("MlpPolicy", env, buffer_size=10, seed=0)
    actions = pgarcade.record(model, env).step_table()["action"]
    assert (actions == model.predict(np.array(env.shown[:-1]), deterministic=True)[0]).all()


def test_a_model_on_a_box_of_whole_numbers_is_refused_with_what_works():
    env = choosing(spaces.Box(0, 3, (2,), int))
    with pytest.raises(PgarcadeError, match=r"whole ones.*can be recorded"):
        pgarcade.record(PPO("MlpPolicy", env), env)
