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
    optimizer = torch.optim.Adam(policy.parameters(), lr=0.01)
    scores = []
    state, _ = env.reset(seed=seed)
    score = 0.0

    for _ in range(updates):
        states = []
        actions = []
        rewards = []
        dones = []
        for _ in range(400):
            states.append(torch.tensor(state))
            action = Categorical(logits=policy(states[-1])).sample()
            state, reward, terminated, truncated, _ = env.step(action.item())
            done = terminated or truncated
            actions.append(action)
            rewards.append(reward)
            dones.append(done)
            score += reward
            if done:
                scores.append(score)
                score = 0.0
                state, _ = env.reset()

        returns = torch.zeros(len(rewards))
        total = 0.0
        for t in reversed(range(len(rewards))):
            total = rewards[t] + 0.99 * total
            returns[t] = total
        choices = Categorical(logits=policy(torch.stack(states)))
        log_probs = choices.log_prob(torch.stack(actions))
        loss = -(log_probs * (returns - returns.mean()) / returns.std()).mean()

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    latest = scores[-20:]
    print(f"The last 20 episodes average {sum(latest) / len(latest):.0f}.")
    figure = Figure(figsize=(4, 3), dpi=160, layout="constrained")
    figure.add_subplot(title="6c", xlabel="episode", ylabel="score").plot(scores)
    figure.savefig("broken_c.png")
    return scores


if __name__ == "__main__":
    main()
