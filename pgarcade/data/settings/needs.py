"""Options that were given, and have no effect on the run."""

from collections.abc import Mapping
from typing import Any

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec

# An exported run lists every setting, chosen or not. No person types all of these.
EXPORTED = {"changes", "lanes", "precision", "step_timeout", "frame_stack", "critic_weight"}


def _idle(spec: RunSpec, info: EnvInfo) -> dict[str, str]:
    """Why each setting that does nothing under these settings does nothing."""
    whole, critic = spec.estimator.whole_episodes, spec.estimator.uses_critic
    rules = (
        ("rollout", whole, f"credit '{spec.credit}' plays whole episodes"),
        ("rollout", spec.batch_steps, "--batch-steps plays whole episodes"),
        ("lam", whole, f"credit '{spec.credit}' has no λ"),
        ("group", spec.baseline != "group", "only the recipe group plays in groups"),
        ("clip", spec.on_policy, "with one gradient step a batch, every ratio is 1"),
        ("critic_weight", not critic, "this recipe trains no critic"),
        ("critic_weight", spec.critic_apart, "the critic has a loss of its own"),
        ("critic_lr", not critic, "this recipe trains no critic"),
        ("critic_steps", not critic, "this recipe trains no critic"),
        ("value_gain", not critic, "this recipe trains no critic"),
        ("bootstrap_limits", not critic, "with no critic, a time limit always ends the sum"),
        ("bootstrap_limits", spec.credit == "differential", "in average reward, nothing ends"),
        ("eval_episodes", not spec.eval_every, "there is no --eval-every"),
        ("baseline", spec.advantage and spec.baseline != "critic", "your function replaces it"),
        ("momentum", spec.optimizer == "sgd", "it belongs to adam"),
        ("entropy_fade", not spec.entropy, "there is no entropy bonus to fade"),
        ("pool", not spec.conv, "the network has no convolution"),
        ("picture_size", not info.sees_pixels, "the policy sees no picture"),
        ("motion", not info.sees_pixels or info.frames < 2, "the policy sees no stack of pictures"),
        ("first_std", not info.continuous, "its actions are not continuous"),
        ("first_std", not info.outside_code, "this game sets its own"),
        ("adapt", not info.outside_code, "this game needs no fitting"),
        ("workers", not info.outside_code, "this game steps all its copies at once"),
        ("workers", info.isolated, "each copy needs a process to itself"),
        ("observation_key", not info.outside_code, "it observes one picture"),
        ("step_timeout", not info.outside_code, "this game's steps are not timed"),
    )
    replaced = ("conv", "pool", "motion", "hidden") if spec.network else ()
    idle = {name: reason for name, applies, reason in rules if applies}
    return idle | dict.fromkeys(replaced, "your network takes its place")


def idle_options(given: Mapping[str, Any], spec: RunSpec, info: EnvInfo) -> dict[str, str]:
    """Those of `given` that do nothing at any point of the run, each with the reason."""
    if given.keys() >= EXPORTED:
        return {}
    stages = [_idle(spec.at(u), info) for u in (0, *(each["update"] for each in spec.changes))]
    return {name: stages[0][name] for name in given if all(name in idle for idle in stages)}


def no_effect(name: str, reason: str) -> str:
    return f"--{name.replace('_', '-')} has no effect: {reason}."
