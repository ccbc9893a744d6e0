"""CPU seconds for one audit of 10,000 steps."""

import itertools
import statistics
import time
from typing import Any

import click
import numpy as np
import torch

import pgarcade
from pgarcade.credit import discounted_sum, gae

STEPS = 10_000
COPIES = 8
# Neither is among the audit's first guesses, so it has to refine them.
GAMMA = 0.98
LAM = 0.92
BUGS = ("none", "reversed", "unknown")
RATES = {"given": {"gamma": GAMMA, "lam": LAM}, "fitted": {}}


def spoiled(credit: np.ndarray, bug: str) -> torch.Tensor:
    versions = {"none": credit, "reversed": credit[::-1].copy(), "unknown": np.sin(credit)}
    return torch.tensor(versions[bug]).float()


def lists(bug: str) -> dict[str, Any]:
    """A tensor and a term of the loss for each step, as in most first scripts."""
    rng = np.random.default_rng(0)
    network = torch.nn.Linear(4, 2)
    rewards = rng.normal(size=STEPS)
    dones = rng.random(STEPS) < 0.01
    log_probs = [network(state).log_softmax(0)[0] for state in torch.randn(STEPS, 4)]
    returns = spoiled(discounted_sum(rewards, GAMMA * ~dones), bug)
    terms = [-log_prob * weight for log_prob, weight in zip(log_probs, returns, strict=True)]
    loss = torch.stack(terms).sum()
    return {"rewards": list(rewards), "dones": list(dones), "log_probs": log_probs, "loss": loss}


def critic(bug: str) -> dict[str, Any]:
    """Lists again, with a tensor of V for each step too."""
    batch = lists(bug)
    network = torch.nn.Linear(4, 1)
    values = [network(state) for state in torch.randn(STEPS, 4)]
    critics_loss = torch.cat(values).square().sum()
    return {**batch, "values": values, "loss": batch["loss"] + critics_loss}


def buffers(bug: str) -> dict[str, Any]:
    """Arrays of [step, copy] with GAE, as in CleanRL."""
    rng = np.random.default_rng(0)
    steps = STEPS // COPIES
    rewards = rng.normal(size=(steps, COPIES))
    dones = rng.random((steps, COPIES)) < 0.01
    values = rng.normal(size=(steps + 1, COPIES))
    network = torch.nn.Linear(4, 2)
    log_probs = network(torch.randn(steps, COPIES, 4)).log_softmax(2)[..., 0]
    advantages = spoiled(gae(rewards, values, gamma=GAMMA, lam=LAM, ended=dones), bug)
    return {
        "rewards": rewards,
        "dones": dones,
        "values": values,
        "log_probs": log_probs,
        "loss": -(log_probs * advantages).mean(),
    }


@click.command(help=__doc__)
@click.option("--runs", default=3)
def main(runs: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    audit = pgarcade.audit  # its import is not timed
    for make, bug in itertools.product((buffers, lists, critic), BUGS):
        batch = make(bug)
        for how, rates in RATES.items():
            seconds = []
            for _ in range(runs):
                began = time.process_time()
                report = audit(**batch, **rates)
                seconds.append(time.process_time() - began)
            case = f"{make.__name__:8} bug {bug:9} γ and λ {how:7}"
            finding = ", ".join(report.kinds) if report.kinds else "ok"
            print(f"{case} {statistics.median(seconds):.2f} s  {finding}")


if __name__ == "__main__":
    main()
