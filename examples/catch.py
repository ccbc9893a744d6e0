"""A policy gradient with torch, Gymnasium and pgarcade.credit: python examples/catch.py"""

import gymnasium
import torch
from torch import nn

from pgarcade.credit import leave_one_out, reward_to_go

COPIES = 16
STEPS = 120  # in every episode of Catch
GAMMA = 0.9


def train(updates: int = 150) -> list[float]:
    torch.manual_seed(0)
    games = gymnasium.make_vec("pgarcade/Catch-v0", COPIES)
    policy = nn.Sequential(
        nn.Conv2d(3, 16, kernel_size=4, stride=4),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(16 * 4 * 4, 64),
        nn.ReLU(),
        nn.Linear(64, 3),
    )
    optimizer = torch.optim.Adam(policy.parameters(), lr=0.01)
    returns = []
    for update in range(updates):
        # Play.
        pictures, _ = games.reset(seed=update * COPIES)
        log_probs = []
        entropies = []
        rewards = []
        for _ in range(STEPS):
            pixels = torch.from_numpy(pictures).permute(0, 3, 1, 2) / 64
            pi = torch.distributions.Categorical(logits=policy(pixels))
            actions = pi.sample()
            pictures, reward, *_ = games.step(actions.numpy())
            log_probs.append(pi.log_prob(actions))
            entropies.append(pi.entropy())
            rewards.append(reward)

        # Each step's weight w is its reward-to-go, Σ γᵏ r, minus the other episodes' mean.
        credit = reward_to_go(rewards, GAMMA)
        weights = torch.from_numpy(credit - leave_one_out(credit))

        # Step along Σ w ∇log π. The entropy bonus keeps the policy exploring.
        objective = weights * torch.stack(log_probs) + 0.03 * torch.stack(entropies)
        loss = -objective.sum() / COPIES
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

        returns.append(float(sum(rewards).mean()))
        print(f"update {update}: mean return {returns[-1]:+.2f}")
    return returns


if __name__ == "__main__":
    train()
