"""What a setting may need in order to have any effect. Each field of RunSpec lists its own."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Need(NamedTuple):
    is_met: Callable[[Any, Any], object]  # given the RunSpec and the EnvInfo
    otherwise: str


ROLLOUTS = Need(lambda run, _: not run.estimator.whole_episodes, "this credit plays whole episodes")
NO_BATCH_STEPS = Need(lambda run, _: not run.batch_steps, "--batch-steps plays whole episodes")
LAMBDA = Need(ROLLOUTS.is_met, "this credit has no λ")
GROUPS = Need(lambda run, _: run.estimator.in_groups, "this recipe does not play in groups")
REUSE = Need(lambda run, _: not run.on_policy, "with one gradient step a batch, every ratio is 1")
CRITIC = Need(lambda run, _: run.estimator.uses_critic, "this recipe trains no critic")
SHARED_LOSS = Need(lambda run, _: not run.critic_apart, "the critic has a loss of its own")
ENDINGS = Need(lambda run, _: run.credit != "differential", "in average reward, nothing ends")
EVALUATION = Need(lambda run, _: run.eval_every, "there is no --eval-every")
OUR_BASELINE = Need(
    lambda run, _: not run.advantage or run.baseline == "critic", "your function replaces it"
)
OUR_NETWORK = Need(
    lambda run, env: not (run.network or env.is_text), "another network takes its place"
)
ADAM = Need(lambda run, _: run.optimizer == "adam", "it belongs to adam")
BONUS = Need(lambda run, _: run.entropy, "there is no entropy bonus to fade")
CONVOLUTION = Need(lambda run, _: run.conv, "the network has no convolution")
PICTURE = Need(lambda _, env: env.sees_pixels, "the policy sees no picture")
STACK = Need(
    lambda _, env: env.sees_pixels and env.frames > 1, "the policy sees no stack of pictures"
)
CONTINUOUS = Need(lambda _, env: env.bounds, "its actions are not continuous")
OUTSIDE = Need(lambda _, env: env.outside_code, "it is for other people's environments")
OTHERS_CODE = Need(
    lambda run, env: env.outside_code or run.reward or run.advantage,
    "it is for other people's environments, and for your own reward or estimator",
)
PLAYFIELD = Need(lambda _, env: env.has_playfield, "it is for Atari's Pong")
HEAVY = Need(lambda _, env: env.heavy, "it is for Atari")
TEXT = Need(lambda _, env: env.is_text, "it is for a language model")
OWN_TEXT = Need(lambda run, _: run.env == "text", "it is for the task text")
SHARED_PROCESS = Need(lambda _, env: not env.isolated, "each copy needs a process to itself")


def no_effect(name: str, reason: str) -> str:
    return f"--{name.replace('_', '-')} has no effect: {reason}."
