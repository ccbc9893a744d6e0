"""The algorithm again, slowly and in double precision, with nothing of pgarcade's in it.

It is given the first weights, and the actions and rewards of a trace. It works out the rest.
"""

from itertools import groupby
from types import SimpleNamespace

import numpy as np
import torch
from torch.nn import functional

from tests.learn import walk


class Textbook:
    def __init__(self, weights, settings):
        self.settings = SimpleNamespace(**settings)
        self.weights = {k: torch.tensor(v, dtype=torch.float64) for k, v in weights.items()}
        self.theta = [v.requires_grad_() for k, v in self.weights.items() if "." in k]
        self.mean = [torch.zeros_like(each) for each in self.theta]
        self.square = [torch.zeros_like(each) for each in self.theta]
        self.updates = self.gradient_steps = self.steps = self.rho = 0
        self.norms, self.losses = [], []
        self.whole_episodes = self.settings.credit in ("episode", "to-go")
        self.has_critic = self.settings.baseline == "critic" or not self.whole_episodes

    def network(self):
        """log π(·|s) and V(s), with a row for each position of the walk."""
        w, is_picture = self.weights, bool(self.settings.conv)
        observe = walk.picture if is_picture else walk.state
        x = torch.tensor(np.array([observe(t) for t in range(walk.TIME_LIMIT + 1)])).double()
        x = (x - w["centre"]) * w["gain"]

        def linear(name, inputs):
            return inputs @ w[f"{name}.weight"].T + w[f"{name}.bias"]

        if is_picture:
            x = x.permute(0, 3, 1, 2)
            for depth, layer in enumerate(self.settings.conv.split(",")):
                channels, kernel, stride = map(int, layer.split(":"))
                filters = w[f"convs.{depth}.weight"].view(channels, kernel, kernel, -1)
                bias = w[f"convs.{depth}.bias"]
                x = functional.conv2d(x, filters.permute(0, 3, 1, 2), bias, stride).relu()
            for_actor = for_critic = linear("hidden", x.permute(0, 2, 3, 1).flatten(1)).relu()
        else:
            for_actor, for_critic = (
                linear(f"towers.{i}.2", linear(f"towers.{i}.0", x).tanh()).tanh() for i in (0, 1)
            )
        return linear("actor", for_actor).log_softmax(1), linear("critic", for_critic)[:, 0]

    def update(self, steps, minibatches):
        """Learn from one batch. Each step is given the columns that the trace should show."""
        log_probs, values = (each.detach().numpy() for each in self.network())
        for step in steps:
            reward = np.clip(step.reward, -1, 1) if self.settings.clip_rewards else step.reward
            step.paid_reward = reward + self.settings.reward_offset
            step.log_prob = log_probs[step.t, step.action]
            step.entropy = -np.exp(log_probs[step.t]) @ log_probs[step.t]
        if self.whole_episodes:
            for _, episode in groupby(steps, lambda step: step.episode):
                self.credit_rewards(list(episode), values)
        else:
            for _, copy in groupby(steps, lambda step: step.copy):
                self.credit_surprises(list(copy), values)
        self.weigh(steps, values)

        self.losses = []
        for minibatch in minibatches * self.settings.reuse:
            size = self.settings.envs if self.whole_episodes else len(steps)
            self.descend(self.loss(minibatch, size / len(minibatches)))
        self.updates += 1
        self.steps += len(steps)
        mean_reward = np.mean([step.paid_reward for step in steps])
        self.rho += max(0.2, 1 / self.updates) * (mean_reward - self.rho)

    def credit_rewards(self, episode, values):
        rewards = [step.paid_reward for step in episode]
        if episode[-1].end == "truncated" and self.has_critic:
            rewards.append(values[walk.TIME_LIMIT])
        for step in episode:
            step.target = sum(self.settings.gamma**k * r for k, r in enumerate(rewards[step.t :]))
            step.credit = episode[0].target if self.settings.credit == "episode" else step.target

    def credit_surprises(self, rollout, values):
        gamma, advantage = self.settings.gamma, 0
        for step in reversed(rollout):
            if self.settings.credit == "differential":
                ahead = values[0 if step.end else step.t + 1] - self.rho
            else:
                ahead = 0 if step.end == "terminated" else gamma * values[step.t + 1]
                advantage = 0 if step.end else advantage
            surprise = step.paid_reward + ahead - values[step.t]
            advantage = surprise + gamma * self.settings.lam * advantage
            step.credit = step.target = advantage + values[step.t]

    def weigh(self, steps, values):
        for step in steps:
            match self.settings.baseline:
                case "critic":
                    step.baseline = values[step.t]
                case "mean":
                    # Under w = R, an episode that is over still has its R. It has no more to go.
                    t = 0 if self.settings.credit == "episode" else step.t
                    others = [s.credit for s in steps if s.t == t and s.episode != step.episode]
                    step.baseline = sum(others) / (self.settings.envs - 1)
                case "group":
                    size = self.settings.group
                    mates = [s for s in steps if s.t == 0 and s.copy // size == step.copy // size]
                    step.baseline = np.mean([s.credit for s in mates if s.copy != step.copy])
                case "group-mean":
                    size = self.settings.group
                    mates = [s for s in steps if s.t == 0 and s.copy // size == step.copy // size]
                    step.baseline = np.mean([s.credit for s in mates])
                    step.spread = np.std([s.credit for s in mates], ddof=1) + 1e-4
                case constant:
                    step.baseline = 0 if constant == "none" else constant
        weights = np.array([step.credit - step.baseline for step in steps])
        for step in steps:
            length = sum(each.episode == step.episode for each in steps)
            step.share = 1 / length if self.settings.average == "each-episode" else 1.0
        if self.settings.baseline == "group-mean":
            weights /= [step.spread for step in steps]
        elif self.settings.normalize:
            weights = (weights - weights.mean()) / weights.std()
        for step, weight in zip(steps, weights, strict=True):
            step.weight = weight

    def loss(self, steps, divisor):
        def column(name):
            return torch.tensor([getattr(step, name) for step in steps])

        settings = self.settings
        log_probs, values = (each[column("t")] for each in self.network())
        log_prob, weight = log_probs[range(len(steps)), column("action")], column("weight")
        ratio = (log_prob - column("log_prob")).exp()
        objective = ratio * weight
        if clip := settings.clip:
            objective = torch.min(objective, ratio.clamp(1 - clip, 1 + clip) * weight)
        (applied,) = torch.autograd.grad(objective.sum(), log_prob, retain_graph=True)
        for step, *used in zip(steps, ratio.tolist(), applied.tolist(), strict=True):
            step.ratio, step.applied_weight = used

        fade = settings.entropy_fade
        beta = settings.entropy * (fade / (fade + self.steps) if fade else 1)
        share = column("share").double()
        bonus = beta * torch.distributions.Categorical(logits=log_probs).entropy() @ share
        applied, objective = applied * share, objective * share
        error = (
            self.has_critic * settings.critic_weight * (values - column("target")).square().sum()
        )
        self.losses.append([part.item() / divisor for part in (-applied @ log_prob, -bonus, error)])
        return (error - objective.sum() - bonus) / divisor

    def descend(self, loss):
        settings, gradient = self.settings, torch.autograd.grad(loss, self.theta)
        self.norms.append(norm := sum(g.square().sum().item() for g in gradient) ** 0.5)
        if 0 < settings.max_grad_norm < norm:
            gradient = [g * settings.max_grad_norm / norm for g in gradient]
        self.gradient_steps += 1
        beta1, beta2, n = settings.momentum, 0.999, self.gradient_steps
        for theta, g, m, v in zip(self.theta, gradient, self.mean, self.square, strict=True):
            m += (1 - beta1) * (g - m)
            v += (1 - beta2) * (g**2 - v)
            adam = m / (1 - beta1**n) / ((v / (1 - beta2**n)).sqrt() + 1e-8)
            theta.data -= settings.lr * (adam if settings.optimizer == "adam" else g)
