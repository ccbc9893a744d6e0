import dataclasses

import numpy as np
import pytest

from pgarcade.envs.games import GAMES
from pgarcade.envs.games.catch import Catch, CatchRules
from pgarcade.errors import UsageError

COPIES = 32
every_game = pytest.mark.parametrize("kind", GAMES.values(), ids=GAMES)


def reward_names(kind):
    return [rule.name for rule in kind.default_rules.listed() if rule.name.endswith("_reward")]


def play(kind, rules):
    """The rewards of some random play, and the state that it ends in."""
    game = kind(COPIES, rules)
    game.reset(0)
    rng = np.random.default_rng(0)
    choices = [kind.info.distribution.at_random(rng, COPIES) for _ in range(200)]
    rewards = np.array([game.step(actions).rewards for actions in choices])
    return rewards, game.state()


@every_game
def test_all_that_a_game_pays_is_in_its_rules_and_pay_never_changes_the_play(kind):
    usual = kind.default_rules
    if kind.info.paintable:  # a level that has every kind of cell
        usual = usual.changed({"level": "SP./C.L/..G"})
    usual_rewards, usual_state = play(kind, usual)
    nothing = usual.changed(dict.fromkeys(reward_names(kind), 0))

    total = np.zeros_like(usual_rewards)
    for name in reward_names(kind):
        alone = nothing.changed({name: -3})
        rewards, state = play(kind, alone)
        assert rewards.any()
        np.testing.assert_equal(state, usual_state)
        total += rewards / -3 * getattr(kind.default_rules, name)
    np.testing.assert_allclose(total, usual_rewards, atol=1e-12)


@every_game
def test_each_rule_is_listed_with_its_default_and_its_help(kind):
    listed = kind.default_rules.listed()
    assert {rule.name: rule.default for rule in listed} == dataclasses.asdict(kind(1).rules)
    assert all(rule.help.endswith(".") for rule in listed)


def test_new_rules_hold_from_the_next_step_and_keep_those_not_named():
    game = Catch(200, CatchRules(miss_reward=-2))
    game.reset(0)
    stay = np.ones(200, int)
    for _ in range(14):
        game.step(stay)
    game.change_rules({"catch_reward": "0.5"})
    assert set(game.step(stay).rewards) == {0.5, -2}
    assert Catch(1).rules == CatchRules(catch_reward=1, miss_reward=-1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mis_reward": 0}, "Unknown rule 'mis_reward'. Did you mean 'miss_reward'"),
        ({"miss_reward": "lots"}, "miss_reward must be a number"),
        ({"miss_reward": float("nan")}, "miss_reward must be a number"),
        ({"miss_reward": True}, "miss_reward must be a number"),
    ],
)
def test_a_bad_change_is_explained_and_changes_nothing(change, message):
    game = Catch(1)
    with pytest.raises(UsageError, match=message):
        game.change_rules({"catch_reward": 5} | change)
    assert game.rules == CatchRules()
