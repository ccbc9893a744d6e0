"""From a trainer to a snapshot, and back."""

import copy
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgarcade.data.records.progress import last_healthy
from pgarcade.data.records.snapshot import Snapshot, prefixed, under
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.catalog import describe_env
from pgarcade.envs.games.ranges import RANGES
from pgarcade.errors import UsageError
from pgarcade.learn import device
from pgarcade.learn.build import build_policy
from pgarcade.learn.policy import Policy
from pgarcade.learn.trainer import Trainer

Ranges = Mapping[str, tuple[float, float]]  # the least and the most in each array

_MISFIT = "This checkpoint's arrays do not fit its own settings: {}. Use another copy."
_COUNT = (0, 10**15)
_LEDGER_RANGES = {"episode": _COUNT, "step": _COUNT, "score": (-1e300, 1e300)}
_OPTIMIZER_RANGES = {"count": _COUNT, "critic_count": _COUNT, "square": (0, np.inf)}


def snapshot(trainer: Trainer) -> Snapshot:
    state = prefixed("optimizer", trainer.optimizer.arrays())
    state |= prefixed("ledger", trainer.log.ledger.arrays())
    for index, collector in enumerate(trainer.collectors):
        state |= prefixed(f"game{index}", collector.env.state())
    generators = [trainer.rng, *(collector.rng for collector in trainer.collectors)]
    return Snapshot(
        spec=trainer.spec,
        info=trainer.info,
        progress=copy.deepcopy(trainer.progress),
        curves=trainer.log.curves.up_to(),
        milestones=[
            *(each for each in trainer.log.milestones if each.updates < trainer.progress.updates),
            trainer.log.milestone(),
        ],
        state=state,
        generators=[dict(each.bit_generator.state) for each in generators],
    )


def last_good(trainer: Trainer, but_not: int | None = None) -> Snapshot:
    """The run as it stood at its last healthy milestone, other than that of update `but_not`."""
    kept = replace(snapshot(trainer), milestones=trainer.log.milestones, state={})
    index = last_healthy(kept.milestones)
    if kept.milestones[index].updates == but_not:
        index = last_healthy(kept.milestones[:index])
    return kept.rewound(index)


def current_info(saved: Snapshot) -> EnvInfo:
    """The saved run's environment as it is today, which must still fit the network."""
    info = describe_env(saved.spec)
    was, changed = saved.info, f"{info.title} has changed since this run was saved"
    if (info.shape, len(info.actions)) != (was.shape, len(was.actions)):
        raise UsageError(
            f"{changed}: it had observations of shape {was.shape} and {len(was.actions)} actions, "
            f"and now has {info.shape} and {len(info.actions)}."
        )
    if info.bounds != was.bounds:
        raise UsageError(f"{changed}: its actions have other bounds.")
    if (info.beside, info.masked) != (was.beside, was.masked):
        raise UsageError(f"{changed}: the policy saw {was.sees}, and would now see {info.sees}.")
    return info


def resumed(saved: Snapshot, watched: bool = False) -> Trainer:
    spec = device.on_this_machine(saved.spec, saved.progress)
    trainer = Trainer(spec, current_info(saved), watched)
    try:
        _restore(trainer, saved)
    except Exception:
        trainer.close()
        raise
    return trainer


def load_weights(policy: Policy, weights: dict[str, np.ndarray]) -> None:
    if not weights:
        raise UsageError("This checkpoint keeps the adapter of its last milestone only.")
    # A run may be shipped in half precision.
    whole = {k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in weights.items()}
    policy.load_arrays(_fitting("network", whole, policy.arrays(), {}))


def saved_policy(saved: Snapshot, milestone: int = -1, fast: bool = True) -> Policy:
    """A milestone's network, on the CPU."""
    spec = replace(saved.spec, device="cpu", precision="float32", threads=1)
    policy = build_policy(spec, current_info(saved), device.prepare(spec), fast)
    load_weights(policy, saved.milestones[milestone].weights)
    return policy


def _restore(trainer: Trainer, saved: Snapshot) -> None:
    # The latest stays, but the run may go back to any of them.
    *earlier, latest = saved.milestones
    for milestone in [*(each for each in earlier if each.weights), latest]:
        load_weights(trainer.policy, milestone.weights)
    trainer.log.progress, trainer.log.curves = copy.deepcopy(saved.progress), saved.curves.up_to()
    trainer.log.health.healthy = latest.healthy
    trainer.log.group = latest.group
    trainer.log.milestones = earlier
    if not trainer.log.milestones or trainer.log.milestone_is_due():
        trainer.log.keep_milestone()

    def part(name: str, fresh: dict[str, np.ndarray], ranges: Ranges) -> dict[str, np.ndarray]:
        return _fitting(name, under(name, saved.state), fresh, ranges)

    if saved.state:
        optimizer, ledger = trainer.optimizer, trainer.log.ledger
        optimizer.load_arrays(part("optimizer", optimizer.arrays(), _OPTIMIZER_RANGES))
        ledger.load_arrays(part("ledger", ledger.arrays(), _LEDGER_RANGES))
        _restore_stream(trainer.rng, saved, 0)
    for index, collector in enumerate(trainer.collectors):
        if saved.is_exact:
            game = part(f"game{index}", collector.env.state(), RANGES.get(trainer.info.name, {}))
            try:
                collector.observations = collector.env.restore(game)
            except IndexError as error:
                raise UsageError(_MISFIT.format("its game is off the screen")) from error
            _restore_stream(collector.rng, saved, 1 + index)
        elif saved.info.is_text and saved.state:  # no answer is under way between updates
            _restore_stream(collector.rng, saved, 1 + index)
        elif saved.progress.updates:
            collector.reseed([saved.spec.seed, 1 + index, saved.progress.updates])
            trainer.log.ledger.abandon()
    trainer.adopt(trainer.spec.at(saved.progress.updates))


def _fitting(
    part: str, saved: dict[str, np.ndarray], fresh: dict[str, np.ndarray], ranges: Ranges
) -> dict[str, np.ndarray]:
    """The saved arrays, once they are known to be able to take the place of the fresh ones."""
    for name in sorted(saved.keys() | fresh.keys()):
        if name not in saved or name not in fresh:
            fault = "is missing" if name in fresh else "does not belong"
        elif (saved[name].shape, saved[name].dtype) != (fresh[name].shape, fresh[name].dtype):
            fault = f"is not {fresh[name].dtype} of shape {fresh[name].shape}"
        elif name in ranges and (saved[name].clip(*ranges[name]) != saved[name]).any():
            fault = "is out of range"
        else:
            continue
        raise UsageError(_MISFIT.format(f"the {part}'s {name[:40]!r} {fault}"))
    return saved


def _restore_stream(rng: np.random.Generator, saved: Snapshot, index: int) -> None:
    try:
        rng.bit_generator.state = saved.generators[index]
        if not rng.bit_generator.state["state"]["inc"] % 2:
            raise ValueError("PCG64's increment is odd, or its stream could stand still")
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise UsageError(_MISFIT.format("a random stream is missing or damaged")) from error
