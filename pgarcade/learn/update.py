"""The policy gradient step. One loss serves every recipe:

    loss = −(Σ_t w_t log π(a_t|s_t) + β Σ_t H_t − c Σ_t (V(s_t) − target_t)²) / divisor

Each w_t is a plain number, so the first term's gradient is Σ_t w_t ∇log π(a_t|s_t).
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pgarcade.credit import Credit, applied_weight, importance_ratio
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Rollout
from pgarcade.settings.spec import RunSpec


@dataclass(frozen=True)
class Applied:
    ratio: np.ndarray  # [step, copy], at each step's last use
    applied_weight: np.ndarray
    pushes: np.ndarray  # in how many passes the step was not clipped
    losses: list[float]  # policy, entropy and critic, averaged over the gradient steps


class _Loss:
    """The loss on any subset of a batch's steps. It keeps the numbers that it used."""

    def __init__(
        self, policy: Policy, play: Rollout, credit: Credit, spec: RunSpec, beta: float
    ) -> None:
        self.beta = beta
        self.policy, self.spec, self.observations = policy, spec, play.observations
        valid = play.valid
        self.rows, self.actions = play.rows[valid], play.actions[valid][:, None]
        self.acting_log_prob = np.take_along_axis(play.log_probs[valid], self.actions, 1)[:, 0]
        self.weight, self.target = credit.weight[valid], credit.value_target[valid]
        self.ratio, self.applied = np.ones_like(self.weight), self.weight.copy()
        self.pushes = np.zeros_like(self.weight)
        self.critic_weight = spec.critic_weight if spec.estimator.uses_critic else 0.0

    def parts(self, steps: np.ndarray) -> Tensor:
        observations = self.observations.index_select(0, self._tensor(self.rows[steps]))
        log_probs, values = self.policy.forward(observations)
        log_prob = log_probs.gather(1, self._tensor(self.actions[steps])).squeeze(1)

        if not self.spec.on_policy:
            ratio = importance_ratio(log_prob.detach().cpu().numpy(), self.acting_log_prob[steps])
            self.ratio[steps] = ratio
            self.applied[steps] = applied_weight(ratio, self.weight[steps], self.spec.clip)
        self.pushes[steps] += self.applied[steps] != 0

        policy_loss = -self._floats(self.applied[steps]).dot(log_prob)
        entropy_loss = self.beta * (log_probs.exp() * log_probs).sum()
        error = values - self._floats(self.target[steps])
        return torch.stack([policy_loss, entropy_loss, self.critic_weight * error.dot(error)])

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.observations.device)

    def _floats(self, array: np.ndarray) -> Tensor:
        return self._tensor(array.astype(np.float32))


def learn(
    policy: Policy,
    optimizer: Optimizer,
    play: Rollout,
    credit: Credit,
    spec: RunSpec,
    steps_so_far: int,
    rng: np.random.Generator,
) -> Applied:
    loss = _Loss(policy, play, credit, spec, spec.entropy_at(steps_so_far))
    size = len(loss.weight)
    minibatches = min(spec.minibatches, size)
    # Whole episodes are averaged by episode. Dividing by steps would favour short episodes.
    divisor = (spec.envs if spec.estimator.whole_episodes else size) / minibatches
    totals = []

    for _ in range(spec.reuse):
        order = rng.permutation(size) if minibatches > 1 else np.arange(size)
        for minibatch in np.array_split(order, minibatches):
            gradient = None
            for steps in np.array_split(minibatch, -(-len(minibatch) // policy.chunk)):
                parts = loss.parts(steps) / divisor
                share = optimizer.gradient(parts.sum())
                gradient = share if gradient is None else gradient.add_(share)
                totals.append(parts.detach())
            assert gradient is not None
            optimizer.step(gradient, spec.lr, spec.max_grad_norm)

    ratio, applied = np.ones_like(credit.weight), np.zeros_like(credit.weight)
    ratio[play.valid], applied[play.valid] = loss.ratio, loss.applied
    pushes = np.zeros_like(credit.weight)
    pushes[play.valid] = loss.pushes
    losses = torch.stack(totals).sum(dim=0) / (spec.reuse * minibatches)
    return Applied(ratio, applied, pushes, losses.tolist())
