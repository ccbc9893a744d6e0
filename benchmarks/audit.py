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

STEPS, COPIES, GAMMA, LAM = 10_000, 8, 0.98, 0.92  # not among the audit's first guesses


def spoiled(credit: np.ndarray, bug: str) -> torch.Tensor:
    versions = {"none": credit, "reversed": credit[::-1].copy(), "unknown": np.sin(credit)}
    return torch.tensor(versions[bug]).float()


def lists(bug: str) -> dict[str, Any]:
    """A tensor and a term of the loss for each step, as in most first scripts."""
    rng, network = np.random.default_rng(0), torch.nn.Linear(4, 2)
    rewards, dones = rng.normal(size=STEPS), rng.random(STEPS) < 0.01
    log_probs = [network(state).log_softmax(0)[0] for state in torch.randn(STEPS, 4)]
    returns = spoiled(discounted_sum(rewards, GAMMA * ~dones), bug)
    loss = torch.stack([-x * g for x, g in zip(log_probs, returns, strict=True)]).sum()
    return {"rewards": list(rewards), "dones": list(dones), "log_probs": log_probs, "loss": loss}


def critic(bug: str) -> dict[str, Any]:
    """Lists again, with a tensor of V for each step too."""
    batch, network = lists(bug), torch.nn.Linear(4, 1)
    values = [network(state) for state in torch.randn(STEPS, 4)]
    return {**batch, "values": values, "loss": batch["loss"] + torch.cat(values).square().sum()}


def buffers(bug: str) -> dict[str, Any]:
    rng, shape = np.random.default_rng(0), (STEPS // COPIES, COPIES)
    rewards, dones = rng.normal(size=shape), rng.random(shape) < 0.01
    values = rng.normal(size=(shape[0] + 1, COPIES))
    log_probs = torch.nn.Linear(4, 2)(torch.randn(*shape, 4)).log_softmax(2)[..., 0]
    loss = -(log_probs * spoiled(gae(rewards, values, GAMMA, LAM, dones), bug)).mean()
    batch = {"rewards": rewards, "dones": dones, "values": values}
    return {**batch, "log_probs": log_probs, "loss": loss}


@click.command(help=__doc__)
@click.option("--runs", default=3)
def main(runs: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    audit = pgarcade.audit  # its import is not timed
    for make, bug in itertools.product((buffers, lists, critic), ("none", "reversed", "unknown")):
        batch = make(bug)
        for rates in ({"gamma": GAMMA, "lam": LAM}, {}):
            seconds = []
            for _ in range(runs):
                began = time.process_time()
                report = audit(**batch, **rates)
                seconds.append(time.process_time() - began)
            case = f"{make.__name__:8} bug {bug:9} γ and λ {'given' if rates else 'fitted':7}"
            print(f"{case} {statistics.median(seconds):.2f} s  {', '.join(report.kinds) or 'ok'}")


if __name__ == "__main__":
    main()
