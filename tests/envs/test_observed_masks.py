"""A mask that is an entry of the observation. These environments raise at an illegal action."""

import shutil

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import pgarcade
from pgarcade.errors import UsageError
from tests.habits import ForbidsInObservation
from tests.helpers import ROOT, trainer

ENV = "tests.habits:ForbidsInObservation"
SMALL = {"envs": 2, "rollout": 20}
SPELLINGS = {
    "PettingZoo": {},
    "RLlib": {"seen": "observations", "dtype": "float32"},
    "plural": {"entry": "action_masks", "dtype": "bool"},
    "nested": {"entry": "legal_actions_mask", "nested": True},
}


@pytest.mark.filterwarnings("error:.*mask")
@pytest.mark.parametrize("env_args", SPELLINGS.values(), ids=SPELLINGS)
def test_it_is_obeyed_in_training_evaluation_and_predict(env_args):
    run = pgarcade.train(ENV, env_args=env_args, updates=1, lr=0, **SMALL)
    assert run.evaluate(10).episodes == 10
    assert run.step_table()["prob"] == pytest.approx(1 / 3)
    env = ForbidsInObservation(**env_args)
    observation, _ = env.reset(seed=0)
    assert {int(run.predict(observation)[0]) for _ in range(60)} == {0, 1, 2, 3} - {env.illegal}


@pytest.mark.parametrize("options", [{}, {"observe": "pixels"}, {"observation_key": "observation"}])
def test_it_is_obeyed_whatever_part_the_policy_sees(options):
    run = trainer("tests.habits:Board", **options, **SMALL)
    np.testing.assert_allclose(run.update().batch.steps.log_prob, 0, atol=1e-6)
    assert "ignoring" not in run.info.sees


def test_predict_plays_a_vector_environment_through_its_endings():
    run = pgarcade.train(ENV, steps=0)
    envs = gymnasium.vector.SyncVectorEnv([ForbidsInObservation] * 3)
    observations, _ = envs.reset(seed=0)
    endings = 0
    for _ in range(18):
        observations, _, terminated, _, _ = envs.step(run.predict(observations)[0])
        endings += terminated.sum()
    assert endings == 9


def test_a_mask_given_to_predict_narrows_the_observations_own():
    run = pgarcade.train(ENV, steps=0)
    observation = {"observation": np.zeros(4), "action_mask": np.array([1, 1, 0, 0])}
    assert {int(run.predict(observation, action_masks=[0, 1, 1, 0])[0]) for _ in range(20)} == {1}
    with pytest.raises(UsageError, match="forbids all"):
        run.predict(observation, action_masks=[0, 0, 1, 1])


@pytest.mark.parametrize("normalised", [False, True])
def test_record_gives_it_to_an_agent_that_takes_masks(normalised):
    env = ForbidsInObservation(dtype="float32")
    trained_on = DummyVecEnv([lambda: env])
    if normalised:
        trained_on = VecNormalize(trained_on)
        trained_on.obs_rms["action_mask"].mean += 1
    table = pgarcade.record(MaskablePPO("MultiInputPolicy", trained_on), env).step_table()
    assert table["prob"] == pytest.approx(1 / 3, abs=0.03)


def test_a_run_that_was_saved_before_plays_and_resumes_as_it_was_trained(tmp_path):
    """The file and the returns are that release's own."""
    path = shutil.copy(ROOT / "tests/fixtures/version-3-observed-mask.safetensors", tmp_path)
    env = "tests.habits:FinesInObservation"
    assert pgarcade.load(path, env=env).evaluate(6).returns == [-9, 4, 2, -20, -7, 0]
    assert pgarcade.train(env, resume=path, steps=80).steps == 80
    assert min(pgarcade.train(env, steps=0).evaluate(6).returns) >= 0
