"""Exercise 6a. REINFORCE, an episode at a time. Why does it not learn?"""

import gymnasium as gym
import torch
from matplotlib.figure import Figure
from torch import nn
from torch.distributions import Categorical


def main(updates: int = 120, seed: int = 0) -> list[float]:
    torch.manual_seed(seed)
    env = gym.make("CartPole-v1")
    policy = nn.Sequential(nn.Linear(4, 32), nn.Tanh(), nn.Linear(32, 2))
    optimizer = torch.optim.Adam(policy.parameters(), lr=0.01)
    scores = []
    state, _ = env.reset(seed=seed)

    for _ in range(updates):
        log_probs = []
        rewards = []
        dones = []
        done = False
        while not done:
            choice = Categorical(logits=policy(torch.tensor(state)))
            action = choice.sample()
            state, reward, terminated, truncated, _ = env.step(action.item())
            done = terminated or truncated
            log_probs.append(choice.log_prob(action))
            rewards.append(reward)
            dones.append(done)
        state, _ = env.reset()
        scores.append(sum(rewards))

        total = 0.0
        totals = []
        for reward in reversed(rewards):
            total = reward + 0.99 * total
            totals.append(total)
        returns = torch.tensor(totals)
        loss = -(torch.stack(log_probs) * (returns - returns.mean()) / returns.std()).sum()

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    latest = scores[-20:]
    print(f"The last 20 episodes average {sum(latest) / len(latest):.0f}.")
    figure = Figure(figsize=(4, 3), dpi=160, layout="constrained")
    figure.add_subplot(title="6a", xlabel="episode", ylabel="score").plot(scores)
    figure.savefig("broken_a.png")
    return scores


if __name__ == "__main__":
    main()
