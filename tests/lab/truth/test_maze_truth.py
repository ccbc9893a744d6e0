"""The maze's solver, held to sampled play and to finite differences on a real network."""

import numpy as np
import pytest
import torch

from pgarcade.envs.games.maze import NOWHERE, Maze, MazeRules, board_of, place_of
from pgarcade.errors import UsageError
from pgarcade.lab.maze_moves import standing_places
from pgarcade.lab.truth import maze
from tests.helpers import trainer

GAMMA = 0.8
COPIES = 3000
PAYING = {"step_reward": -0.03, "pad_reward": 0.1, "scatter": 0.0}
EVERYTHING = MazeRules(level="S.P./.#L./SC.G", **PAYING)
HIDDEN = MazeRules(level="S.P?/.#L./?..?", **PAYING)


@pytest.fixture(scope="module")
def policy():
    """Partly trained, so that π differs from cell to cell."""
    learner = trainer("maze", env_args={"level": EVERYTHING.level}, envs=32)
    for _ in range(6):
        learner.update()
    return learner.policy


def play(policy, rules, gamma, steps, first_action=None, place=None):
    """Each copy's discounted return, and its discounted visits to each place."""
    game = Maze(COPIES, rules)
    rng = np.random.default_rng(0)
    pictures = game.reset(0)
    if place is not None:
        pictures = game.restore(game.state() | {"place": np.full(COPIES, place)})
    returns = np.zeros(COPIES)
    visits = np.zeros((COPIES, 64))
    active = np.ones(COPIES, bool)
    for step in range(steps):
        visits[np.arange(COPIES), game.place] += gamma**step * active
        actions = np.zeros(COPIES, int)
        actions[active] = policy.distribution.sample(policy.judge(pictures[active])[0], rng)
        if step == 0 and first_action is not None:
            actions[:] = first_action
        pictures, rewards, terminated, truncated, *_ = game.step(actions)
        returns += gamma**step * rewards * active
        active &= ~(terminated | truncated)
        if not active.any():
            break
    return returns, visits


def assert_is_the_mean(exact, samples):
    error = samples.std(axis=0) / len(samples) ** 0.5
    assert (np.abs(samples.mean(axis=0) - exact) <= 4 * error + 2e-3).all()


@pytest.mark.parametrize("rules", [EVERYTHING, HIDDEN], ids=["fixed", "hidden"])
@pytest.mark.parametrize("scatter", [0.0, 0.6])
def test_v_and_d_are_the_means_of_sampled_play(policy, rules, scatter):
    solved = maze.solutions(policy, rules)
    returns, visits = play(policy, rules.changed({"scatter": scatter}), GAMMA, steps=40)
    starts = [each.starts(scatter) for each in solved]
    values = [mu @ each.value(GAMMA) for mu, each in zip(starts, solved, strict=True)]
    assert_is_the_mean(np.mean(values), returns)
    assert_is_the_mean(np.mean([each.visits(GAMMA, scatter) for each in solved], axis=0), visits)


@pytest.mark.parametrize("action", range(4))
def test_q_is_the_mean_of_play_that_begins_with_its_action(policy, action):
    on_the_pad = place_of((0, 2))
    (solution,) = maze.solutions(policy, EVERYTHING)
    returns, _ = play(policy, EVERYTHING, GAMMA, steps=40, first_action=action, place=on_the_pad)
    assert_is_the_mean(solution.q(GAMMA)[on_the_pad, action], returns)


@pytest.mark.parametrize("rules", [EVERYTHING, HIDDEN], ids=["fixed", "hidden"])
def test_the_score_has_the_time_limit_and_no_discount(policy, rules):
    short = rules.changed({"max_steps": 4})
    found = maze.policy_map(policy, short, gamma=GAMMA, has_critic=True, treasure=shown_in(short))
    assert_is_the_mean(found.score, play(policy, short, gamma=1, steps=10)[0])

    unpaid = dict.fromkeys(["step_reward", "pad_reward", "lava_reward", "coin_reward"], 0)
    treasures, _ = play(policy, short.changed(unpaid), gamma=1, steps=10)
    assert_is_the_mean(found.reaches_treasure, treasures)


def shown_in(rules):
    return maze.treasure_to_show(board_of(rules), None)


@pytest.mark.parametrize("rules", [EVERYTHING, HIDDEN], ids=["fixed", "hidden"])
def test_the_theorem_gives_the_slope_of_the_real_networks_return(policy, rules):
    def objective():
        return np.mean(
            [each.starts(0) @ each.value(GAMMA) for each in maze.solutions(policy, rules)]
        )

    solved = maze.solutions(policy, rules)
    total = 0
    for each in solved:
        places = standing_places(each.board, each.treasure)
        pi = policy(torch.from_numpy(maze.pictures(each.board, each.treasure)))[0].exp()
        d_times_q = each.visits(GAMMA)[places, None] * each.q(GAMMA)[places]
        total = total + (pi * torch.from_numpy(d_times_q)).sum() / len(solved)
    weights = list(policy.parameters())
    gradient = torch.autograd.grad(total, weights, materialize_grads=True)
    length = sum(part.square().sum() for part in gradient).sqrt().item()

    nudge = 1e-3
    heights = []
    for times in (1, -2, 1):
        for weight, part in zip(weights, gradient, strict=True):
            weight.data += times * nudge * part / length
        heights.append(objective())
    assert length > 0.01
    assert (heights[0] - heights[1]) / (2 * nudge) == pytest.approx(length, rel=0.02)


def test_with_no_discount_v_is_the_score_of_an_episode_that_is_never_cut_off(policy):
    (solution,) = maze.solutions(policy, EVERYTHING.changed({"max_steps": 1000}))
    assert solution.starts(0) @ solution.value(1) == pytest.approx(solution.score(), abs=1e-5)


@pytest.mark.parametrize("gamma", [0.5, 1])
def test_a_walled_in_cell_is_never_visited_and_disturbs_no_other(policy, gamma):
    found = maze.policy_map(policy, MazeRules(level="SG#.#./###.##"), gamma=gamma, has_critic=False)
    assert found.visits[:, 3:].max() == 0
    assert found.value[:, 3:].max() == 0
    assert (found.training_visits[0, [3, 5]] > 0).all()
    step_right = found.probs[0, 0, 3]
    assert found.value[0, 0] == pytest.approx(step_right / (1 - gamma * (1 - step_right)))


def test_with_no_discount_a_walker_that_pays_for_ever_has_a_value_of_the_right_sign(policy):
    trapped = MazeRules(level="S...#G/....##/....##", step_reward=-1)
    (solution,) = maze.solutions(policy, trapped)
    assert np.abs(solution.probs.sum(axis=1)[solution.board.floor] - 1).max() < 1e-12
    assert (solution.value(1)[solution.board.floor] < -1e8).all()


def test_a_hidden_treasure_must_be_named_and_lie_on_a_question_mark(policy):
    found = maze.policy_map(policy, HIDDEN, gamma=GAMMA, has_critic=True, treasure=(2, 0))
    assert not found.probs[2, 0].any()
    assert found.q[1, 0, 1] == pytest.approx(0.97)
    for treasure in (None, (0, 0)):
        with pytest.raises(UsageError, match=r"treasure=\(0, 3\)"):
            maze.policy_map(policy, HIDDEN, gamma=GAMMA, has_critic=True, treasure=treasure)
    assert maze.solutions(policy, EVERYTHING)[0].treasure == NOWHERE
