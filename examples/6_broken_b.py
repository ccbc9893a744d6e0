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
    optimizer, scores = torch.optim.Adam(policy.parameters(), lr=0.01), []
    env.reset(seed=seed)
    for _ in range(updates):
        steps, returns = [], []
        for _ in range(4):
            (state, _), done, paid = env.reset(), False, []
            while not done:
                action = Categorical(logits=policy(seen := torch.tensor(state))).sample()
                state, reward, terminated, truncated, _ = env.step(action.item())
                steps.append((seen, action, reward, done := terminated or truncated))
                paid.append(reward)
            scores.append(sum(paid))
            for t in range(len(paid)):
                returns.append(sum(0.99**k * reward for k, reward in enumerate(paid[t:])))
        states, actions, rewards, dones = zip(*steps, strict=True)  # noqa: RUF059
        every = policy(torch.stack(states)).log_softmax(1)
        log_probs = every.gather(1, torch.stack(actions)[:, None])
        weights = torch.tensor(returns)
        loss = -(log_probs * (weights - weights.mean()) / weights.std()).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"The last 20 episodes average {sum(scores[-20:]) / len(scores[-20:]):.0f}.")
    figure = Figure(figsize=(4, 3), dpi=160, layout="constrained")
    figure.add_subplot(title="6b", xlabel="episode", ylabel="score").plot(scores)
    figure.savefig("broken_b.png")
    return scores


if __name__ == "__main__":
    main()
