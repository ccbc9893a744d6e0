"""Each batch's own return, the evaluation curve, and the options that courses set."""

import json

import numpy as np
import pytest

import pgarcade
from pgarcade.data.records.curves import MAX_CURVE_POINTS, Curve
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.layout import lay_out
from pgarcade.render.shapes import Line
from pgarcade.render.view import View
from tests.helpers import read_csv, same_weights, trainer


def test_a_batchs_return_is_the_mean_of_the_episodes_that_ended_in_it(tmp_path):
    heard, out, trace = [], tmp_path / "run.safetensors", tmp_path / "steps.csv"
    options = {"recipe": "ppo", "envs": 4, "rollout": 50, "updates": 8}
    run = pgarcade.train("catch", **options, out=out, trace=trace, on_update=heard.append)
    rows, wanted = read_csv(trace), []
    for update in map(str, range(8)):
        ended = {row["episode"] for row in rows if row["end"] and row["update"] == update}
        paid = sum(float(row["reward"]) for row in rows if row["episode"] in ended)
        wanted.append(paid / len(ended) if ended else np.nan)
    assert 0 < np.isnan(wanted).sum() < 8
    np.testing.assert_allclose([each.batch_return for each in heard], wanted)
    np.testing.assert_allclose(run.batch_curve, [[200 * (n + 1), x] for n, x in enumerate(wanted)])
    np.testing.assert_array_equal(pgarcade.load(out).batch_curve, run.batch_curve)


def test_a_full_curve_drops_the_batches_with_no_return_first():
    curve = Curve()
    for steps in range(1, 3 * MAX_CURVE_POINTS):
        curve.add(steps, np.nan if steps % 10 else 1.0)
    assert len(curve) <= MAX_CURVE_POINTS and len(curve.against("steps")) == 299


@pytest.mark.slow
@pytest.mark.parametrize("env", ["catch", "CartPole-v1", "tests.habits:Cue"])
def test_evaluating_changes_nothing_that_is_learned(env, tmp_path):
    out = tmp_path / "run.safetensors"
    run, plain = (pgarcade.train(env, updates=6, **o) for o in ({"eval_every": 2, "out": out}, {}))
    assert same_weights(run.weights, plain.weights)
    assert run.eval_curve[:, 0].tolist() == run.batch_curve[1::2, 0].tolist()
    assert plain.eval_curve.shape == (0, 2)
    assert len(pgarcade.train(env, resume=out, updates=9, eval_every=3).eval_curve) == 4


@pytest.mark.slow
def test_the_evaluation_scores_the_policy_as_it_stands():
    run = pgarcade.train("catch", recipe="ppo", updates=20, eval_every=20, eval_episodes=1000)
    assert run.eval_curve[0, 1] == pytest.approx(run.exact_return(), abs=0.3)
    assert run.eval_curve[0, 1] > run.mean_return + 1


def test_a_run_and_a_race_stop_at_their_updates_and_are_drawn_against_them(cli, tmp_path):
    assert json.loads(cli("train", "catch", "--updates", 3, "--json")[1])["updates"] == 3
    race = pgarcade.race("CartPole-v1", ["to-go"], seeds=1, updates=4, batch_steps=100)
    (axes,) = race.plot().axes
    assert axes.get_xlabel() == "updates" and "1 seeds" not in axes.get_title("left")
    (faint,) = (line for line in axes.lines if line.get_gid() == "each batch")
    assert faint.get_xydata().tolist() == [*map(list, enumerate(race.runs[0].batch_curve[:, 1], 1))]
    race.runs[0].export(tmp_path / "curve.svg", x_axis="updates")
    assert "<!-- updates -->" in (tmp_path / "curve.svg").read_text("utf-8")


def test_the_window_draws_each_batch_under_the_mean():
    learner = trainer(envs=2)
    for _ in range(7):
        learner.update()
    page = lay_out(View(chart=Chart((returns_of([learner.log.curves]),))), (1280, 720))
    faint, mean = (s for s in page.shapes if isinstance(s, Line) and len(s.points) == 7)
    assert faint.width < mean.width and np.ptp(faint.points[:, 1]) > np.ptp(mean.points[:, 1])


def test_the_learning_rate_falls_in_a_straight_line_to_zero():
    options = {"envs": 2, "optimizer": "sgd", "entropy_fade": 0}  # 240 steps to a batch
    faded = pgarcade.train("catch", **options, lr=0.04, lr_fade=960, updates=7)
    changes = [{"update": n, "lr": 0.04 * (1 - n / 4)} for n in (1, 2, 3)]
    by_hand = pgarcade.train("catch", **options, lr=0.04, changes=changes, updates=4)
    assert same_weights(faded.weights, by_hand.weights)


@pytest.mark.parametrize("recipe", ["advantage", "to-go"])
def test_a_time_limit_can_count_as_an_ending(recipe):
    def weights(timed_out, **options):
        learner = trainer(
            "tests.toy_envs:Paid",
            env_args={"timed_out": timed_out},
            **{"recipe": recipe, "baseline": "critic", **options},
        )
        return [learner.update().batch.steps.weight.tolist() for _ in range(3)]

    assert weights(True, bootstrap_limits=False) == weights(False) != weights(True)
