"""The next value of a rule, up or down."""

from pgarcade.app.modes.stepping import next_choice
from pgarcade.envs.games.rules import Rules
from pgarcade.inspector.rule_words import is_reward

_SIZES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 5.0, 10.0)
REWARDS = (*(-size for size in _SIZES), 0.0, *_SIZES)
SHARES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)
COUNTS = (*range(17), 24, 32, 48, 64, 96, 128, 256, 512)


def stepped(rules: Rules, name: str, direction: int) -> object:
    value = getattr(rules, name)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return next_choice(COUNTS, value, direction)
    if is_reward(name):
        return next_choice(REWARDS, value, direction)
    return next_choice(SHARES, value, direction)
