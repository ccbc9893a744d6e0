"""A student who checks homework against these gets the answer or a clear refusal."""

import numpy as np
import pytest

import pgarcade
from pgarcade import PgarcadeError, credit

ROW, COLUMN = np.ones(3), np.ones((3, 1))


@pytest.mark.parametrize(
    ("call", "shapes"),
    [
        (lambda: credit.gae([1, 1, 1], np.ones((4, 1)), 0.9, 0.8), ["(4, 1)", "(3,)"]),
        (lambda: credit.gae(COLUMN, np.ones(4), 0.9, 0.8), ["(4,)", "(3, 1)"]),
        (lambda: credit.gae([1, 1, 1], [0, 0, 0], 0.9, 0.8), ["(3,)", "(4,)"]),
        (lambda: credit.gae(ROW, np.ones(4), 0.9, 0.8, ended=COLUMN), ["(3,)", "(3, 1)"]),
        (lambda: credit.applied_weight(ROW, COLUMN), ["(3,)", "(3, 1)"]),
        (lambda: credit.is_clipped(COLUMN, ROW, 0.2), ["(3,)", "(3, 1)"]),
        (lambda: credit.importance_ratio(ROW, COLUMN), ["(3,)", "(3, 1)"]),
        (lambda: credit.reward_to_go(ROW, ended=COLUMN), ["(3,)", "(3, 1)"]),
        (lambda: credit.reward_to_go(ROW, bootstrap=[1, 2]), ["(3,)", "(2,)"]),
        (lambda: credit.discounted_sum(ROW, [1, 2]), ["(3,)", "(2,)"]),
        (lambda: credit.differential_advantage(ROW, np.ones(4), COLUMN, 1), ["(3,)", "(3, 1)"]),
        (lambda: credit.leave_one_out(ROW), ["(3,)"]),
        (lambda: credit.leave_one_out(COLUMN), ["(3, 1)"]),
    ],
)
def test_shapes_that_do_not_fit_are_named(call, shapes):
    with pytest.raises(PgarcadeError) as refusal:
        call()
    assert all(shape in str(refusal.value) for shape in shapes)


def test_lists_are_as_good_as_arrays():
    assert credit.normalized([1, 3])[0].tolist() == [-1, 1]
    assert credit.leave_one_out([[1, 3]]).tolist() == [[3, 1]]
    assert credit.group_leave_one_out([1, 0, 5, 7], 2).tolist() == [0, 1, 7, 5]
    assert credit.applied_weight([1.5, 0.5], [2, 2], 0.2).tolist() == [0, 1]
    assert (credit.effective_sample_size([1, 1]), credit.kl_divergence([1, 1])) == (2, 0)


@pytest.mark.filterwarnings("error")
def test_a_function_that_reads_values_is_told_when_there_is_no_critic():
    def surprise(episode):
        return episode.rewards - episode.values

    with pytest.warns(match="no critic.*--baseline critic"):
        pgarcade.train("catch", advantage=surprise, updates=1)
    pgarcade.train("catch", advantage=surprise, baseline="critic", updates=1)
    pgarcade.train("catch", advantage=lambda episode: episode.rewards, updates=1)


@pytest.mark.parametrize(
    ("env", "steps"),
    [("catch", 40_000), pytest.param("CartPole-v1", 25_000, marks=pytest.mark.slow)],
)
def test_a_flipped_sign_is_called_worse_than_at_the_start(env, steps):
    def flipped(episode):
        return -credit.reward_to_go(episode.rewards, 0.9)

    with pytest.warns(match="worse than at the start.*sign"):
        pgarcade.train(env, advantage=flipped, steps=steps, normalize=True)


def test_a_policy_with_nothing_left_to_learn_says_so():
    run = pgarcade.load("catch")
    with pytest.warns(match="nothing left to learn"):
        run.score_estimators(episodes=16)
    assert run.score_estimators(episodes=16, milestone=3)["remark"] == ""


def test_the_help_says_what_no_critic_steps_means(cli):
    said = " ".join(cli("train", "--help")[1].split())
    assert "To freeze it" in said and "--critic-weight 0" in said
    frozen = pgarcade.train("catch", recipe="ppo", critic_weight=0, updates=2)
    assert not frozen.weights["critic.weight"].any()
