"""Looking inside a network, and at what an update did to it."""

import contextlib
from dataclasses import replace

import numpy as np
import torch

from pgarcade.data.records.questions import Activity, Push, Pushes
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.lab.truth.exact import exact_return
from pgarcade.learn.networks import ConvPolicy
from pgarcade.learn.policy import Policy
from pgarcade.learn.resume import resumed
from pgarcade.learn.trainer import Trainer, Update

SHOWN_PUSHES = 4
UNMOVED = 1e-6  # two passes of one network can differ by this much in log π
STRIDE = 4  # a fresh step is this many learning rates long


@torch.inference_mode()
def activity(policy: Policy, update: int, inputs: np.ndarray) -> Activity:
    batch = policy.inputs(inputs[None].copy())
    maps = None
    if isinstance(policy, ConvPolicy) and policy.shapes:
        maps = policy.first_maps(batch.seen)[0].numpy(force=True)
    hidden = policy.features(batch)[0][0] if policy.has_hidden_units else torch.zeros(0)
    return Activity(update, maps, hidden.numpy(force=True))


def pushes(trainer: Trainer, last: Update, before: Policy | None) -> Pushes:
    """Of the trainer's latest update, over every copy's steps."""
    batch, _, rollout = last
    pi, valid, steps = trainer.policy.distribution, rollout.valid, batch.steps
    action, weight, old = steps.action[valid], steps.weight[valid], steps.log_prob[valid]
    observations, copy = rollout.observations[rollout.rows[valid]], valid.nonzero()[1]
    records, new = trainer.policy.reconsider(observations, action, steps.record[valid])

    moved = np.sign(weight) * (new - old)
    won, opposed = moved > UNMOVED, moved < -UNMOVED

    def side(sign: int) -> tuple[tuple[Push, ...], float]:
        """Neighbouring steps look alike, so each copy gives only its hardest push."""
        push = np.maximum(sign * weight, 0)
        order = np.argsort(-push * won, kind="stable")[: np.count_nonzero(push * won)]
        rows = order[np.sort(np.unique(copy[order], return_index=True)[1])][:SHOWN_PUSHES]
        pictures = trainer.collectors[0].env.view(observations[rows]) if len(rows) else ()
        names = pi.columns(records[rows], action[rows])["action_name"].tolist()
        columns = (weight[rows].tolist(), np.exp(old[rows]).tolist(), np.exp(new[rows]).tolist())
        change = float(push @ (new - old) / (push.sum() or 1))
        return tuple(map(Push, pictures, names, *columns)), change

    (up, rise), (down, fall) = side(1), side(-1)
    solved = None
    if before and trainer.info.solvable:
        solved = exact_return(before), exact_return(trainer.policy)
    updates, lost = last.stats.updates, float(opposed.mean())
    return Pushes(updates, False, len(weight), up, down, rise, fall, lost, solved, pi.measure)


def fresh_pushes(saved: Snapshot, milestone: int, seed: int, before: Policy) -> Pushes:
    """One short, plain gradient step on a copy of a milestone. Adam's averages are not kept."""
    there = saved.rewound(milestone)
    spec = there.spec.at(there.progress.updates)
    plain = {"optimizer": "sgd", "lr": 1e3, "max_grad_norm": STRIDE * spec.lr / 1e3, "entropy": 0}
    spec = replace(spec, **plain, reuse=1, minibatches=1, device="cpu", precision="float32")  # type: ignore[arg-type]
    there = replace(there, spec=spec, state={})
    with contextlib.closing(resumed(there)) as trainer:
        for index, collector in enumerate(trainer.collectors):
            collector.reseed([seed, 1 + index])
        trainer.log.ledger.abandon()
        return replace(pushes(trainer, trainer.update(), before), on_a_copy=True)
