"""Exercise 6b. REINFORCE, with one pass over four episodes. Why does it not learn?"""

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
    env.reset(seed=seed)

    for _ in range(updates):
        states = []
        actions = []
        rewards = []
        dones = []
        returns = []
        for _ in range(4):
            state, _ = env.reset()
            episode_rewards = []
            done = False
            while not done:
                states.append(torch.tensor(state))
                action = Categorical(logits=policy(states[-1])).sample()
                state, reward, terminated, truncated, _ = env.step(action.item())
                done = terminated or truncated
                actions.append(action)
                episode_rewards.append(reward)
                dones.append(done)
            rewards += episode_rewards
            scores.append(sum(episode_rewards))
            for t in range(len(episode_rewards)):
                later_rewards = episode_rewards[t:]
                returns.append(sum(0.99**k * reward for k, reward in enumerate(later_rewards)))

        all_log_probs = policy(torch.stack(states)).log_softmax(1)
        log_probs = all_log_probs.gather(1, torch.stack(actions)[:, None])
        weights = torch.tensor(returns)
        loss = -(log_probs * (weights - weights.mean()) / weights.std()).mean()

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    latest = scores[-20:]
    print(f"The last 20 episodes average {sum(latest) / len(latest):.0f}.")
    figure = Figure(figsize=(4, 3), dpi=160, layout="constrained")
    figure.add_subplot(title="6b", xlabel="episode", ylabel="score").plot(scores)
    figure.savefig("broken_b.png")
    return scores


if __name__ == "__main__":
    main()
