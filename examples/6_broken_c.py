"""Exercise 6c. REINFORCE, on batches of 400 steps. Why does it not learn?"""

import gymnasium as gym
import torch
from matplotlib.figure import Figure
from torch import nn
from torch.distributions import Categorical


def main(updates: int = 30, seed: int = 0) -> list[float]:
    torch.manual_seed(seed)
    env = gym.make("CartPole-v1")
    policy = nn.Sequential(nn.Linear(4, 32), nn.Tanh(), nn.Linear(32, 2))
    optimizer, scores = torch.optim.Adam(policy.parameters(), lr=0.01), []
    (state, _), score = env.reset(seed=seed), 0.0
    for _ in range(updates):
        steps = []
        for _ in range(400):
            action = Categorical(logits=policy(seen := torch.tensor(state))).sample()
            state, reward, terminated, truncated, _ = env.step(action.item())
            steps.append((seen, action, reward, terminated or truncated))
            score += reward
            if terminated or truncated:
                scores.append(score)
                (state, _), score = env.reset(), 0.0
        states, actions, rewards, dones = zip(*steps, strict=True)
        returns, total = torch.zeros(len(dones)), 0.0
        for t in reversed(range(len(dones))):
            returns[t] = total = rewards[t] + 0.99 * total
        log_probs = Categorical(logits=policy(torch.stack(states))).log_prob(torch.stack(actions))
        loss = -(log_probs * (returns - returns.mean()) / returns.std()).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"The last 20 episodes average {sum(scores[-20:]) / len(scores[-20:]):.0f}.")
    figure = Figure(figsize=(4, 3), dpi=160, layout="constrained")
    figure.add_subplot(title="6c", xlabel="episode", ylabel="score").plot(scores)
    figure.savefig("broken_c.png")
    return scores


if __name__ == "__main__":
    main()
