"""An environment, an estimator and a network that are given from Python."""

import functools

import gymnasium
import numpy as np
import pytest
import torch
from torch import nn

import pgarcade
from pgarcade import PgarcadeError
from tests.helpers import read_csv, same_weights
from tests.toy_envs import Dial, Fork, Toy

SMALL = {"envs": 4, "rollout": 8}


def linear(space, outputs):
    return nn.Sequential(nn.Flatten(), nn.Linear(np.prod(space.shape), outputs))


class Convolving(nn.Module):
    def __init__(self, space, outputs):
        super().__init__()
        self.conv, self.dropout = nn.Conv2d(space.shape[-1], 4, 4, 4), nn.Dropout()
        self.head = nn.LazyLinear(outputs)

    def forward(self, x):
        x = self.conv(x.permute(0, 3, 1, 2).contiguous()).relu()
        return self.head(self.dropout(x.view(len(x), -1)))


@pytest.mark.parametrize("env", [Fork, lambda: Fork(), functools.partial(Fork, length=9)])
def test_a_class_or_a_factory_trains_as_its_name_does(env):
    named = pgarcade.train("tests.toy_envs:Fork", steps=100, **SMALL)
    given = pgarcade.train(env, steps=100, **SMALL)
    assert same_weights(named.weights, given.weights)
    assert same_weights(pgarcade.train(**given.settings, steps=100).weights, given.weights)


def test_a_factory_may_wrap_a_registered_game_and_run_in_other_processes():
    def make():
        return gymnasium.wrappers.TimeLimit(gymnasium.make("CartPole-v1"), 5)

    assert pgarcade.train(make, steps=100, workers=2, **SMALL).mean_return == 5


def test_two_factories_of_one_name_stay_apart():
    runs = [pgarcade.train(lambda n=n: Toy(length=n), steps=1, **SMALL) for n in (2, 5)]
    assert [run.evaluate(1).mean_return for run in runs] == [2, 5]


def test_one_instance_is_refused_however_it_comes():
    env = Toy()
    with pytest.raises(PgarcadeError, match="give a function that makes one"):
        pgarcade.train(env)
    with pytest.raises(PgarcadeError, match="a new environment each time"):
        pgarcade.train(lambda: env)


def test_a_checkpoint_asks_for_each_piece_of_code_again(tmp_path):
    path = tmp_path / "run.safetensors"
    code = {"env": Fork, "network": linear, "advantage": lambda episode: episode.rewards}
    run = pgarcade.train(**code, steps=20, envs=4, out=path)
    for missing in code:
        others = {name: each for name, each in code.items() if name != missing}
        with pytest.raises(PgarcadeError, match=f"Give it again: {missing}="):
            pgarcade.train(resume=path, steps=60, **others)
    assert pgarcade.load(path, **code).evaluate(5) == run.evaluate(5)
    assert pgarcade.train(resume=path, steps=60, **code).steps >= 60


def test_the_command_line_opens_it_once_the_code_is_in_a_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text("from tests.api.test_own_code import linear")
    run = pgarcade.train("catch", network=linear, steps=1, out="run.safetensors")
    assert "--network FILE.py:linear" in cli("eval", "run.safetensors")[2]
    _, out, _ = cli("eval", "run.safetensors", "--network", "mine.py:linear", "--json")
    assert f'"mean_return": {run.evaluate().mean_return}' in out


def test_an_estimator_sees_the_observations_of_its_steps(tmp_path):
    trace = tmp_path / "trace.csv"
    pgarcade.train(Toy, advantage=lambda e: e.observations[:, 0], steps=1, trace=trace)
    assert all(float(row["credit"]) == int(row["step"]) for row in read_csv(trace))


def test_an_estimator_is_scored_from_the_pictures_too():
    def fruit_height(episode):
        rows = episode.observations[:, :-1].any(axis=(2, 3)).argmax(axis=1)
        assert rows[:3].tolist() == [0, 1, 2]
        return episode.rewards

    scores = pgarcade.load("catch").score_estimators(advantage=fruit_height, episodes=16)
    assert scores["estimators"]["yours"]["note"] == "fruit_height"


def test_a_fault_in_a_function_names_its_line():
    with pytest.raises(PgarcadeError, match=r"test_own_code.py, line \d+: ZeroDivisionError"):
        pgarcade.train("catch", advantage=lambda episode: 1 / 0)


@pytest.mark.parametrize(("recipe", "asked"), [("to-go", [2]), ("ppo", [2, 1])])
def test_a_network_learns_and_a_critic_is_a_second_call(recipe, asked):
    calls = []

    def network(space, outputs):
        calls.append(outputs)
        return nn.Linear(space.shape[0], outputs)

    run = pgarcade.train(Fork, network=network, recipe=recipe, lr=0.05, steps=3000, envs=8)
    assert calls == asked
    assert run.evaluate(10, greedy=True).mean_return == 2


def test_a_convolving_network_repeats_resumes_and_is_what_acts(tmp_path):
    out, options = tmp_path / "run.safetensors", {"network": Convolving, "recipe": "advantage"}
    luck = torch.get_rng_state()
    pgarcade.train("catch", steps=1000, out=out, **options)
    resumed = pgarcade.train(resume=out, steps=3000, **options)
    whole = pgarcade.train("catch", steps=3000, **options)
    assert same_weights(resumed.weights, whole.weights)
    assert torch.equal(luck, torch.get_rng_state())
    assert isinstance(whole.policy.actor, Convolving)
    assert whole.export(tmp_path / "network.svg", view="network") == ""


def test_its_outputs_are_a_gaussians_means_in_the_environments_units():
    def sevens(space, outputs):
        layer = nn.Linear(space.shape[0], outputs)
        nn.init.zeros_(layer.weight), nn.init.constant_(layer.bias, 7)
        return layer

    run = pgarcade.train(Dial, env_args={"low": 2.0, "high": 10.0}, network=sevens, steps=0)
    assert run.step_table()["mean"] == pytest.approx(7)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda space, outputs: None, "not a torch.nn.Module"),
        (lambda space, outputs: nn.Linear(4, 7), r"returns shape \(3, 7\). It must be \(3, 2\)"),
        (lambda space, outputs: nn.Linear(9, outputs), r"fails on a batch of shape \(3, 4\)"),
        (lambda space, outputs: nn.AdaptiveAvgPool1d(outputs), "no weights to learn"),
    ],
)
def test_a_network_that_cannot_serve_says_why(network, message):
    with pytest.raises(PgarcadeError, match=message):
        pgarcade.train("CartPole-v1", network=network)


def test_on_update_hears_each_update_and_can_stop_the_run(tmp_path):
    heard = []

    def on_update(stats):
        heard.append(stats)
        return np.False_ if stats.updates == 3 else None

    run = pgarcade.train("catch", on_update=on_update, out=tmp_path / "run.safetensors")
    assert [[each.steps, each.mean_return] for each in heard] == run.curve.tolist()
    assert len(heard) == 3
    assert pgarcade.load(tmp_path / "run.safetensors").steps == run.steps
