"""Learning from one batch: a gradient step on the loss, or several if the batch is reused.

A "step" here is one move in a game, and a "gradient step" is one change of the parameters.

The first gradient step is taken at π′, the policy that played the batch. After it π is no longer
π′, so each weight w is multiplied by the ratio π/π′. PPO sets it to 0 once that has moved too far.

Nothing here reads a tensor's numbers, so the next minibatch never waits for a GPU to answer.
"""

import numpy as np
import torch
from torch import Tensor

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

    applied = Applied()
    for minibatch in batch.minibatches(spec, rng):
        optimizer.zero_grad()
        # A large minibatch goes through the network in parts, whose gradients add up. This is
        # [add_to_gradient(policy, part) for part in parts], on several threads if there are any.
        usages = optimizer.for_each(add_to_gradient, minibatch.parts(policy, spec))
        optimizer.step(lr=spec.lr, max_grad_norm=spec.max_grad_norm)
        applied.add_gradient_step(usages)

    if spec.estimator.uses_critic and spec.critic_apart:
        applied.separate_critic_loss = fit_separate_critic(policy, optimizer, batch, spec)
    return applied


def loss_on(policy: Policy, part: Samples, spec: RunSpec, divisor: float) -> tuple[Loss, Usage]:
    """Return the loss on these steps, and a note of the ratios and weights that went into it."""
    pi, value = policy(part.inputs())  # π(·|s) and V(s), with a row for each step
    log_prob = policy.distribution.log_prob(pi, policy.tensor(part.action))
    entropy = policy.distribution.entropy(pi)

    # w is a constant of the loss, so no gradient may flow through it.
    ratio, weight = reweigh(policy, part, log_prob.detach(), spec)

    averaged_weight = weight
    if spec.average == "each-episode":  # GRPO divides each step's loss by its episode's length
        length = policy.tensor(part.episode_length)
        averaged_weight = weight / length
        entropy = entropy / length

    critic_term = log_prob.new_zeros(())
    if spec.estimator.uses_critic and not spec.critic_apart:
        critic_term = critic_loss(
            value, policy.tensor(part.value_target), coefficient=spec.critic_weight
        )

    loss = Loss(
        policy=policy_loss(log_prob, averaged_weight.to(log_prob.dtype)) / divisor,
        entropy=entropy_loss(entropy, coefficient=spec.entropy) / divisor,
        critic=critic_term / divisor,
    )
    usage = Usage(steps=part.steps, ratio=ratio, weight=weight, loss=torch.stack(loss).detach())
    return loss, usage


def reweigh(
    policy: Policy, part: Samples, log_prob: Tensor, spec: RunSpec
) -> tuple[Tensor, Tensor]:
    """Return each step's ratio π/π′, and the weight that multiplies its ∇log π now."""
    weight = policy.precise_tensor(part.weight)
    if spec.on_policy:  # there is one gradient step, so π is still π′
        return torch.ones_like(weight), weight

    ratio = torch.exp(log_prob - policy.precise_tensor(part.acting_log_prob))
    if not has_leash_term(spec):
        return ratio, clipped(ratio, weight, spec.clip)

    # Only a language model gets here. Its w is the reward's part plus the leash's, which is a KL
    # penalty for leaving the starting model π_ref (see credit/leash.py). Only the first is clipped.
    reward_part = clipped(ratio, weight - policy.precise_tensor(part.leash), spec.clip)
    ref_log_prob = policy.precise_tensor(part.acting_log_prob - part.drift)
    leash_part = spec.kl * torch.expm1(ref_log_prob - log_prob)
    return ratio, reward_part + leash_part


def clipped(ratio: Tensor, weight: Tensor, clip: float) -> Tensor:
    """ratio × w, or 0 where PPO clips it. This is `credit.applied_weight`, for tensors."""
    if not clip:
        return ratio * weight
    moved_the_way_it_was_pushed = weight.sign() * (ratio - 1)
    return torch.where(moved_the_way_it_was_pushed > clip, 0.0, ratio * weight)


def fit_separate_critic(
    policy: Policy, optimizer: Optimizer, batch: Samples, spec: RunSpec
) -> Tensor:
    """Train a critic that has a network of its own. Return its mean squared error."""

    def add_to_gradient(network: Policy, part: Samples) -> Tensor:
        _, value = network(part.inputs())
        loss = critic_loss(value, network.tensor(part.value_target), coefficient=1.0) / len(batch)
        loss.backward()
        return loss.detach()

    # Where the critic has no setting of its own, it takes the policy's.
    gradient_steps = spec.critic_steps or spec.reuse * spec.minibatches
    lr = spec.critic_lr or spec.lr
    errors = []
    for _ in range(gradient_steps):
        optimizer.zero_grad()
        losses = optimizer.for_each(add_to_gradient, batch.parts(policy, spec))
        optimizer.step_critic(lr=lr, max_grad_norm=spec.max_grad_norm)
        errors.append(torch.stack(losses).sum())
    return torch.stack(errors).mean()
