"""The solver, held to sampled play, to finite differences and to values worked out apart."""

import json

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import pgarcade
from pgarcade.envs.games.catch import Catch, CatchRules
from pgarcade.errors import UsageError
from pgarcade.lab.truth import catch, exact
from pgarcade.learn.resume import saved_policy
from tests.helpers import read_csv

RUN = pgarcade.load("catch")


def test_the_values_of_known_policies():
    found = [RUN.exact_return(milestone=each) for each in (0, 2, 4, 6, -1)]
    assert_allclose(found, [-5, -0.658, 4.689, 6.812, 7.732], atol=1e-3)
    assert catch.CatchSolution(None, CatchRules()).value == pytest.approx(8)


def test_the_rules_are_the_games_own_on_every_step_of_real_play():
    game, rng, rules = Catch(64), np.random.default_rng(0), catch.tables(CatchRules())
    pictures = game.reset(0)
    assert (rules.start[catch.place(game.state())[1:]] == 1 / 16).all()
    for step in range(catch.STEPS):
        t, *at = catch.place(game.state())
        actions = rng.integers(3, size=64)
        assert (t == step).all()
        assert (catch.pictures().reshape(*catch.SHAPE, 16, 16, 3)[t % 15, *at] == pictures).all()
        pictures, rewards, ended, *_ = game.step(actions)
        assert (rules.reward[t % 15, *at, actions] == rewards).all()
        assert ended.all() or (rules.next_paddle[t % 15, *at, actions] == game.paddle - 1).all()
    assert ended.all()


def test_the_exact_return_is_the_mean_of_long_sampled_play():
    returns = RUN.evaluate(1500, milestone=3).returns
    error = np.std(returns) / len(returns) ** 0.5
    assert abs(np.mean(returns) - RUN.exact_return(milestone=3)) < 3 * error < 0.25


def test_the_theorems_gradient_is_the_slope_by_finite_differences():
    policy = saved_policy(RUN._saved, 3)
    (gradient,) = catch.gradients(policy, CatchRules(), [1.0])
    weights = list(policy.parameters())
    other = np.random.default_rng(0).normal(size=len(gradient))
    for way in (gradient, np.sign(gradient) + other):
        nudge, values = 3e-3 * way / np.linalg.norm(way), []
        parts = torch.from_numpy(nudge).float().split([each.numel() for each in weights])
        for times in (1, -2, 1):
            for each, part in zip(weights, parts, strict=True):
                each.data += times * part.view(each.shape)
            values.append(exact.exact_return(policy, RUN._saved.settings))
        assert (values[0] - values[1]) / 2 == pytest.approx(gradient @ nudge, rel=0.02)


def test_an_endless_game_is_refused_for_having_no_end():
    run = pgarcade.train("catch", recipe="ppo", endless=True, updates=1)
    with pytest.raises(UsageError, match="never ends"):
        run.exact_return()


def test_the_commands_give_the_same_numbers_with_no_ui(cli, tmp_path):
    out = cli("eval", "catch", "--exact", "--milestone", 4, "--episodes", 2, "--json")[1]
    assert json.loads(out)["exact_return"] == pytest.approx(4.689, abs=1e-3)
    assert "too many states" in cli("eval", "pong", "--exact")[2]

    assert cli("export", "catch", "steps.csv", "--truth", "--milestone", 3)[0] == 0
    rows = read_csv(tmp_path / "steps.csv")
    assert {row["standard_error"] for row in rows} == {"0.0"}
    # The last action settles the last reward, and nothing follows it.
    assert float(rows[-1]["true_q"]) == float(rows[-1]["reward"])
    # Between rewards, Q(s, a) = γ V(s′), and V is Q less the advantage.
    value = float(rows[6]["true_q"]) - float(rows[6]["true_advantage"])
    assert float(rows[5]["true_q"]) == pytest.approx(0.9 * value)


def test_the_lab_scores_each_estimator_and_a_students_own(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from pgarcade.credit import whole_return\ndef f(e):\n    return -whole_return(e.rewards)"
    )
    options = ("--milestone", 4, "--episodes", 192, "--advantage", "mine.py:f", "--json")
    found = json.loads(cli("lab", "catch", *options)[1])
    cosine = {name: each["cosine"] for name, each in found["estimators"].items()}
    assert cosine["reinforce"] < cosine["discounted"] < 0.7 < cosine["exact"]
    assert cosine["yours"] == pytest.approx(-cosine["reinforce"])
    signs = [found["estimators"][name]["right_sign"] for name in ("discounted", "exact")]
    assert 0.55 < signs[0] < 0.7 and signs[1] == 1
    assert found["trade"][-1]["cosine_of_mean"] == pytest.approx(1)
    assert found["trade"][0]["cosine_of_mean"] < 0.95
