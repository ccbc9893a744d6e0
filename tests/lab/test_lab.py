import numpy as np
import pytest
from numpy.testing import assert_allclose

from pgarcade.errors import UsageError
from pgarcade.lab.exact import Solver
from pgarcade.lab.learners import Learners
from pgarcade.lab.mdp import MDP
from pgarcade.lab.problems import load
from pgarcade.lab.study import Study


@pytest.mark.parametrize(("p", "value"), [(0.5, -12), (0.95, -44.2105), (0.05, -82.1053)])
def test_the_corridors_values(p, value):
    solved = Solver(load("corridor")).solve(np.log([[1 - p, p]]))
    assert solved.value == pytest.approx(value, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "uniform", "best"),
    [
        ("corridor", -12, -11.6569),
        ("queue", 1.69824, 2.74764),
        ("FrozenLake-v1", 0.0123561, 0.542026),
    ],
)
def test_the_exact_values(name, uniform, best):
    study = Study(load(name))
    assert_allclose([study.exact.value, study.optimum], [uniform, best], rtol=1e-5)


def test_gridworlds_top_row():
    solver = Solver(load("gridworld"))
    uniform, best = map(solver.solve, (solver.mdp.uniform_logits(), solver.optimum()[1]))
    assert uniform.v[:5].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert best.v[:5].round(1).tolist() == [22.0, 24.4, 22.0, 19.4, 17.5]


def test_done_is_honoured_where_the_goal_is_not_absorbing():
    assert Study(load("CliffWalking-v1").posed(None, 1.0)).optimum == pytest.approx(-13, abs=1e-3)


@pytest.mark.parametrize("name", ["corridor", "gridworld", "queue", "FrozenLake-v1"])
@pytest.mark.parametrize(("form", "gamma"), [("start-state", 0.9), ("average-reward", None)])
def test_the_theorem_equals_finite_differences(name, form, gamma):
    solver = Solver(load(name).posed(form, gamma))
    logits = np.random.default_rng(0).normal(size=solver.mdp.uniform_logits().shape)
    slopes = [solver.finite_difference(logits, *index) for index in np.ndindex(logits.shape)]
    assert_allclose(solver.gradient(logits).ravel(), slopes, atol=1e-6, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "unbiased", "biased"),
    [
        ("corridor", ["reinforce", "baseline", "to-go", "advantage"], ["discounted", "off-policy"]),
        (
            "gridworld",
            ["reinforce", "baseline", "to-go", "advantage"],
            ["discounted", "off-policy"],
        ),
        ("queue", ["average-reward"], ["off-policy"]),
    ],
)
def test_sampling_shows_which_estimators_are_biased(name, unbiased, biased):
    study = Study(load(name))
    while study.episodes < 6000:
        study.sample_more(2000)
    for recipe in [*unbiased, *biased]:
        tally = study.tallies[recipe]
        assert (tally.bias < 3.5 * tally.standard_error) == (recipe in unbiased), recipe
    assert study.tallies["to-go"].variance < study.tallies["reinforce"].variance


def test_on_the_corridor_the_gradient_finds_the_mix_and_q_learning_cannot():
    learners = Learners(Solver(load("corridor")))
    while not learners.finished:
        learners.update()
    assert learners.chances[0][0] == pytest.approx(0.05)
    assert learners.chances[-1][0] == pytest.approx(2 - 2**0.5, abs=0.015)
    assert max(greedy for _, greedy in learners.values) == pytest.approx(-44.2105, abs=1e-3)


def test_an_undefined_form_is_refused():
    with pytest.raises(UsageError, match="γ = 1: play can go on with no ending"):
        Study(load("gridworld").posed(None, 1.0))
    apart = [[[(1.0, state, float(state), False)]] * 2 for state in range(2)]
    islands = MDP.from_table("islands", apart, np.array([0.5, 0.5]), ("a", "b"), 1.0)
    with pytest.raises(UsageError, match="2 recurrent classes"):
        Study(islands.posed("average-reward", None))


def test_an_environment_with_no_table_is_refused():
    with pytest.raises(UsageError, match="has no table"):
        load("CartPole-v1")
