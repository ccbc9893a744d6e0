import numpy as np
import pytest
from numpy.testing import assert_allclose

from pgarcade.errors import UsageError
from pgarcade.lab.exact import Solver
from pgarcade.lab.mdp import MDP
from pgarcade.lab.problems import load
from pgarcade.lab.study import Study
from pgarcade.lab.tally import Tally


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


def two_rooms(out, back):
    """`go` moves between the rooms for these rewards, and `quit` ends it for 1."""
    table = [
        [[(1.0, 1 - room, pay, False)], [(1.0, room, 1.0, True)]]
        for room, pay in enumerate((out, back))
    ]
    return MDP.from_table("rooms", table, np.array([1.0, 0]), ("go", "quit"), 1.0)


@pytest.mark.parametrize(("out", "back"), [(1, 1), (3, -2), (-2, 3), (1e-6, 0)])
def test_a_loop_that_pays_is_refused_with_no_discount(out, back):
    with pytest.raises(UsageError, match="a loop that pays"):
        Study(two_rooms(out, back))
    assert Study(two_rooms(out, back).posed(None, 0.5)).optimum < 10


@pytest.mark.parametrize(("out", "back", "best"), [(2, -3, 3), (2, -2, 3), (0, 0, 1)])
def test_a_loop_that_does_not_pay_is_allowed(out, back, best):
    assert Study(two_rooms(out, back)).optimum == pytest.approx(best, abs=1e-3)


def tally_of(true, mean, spread, rng, episodes=400):
    tally = Tally(np.array(true, float), np.eye(len(true))[:2])
    tally.add(rng.normal(mean, spread, (episodes, len(true))))
    return tally


@pytest.mark.parametrize(
    ("mean", "angle", "length"), [([6, 0], 0, 3), ([1, 1], 45, 0.5**0.5), ([-1, 0], 180, 0.5)]
)
def test_a_wrong_length_is_told_from_a_wrong_direction(mean, angle, length):
    tally = tally_of([2, 0], mean, 1e-6, np.random.default_rng(0))
    assert_allclose([tally.angle, tally.length_ratio], [angle, length], atol=1e-3)


@pytest.mark.parametrize(
    ("true", "mean", "spread", "episodes"),
    [([1, 0], [1, 0], 100, 400), ([0, 0], [1, 0], 0.1, 400), ([1, 0], [1, 0], 0.1, 3)],
)
def test_no_angle_is_given_where_none_is_known(true, mean, spread, episodes):
    tally = tally_of(true, mean, spread, np.random.default_rng(0), episodes)
    assert (tally.angle, tally.angle_margin, tally.length_ratio) == (None, None, None)
    assert tally.cells()[2:4] == ("?", "?")


@pytest.mark.parametrize(("size", "across", "angle"), [(2, 1, 45), (50, 1, 45), (50, 0, 0)])
def test_the_margin_covers_what_noise_does_to_the_angle(size, across, angle):
    rng, (first, second) = np.random.default_rng(0), np.eye(size)[:2]
    tallies = [tally_of(first, first + across * second, 1, rng) for _ in range(100)]
    assert sum(abs(each.angle - angle) <= each.angle_margin for each in tallies) >= 92
    assert max(each.angle_margin for each in tallies) < 60


def test_on_the_corridor_it_is_the_clip_that_turns_ppo_backwards():
    study = Study(load("corridor"))
    while study.episodes < 1000:
        study.sample_more(1000)
    found = study.report()["estimators"]
    assert_allclose([found["off-policy"]["angle"], found["ppo"]["angle"]], [0, 180], atol=0.01)
