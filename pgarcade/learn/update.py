"""Learning from one batch: a gradient step on the loss, or several if the batch is reused."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pgarcade.credit import Credit, applied_weight, importance_ratio
from pgarcade.credit.leash import leash_weight
from pgarcade.data.settings.formula import has_leash_term
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.loss import loss
from pgarcade.learn.policy import Inputs, Policy
from pgarcade.learn.rollout import Rollout


@dataclass(frozen=True)
class Applied:
    """What the update did with each of the batch's valid steps: those that are not padding."""

    ratio: np.ndarray  # π(a|s) / π′(a|s), the last time that the step was used
    weight: np.ndarray  # w times that ratio, or 0 where PPO clipped it
    pushes: np.ndarray  # the number of passes over the batch in which that weight was not 0
    losses: list[float]  # policy, entropy and critic, averaged over the gradient steps

    def columns(self, valid: np.ndarray) -> dict[str, np.ndarray]:
        """Return these as [step, copy] columns for the `Steps` table, with NaN in the padding."""
        padded = np.full((3, *valid.shape), np.nan)
        padded[:, valid] = self.ratio, self.weight, self.pushes
        return dict(zip(("ratio", "applied_weight", "pushes"), padded, strict=True))


def update(
    policy: Policy,
    optimizer: Optimizer,
    rollout: Rollout,
    credit: Credit,
    spec: RunSpec,
    rng: np.random.Generator,
) -> Applied:
    pi, valid, tensor = policy.distribution, rollout.valid, policy.tensor
    rows, action, acting = rollout.rows[valid], rollout.actions[valid], rollout.log_prob[valid]
    weight, target = credit.weight[valid], credit.value_target[valid]
    leash = np.broadcast_to(credit.leash, valid.shape)[valid]
    drift = rollout.drift[valid]
    inputs = policy.inputs(rollout.observations)
    c = spec.critic_weight if spec.estimator.uses_critic and not spec.critic_apart else 0.0
    divisor, lengths = divisors(valid, spec)

    def loss_on(steps: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """The loss's three terms, and the ratio and the weight that it gave each step."""
        parameters, value = policy(inputs.take(tensor(rows[steps])))
        log_prob = pi.log_prob(parameters, tensor(action[steps]))
        ratio, w = np.ones(len(steps)), weight[steps]
        if not spec.on_policy:
            now = log_prob.numpy(force=True)
            ratio = importance_ratio(now, acting[steps])
            w = applied_weight(ratio, w - leash[steps], spec.clip)
            if has_leash_term(spec):  # it pulls on π as it is now
                w += leash_weight(drift[steps] + now - acting[steps], spec.kl)
        entropy, goal = pi.entropy(parameters), tensor(target[steps])
        used = np.array([ratio, w])
        if lengths is not None:
            w, entropy = w / lengths[steps], entropy / tensor(lengths[steps])
        terms = loss(log_prob, tensor(w), entropy, value, goal, spec.entropy, c)
        return terms / divisor, used

    ratio, (applied, pushes), losses = np.ones(len(weight)), np.zeros((2, len(weight))), []
    for steps in minibatches(len(weight), spec, rng):
        steps = _worth_a_pass(steps, weight, spec) if policy.info.is_text else steps
        passes = [steps[part] for part in policy.passes(rollout.observations, rows[steps])]
        steps = np.concatenate(passes)
        gradient, terms, (ratio[steps], applied[steps]) = optimizer.gradient(loss_on, passes)
        optimizer.step(gradient, spec.lr, spec.max_grad_norm)
        pushes[steps] += applied[steps] != 0
        losses.append(terms)
    means = torch.stack(losses).mean(dim=0).tolist()
    if spec.estimator.uses_critic and spec.critic_apart:
        passes = policy.passes(rollout.observations, rows)
        means[2] = fit_critic(policy, optimizer, inputs.take(tensor(rows)), target, passes, spec)
    return Applied(ratio, applied, pushes, means)


def divisors(valid: np.ndarray, spec: RunSpec) -> tuple[float, np.ndarray | None]:
    """Return the divisor of a minibatch's summed loss, and the length of each step's episode.

    The lengths are None unless each step's loss is first divided by them, as it is in GRPO.
    """
    steps, episodes = int(valid.sum()), valid.shape[1]
    # Whole episodes are averaged by episode. Dividing by steps would favour short episodes.
    by_steps = spec.average == "steps" or (
        spec.average == "auto" and not spec.estimator.whole_episodes
    )
    lengths = (valid * valid.sum(axis=0))[valid] if spec.average == "each-episode" else None
    return (steps if by_steps else episodes) / min(spec.minibatches, steps), lengths


def fit_critic(
    policy: Policy,
    optimizer: Optimizer,
    inputs: Inputs,
    target: np.ndarray,
    passes: list[np.ndarray],
    spec: RunSpec,
) -> float:
    """Train a critic that has its own network, by full-batch steps on its mean squared error."""

    def loss_on(steps: np.ndarray) -> tuple[Tensor, np.ndarray]:
        value = policy(inputs.take(policy.tensor(steps)))[1]
        return (value - policy.tensor(target[steps])).square().sum() / len(target), steps

    errors = []
    for _ in range(spec.critic_steps or spec.reuse * spec.minibatches):
        gradient, error, _ = optimizer.gradient(loss_on, passes, group=1)
        optimizer.step(gradient, spec.critic_lr or spec.lr, spec.max_grad_norm, group=1)
        errors.append(float(error))
    return float(np.mean(errors))


def minibatches(size: int, spec: RunSpec, rng: np.random.Generator) -> Iterator[np.ndarray]:
    count = min(spec.minibatches, size)
    for _ in range(spec.reuse):
        yield from np.array_split(rng.permutation(size) if count > 1 else np.arange(size), count)


def _worth_a_pass(steps: np.ndarray, w: np.ndarray, spec: RunSpec) -> np.ndarray:
    """A language model's pass is costly, so leave out the tokens that add no gradient."""
    if spec.on_policy and not spec.entropy:
        return steps[w[steps] != 0] if w[steps].any() else steps[:1]
    return steps
