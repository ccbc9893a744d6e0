import math

import numpy as np
import pytest
import torch

import pgarcade
from pgarcade.data.distributions.gaussian import Gaussian
from pgarcade.data.settings.recipes import RECIPES
from tests.helpers import read_csv, same_weights, trainer

DIAL = "tests.toy_envs:Dial"
PI = Gaussian(("a", "b", "c"), (0.0, -math.inf, 1e-6), (10.0, math.inf, 2e-6))


def normal(parameters):
    shown = PI.show(parameters, np.zeros(3))
    return torch.distributions.Normal(
        *torch.tensor([bell.curves[0] for bell in shown.bells], dtype=torch.float64).T
    )


def test_its_formulas_are_torchs_in_the_environments_units():
    rng = np.random.default_rng(0)
    before, after = rng.normal(size=(2, 6))
    action = PI.sample(before, rng)
    sampled = torch.tensor(
        [bell.sampled for bell in PI.show(before, action).bells], dtype=torch.float64
    )
    assert PI.log_prob(before, action) == pytest.approx(normal(before).log_prob(sampled).sum())
    assert PI.entropy(before) == pytest.approx(normal(before).entropy().sum())
    kl = torch.distributions.kl_divergence(normal(before), normal(after)).sum()
    assert PI.kl(before, after) == pytest.approx(kl)
    assert (
        PI.show(before, action, after).bells[0].curves[1:] == PI.show(after, action).bells[0].curves
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "dial",
    [
        {"low": 100.0, "high": 900.0, "best": 700.0, "unit": 400.0},
        {"low": 1e-6, "high": 2e-6, "best": 1.2e-6, "unit": 5e-7},
        {"low": -math.inf, "high": math.inf, "best": 1.5},
        {"low": 5.0, "high": math.inf, "best": 7.0},
    ],
)
def test_it_learns_within_any_bounds_and_they_survive_a_save(dial, tmp_path):
    out = tmp_path / "run.safetensors"
    pgarcade.train(DIAL, env_args=dial, steps=6000, rollout=20, out=out)
    run = pgarcade.load(out, env=DIAL)
    assert run.evaluate(1, greedy=True).mean_return > -1
    assert run.evaluate(1, greedy=True, milestone=0).mean_return < -2


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_moves_the_mean_toward_the_better_action(recipe):
    run = trainer(DIAL, recipe=recipe, rollout=10, envs=32, lr=0.01, hidden=4)
    for _ in range(30):
        last = run.update()
    assert (last.rollout.records[..., :2].mean(axis=(0, 1)) > 0.1).all()


def test_the_table_holds_the_density_of_the_sample_before_clipping(tmp_path):
    pgarcade.train("Pendulum-v1", steps=1, envs=2, rollout=200, trace=tmp_path / "trace.csv")
    rows = read_csv(tmp_path / "trace.csv")
    action, mean, std, sampled, log_prob = (
        np.array([float(row[name]) for row in rows])
        for name in ("action", "mean", "std", "sampled", "log_prob")
    )
    assert abs(sampled).max() > 2
    assert np.array_equal(action, sampled.clip(-2, 2))
    density = np.exp(-0.5 * ((sampled - mean) / std) ** 2) / (std * math.sqrt(math.tau))
    assert log_prob == pytest.approx(np.log(density), abs=1e-5)


def test_a_resumed_run_matches_one_that_never_stopped(tmp_path):
    out = tmp_path / "run.safetensors"
    pgarcade.train("slalom", steps=3000, out=out)
    resumed, whole = pgarcade.train(resume=out, steps=6000), pgarcade.train("slalom", steps=6000)
    assert same_weights(resumed.weights, whole.weights)
