"""From a trainer to a snapshot, and back."""

import copy
from dataclasses import replace

import numpy as np

from pgarcade.envs.batch import EnvInfo
from pgarcade.envs.catalog import describe_env
from pgarcade.errors import UsageError
from pgarcade.learn import device
from pgarcade.learn.policy import Policy, build_policy
from pgarcade.learn.trainer import Trainer
from pgarcade.progress import Curve, last_healthy
from pgarcade.snapshot import Snapshot, prefixed, under

_MISFIT = "This checkpoint's arrays do not fit its own settings."


def snapshot(trainer: Trainer) -> Snapshot:
    state = prefixed("optimizer", trainer.optimizer.arrays())
    state |= prefixed("ledger", trainer.ledger.arrays())
    for index, lane in enumerate(trainer.lanes):
        state |= prefixed(f"game{index}", lane.env.state())
    generators = [trainer.rng, *(lane.rng for lane in trainer.lanes)]
    return Snapshot(
        spec=trainer.spec,
        info=trainer.info,
        progress=copy.deepcopy(trainer.progress),
        curve=Curve(trainer.curve.points),
        milestones=[
            *(each for each in trainer.milestones if each.updates < trainer.progress.updates),
            trainer.milestone(),
        ],
        state=state,
        generators=[dict(each.bit_generator.state) for each in generators],
    )


def last_good(trainer: Trainer, but_not: int | None = None) -> Snapshot:
    """The run as it stood at its last healthy milestone, other than that of update `but_not`."""
    kept = replace(snapshot(trainer), milestones=trainer.milestones, state={})
    index = last_healthy(kept.milestones)
    if kept.milestones[index].updates == but_not:
        index = last_healthy(kept.milestones[:index])
    return kept.rewound(index)


def current_info(saved: Snapshot) -> EnvInfo:
    """The saved run's environment as it is today, which must still fit the network."""
    info = describe_env(saved.spec)
    if (info.shape, len(info.actions)) != (saved.info.shape, len(saved.info.actions)):
        raise UsageError(
            f"{info.title} has changed since this run was saved: it had observations of shape "
            f"{saved.info.shape} and {len(saved.info.actions)} actions, and now has {info.shape} "
            f"and {len(info.actions)}."
        )
    return info


def resumed(saved: Snapshot, watched: bool = False) -> Trainer:
    trainer = Trainer(
        device.on_this_machine(saved.spec, saved.progress), current_info(saved), watched
    )
    try:
        _restore(trainer, saved)
    except (KeyError, ValueError, TypeError, RuntimeError, IndexError) as error:
        trainer.close()
        raise UsageError(_MISFIT) from error
    return trainer


def load_weights(policy: Policy, weights: dict[str, np.ndarray]) -> None:
    try:
        policy.load_arrays(weights)
    except (RuntimeError, TypeError) as error:
        raise UsageError(_MISFIT) from error


def saved_policy(saved: Snapshot, milestone: int = -1) -> Policy:
    """A milestone's network, on the CPU."""
    spec = replace(saved.spec, device="cpu", precision="float32", threads=1)
    policy = build_policy(spec, current_info(saved), device.prepare(spec))
    load_weights(policy, saved.milestones[milestone].weights)
    return policy


def _restore(trainer: Trainer, saved: Snapshot) -> None:
    trainer.policy.load_arrays(saved.weights)
    trainer.optimizer.load_arrays(under("optimizer", saved.state))
    trainer.progress, trainer.curve = copy.deepcopy(saved.progress), Curve(saved.curve.points)
    trainer.healthy = saved.milestones[-1].healthy
    trainer.milestones = list(saved.milestones[:-1])
    if not trainer.milestones or trainer.milestone_is_due():
        trainer.keep_milestone()

    if saved.state:
        trainer.ledger.load_arrays(under("ledger", saved.state))
        trainer.rng.bit_generator.state = saved.generators[0]
    for index, lane in enumerate(trainer.lanes):
        if saved.is_exact:
            lane.observations = lane.env.restore(under(f"game{index}", saved.state))
            lane.rng.bit_generator.state = saved.generators[1 + index]
        elif saved.progress.updates:
            lane.reseed([saved.spec.seed, 1 + index, saved.progress.updates])
            trainer.ledger.abandon()
    trainer.adopt(trainer.spec.at(saved.progress.updates))
