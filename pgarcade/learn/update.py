"""Learning from one batch: a gradient step on the loss, or several if the batch is reused.

The first step is taken at π′, the policy that played the batch. After it π is no longer π′, so each
weight w is multiplied by the ratio π/π′, and PPO sets it to 0 once that ratio has moved too far.
"""

import numpy as np
import torch

from pgarcade.credit import applied_weight, importance_ratio
from pgarcade.credit.leash import leash_weight
from pgarcade.data.settings.formula import has_leash_term
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.applied import Applied, Usage
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.loss import Loss, critic_loss, entropy_loss, policy_loss
from pgarcade.learn.policy import Policy
from pgarcade.learn.samples import Samples


def update(
    policy: Policy, optimizer: Optimizer, batch: Samples, spec: RunSpec, rng: np.random.Generator
) -> Applied:
    """Change the policy's parameters. Return what each step was given, for the screens to show."""
    divisor = batch.divisor(spec)

    def add_to_gradient(network: Policy, part: Samples) -> Usage:
        loss, usage = loss_on(network, part, spec, divisor)
        loss.total().backward()
        return usage

    applied = Applied(len(batch))
    for minibatch in batch.minibatches(spec, rng):
        optimizer.zero_grad()
        # A large minibatch goes through the network in parts. Their gradients add up.
        usages = optimizer.for_each(add_to_gradient, minibatch.parts(policy, spec))
        optimizer.step(lr=spec.lr, max_grad_norm=spec.max_grad_norm)
        applied.add_gradient_step(usages)

    if spec.estimator.uses_critic and spec.critic_apart:
        applied.separate_critic_loss = fit_separate_critic(policy, optimizer, batch, spec)
    return applied


def loss_on(policy: Policy, part: Samples, spec: RunSpec, divisor: float) -> tuple[Loss, Usage]:
    pi = policy.distribution
    pi_parameters, value = policy(part.inputs(policy))
    log_prob = pi.log_prob(pi_parameters, policy.tensor(part.action))
    entropy = pi.entropy(pi_parameters)

    # The weights are worked out in NumPy, so no gradient can flow through them.
    ratio, weight = reweigh(part, log_prob.numpy(force=True), spec)

    # GRPO averages within each episode first. Under the other recipes this divides by 1.
    averaged_weight = policy.tensor(weight / part.episode_length)
    averaged_entropy = entropy / policy.tensor(part.episode_length)

    critic_term = log_prob.new_zeros(())
    if spec.estimator.uses_critic and not spec.critic_apart:
        critic_term = critic_loss(value, policy.tensor(part.value_target), c=spec.critic_weight)

    loss = Loss(
        policy=policy_loss(log_prob, averaged_weight) / divisor,
        entropy=entropy_loss(averaged_entropy, beta=spec.entropy) / divisor,
        critic=critic_term / divisor,
    )
    usage = Usage(steps=part.steps, ratio=ratio, weight=weight, loss=torch.stack(loss).detach())
    return loss, usage


def reweigh(part: Samples, log_prob: np.ndarray, spec: RunSpec) -> tuple[np.ndarray, np.ndarray]:
    """Return each step's ratio π/π′, and the weight that multiplies its ∇log π now."""
    if spec.on_policy:  # there is one gradient step, so π is still π′
        return np.ones(len(part)), part.weight

    ratio = importance_ratio(log_prob, part.acting_log_prob)
    if not has_leash_term(spec):
        return ratio, applied_weight(ratio, part.weight, spec.clip)

    # A language model's leash is never clipped. It is worked out again, for π as it is now.
    weight_of_reward = applied_weight(ratio, part.weight - part.leash, spec.clip)
    drift = part.drift + (log_prob - part.acting_log_prob)
    return ratio, weight_of_reward + leash_weight(drift, beta=spec.kl)


def fit_separate_critic(
    policy: Policy, optimizer: Optimizer, batch: Samples, spec: RunSpec
) -> float:
    """Train a critic that has a network of its own. Return its mean squared error."""

    def add_to_gradient(network: Policy, part: Samples) -> float:
        _, value = network(part.inputs(network))
        loss = critic_loss(value, network.tensor(part.value_target), c=1.0) / len(batch)
        loss.backward()
        return loss.item()

    # A setting of 0 means as for the policy.
    gradient_steps = spec.critic_steps or spec.reuse * spec.minibatches
    lr = spec.critic_lr or spec.lr
    errors = []
    for _ in range(gradient_steps):
        optimizer.zero_grad()
        losses = optimizer.for_each(add_to_gradient, batch.parts(policy, spec))
        optimizer.step_critic(lr=lr, max_grad_norm=spec.max_grad_norm)
        errors.append(sum(losses))
    return float(np.mean(errors))
