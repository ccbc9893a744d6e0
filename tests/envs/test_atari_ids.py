"""An Atari id's own arguments, and those of a run."""

import contextlib

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec, WrapperSpec

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import describe_env, open_env
from pgarcade.errors import UsageError
from tests.helpers import trainer

OWN = "OwnGame-v0"
gymnasium.register_envs(ale_py)


@pytest.fixture
def register(monkeypatch):
    def register(arguments, **about):
        spec = EnvSpec(OWN, "ale_py.env:AtariEnv", kwargs={"game": "pong", **arguments}, **about)
        monkeypatch.setitem(gymnasium.registry, OWN, spec)

    return register


def episode_length(env, **env_args):
    with contextlib.closing(open_env(EnvSettings(env, env_args), copies=1)) as batch:
        batch.reset(0)
        for step in range(1, 200):
            if batch.step(np.zeros(1, int)).truncated[0]:
                return step
    return None


def screen_after_a_while(env, **env_args):
    with contextlib.closing(open_env(EnvSettings(env, env_args), copies=1)) as batch:
        batch.reset(0)
        for _ in range(30):
            step = batch.step(np.ones(1, int))
    return step.observations


@pytest.mark.parametrize(
    ("game", "name", "values"), [("freeway", "mode", (0, 3)), ("breakout", "difficulty", (0, 1))]
)
def test_a_variant_of_the_game_is_played(register, game, name, values):
    screens = []
    for value in values:
        register({"game": game, name: value})
        screens.append(screen_after_a_while(OWN))
    assert not np.array_equal(*screens)
    as_argument = screen_after_a_while(f"ALE/{game.title()}-v5", **{name: values[1]})
    assert np.array_equal(as_argument, screens[1])


def test_the_consoles_memory_and_a_continuous_joystick_train(register):
    register({"obs_type": "ram", "continuous": True})
    with contextlib.closing(trainer(OWN, observe="state", envs=1, rollout=4)) as run:
        assert run.update().rollout.observations.shape == (4, 128)
    assert run.info.continuous


def test_a_time_limit_ends_the_episode_at_its_step(register):
    register({}, max_episode_steps=7)
    assert episode_length(OWN) == 7
    assert episode_length(OWN, max_episode_steps=-1) is None
    assert episode_length("ALE/Pong-v5", max_episode_steps=9) == 9
    assert episode_length("PongNoFrameskip-v4", max_episode_steps=9) == 9


@pytest.mark.parametrize("frameskip", [1, 2, 5])
def test_an_ids_own_frame_skip_is_kept(register, frameskip):
    register({"frameskip": frameskip, "max_num_frames_per_episode": 100})
    assert episode_length(OWN) == 100 // frameskip


def test_an_id_that_names_only_its_game_has_gymnasiums_defaults(register):
    register({})
    assert open_env(EnvSettings(OWN), copies=1).rules.repeat_action_probability == 0.25


def test_an_ids_wrappers_and_goal_are_kept(register):
    wrapper = WrapperSpec("TimeLimit", "gymnasium.wrappers:TimeLimit", {"max_episode_steps": 3})
    register({}, additional_wrappers=(wrapper,))
    assert episode_length(OWN) == 3
    register({}, reward_threshold=5)
    assert describe_env(EnvSettings(OWN)).goal == 5


def test_spelling_out_a_default_changes_nothing():
    defaults = {"mode": None, "obs_type": "rgb", "continuous": False, "frameskip": 4}
    spelled_out = describe_env(EnvSettings("ALE/Pong-v5", defaults))
    assert spelled_out == describe_env(EnvSettings("ALE/Pong-v5"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dificulty": 1}, "Did you mean 'difficulty'"),
        ({"frameskip": 99}, "frameskip must be"),
        ({"game": "pnog"}, "Did you mean 'pong'"),
        ({"obs_type": "sound"}, "Invalid observation type"),
        ({"mode": 99}, "mode"),
    ],
)
def test_what_cannot_be_honoured_is_refused(register, arguments, message):
    register(arguments)
    with pytest.raises(UsageError, match=message):
        describe_env(EnvSettings(OWN))
