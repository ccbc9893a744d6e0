"""Opening a saved run. A file never chooses what code is run."""

from dataclasses import replace

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.spec import RunSpec
from pgarcade.data.settings.tagged import texts_in
from pgarcade.envs.games import builtin
from pgarcade.errors import UsageError
from pgarcade.runs.store import checkpoint
from pgarcade.runs.store.library import locate
from pgarcade.user_code import asking_again


def open_run(source: Source, to_train: bool = False) -> Snapshot:
    """Read a run, and hold it to the rule that a file never chooses what code is run."""
    saved = checkpoint.read(locate(source.checkpoint))
    spec = saved.spec
    if not -len(saved.milestones) <= source.milestone < len(saved.milestones):
        raise UsageError(f"milestone must be from 0 to {len(saved.milestones) - 1}.")
    if source.env:
        if builtin(source.env) is not builtin(spec.env):
            raise UsageError(f"This run was trained on {spec.env!r}, not on {source.env!r}.")
        spec = replace(spec, env=source.env)
    elif names_code(spec):
        arguments = f", with the arguments {dict(spec.env_args)!r}" if spec.env_args else ""
        raise UsageError(
            f"This run's environment is {spec.env!r}{arguments}, and opening it imports code. "
            + asking_again("env", spec.env)
        )
    if spec.network and not source.network:
        made_by = f"This run's network is made by {spec.network!r}."
        raise UsageError(f"{made_by} {asking_again('network', spec.network)}")
    if source.network and not spec.network:
        raise UsageError("This run has pgarcade's own network. Leave out network.")
    spec = replace(spec, network=source.network or "", reward=source.reward or "")
    if source.env_args:
        if builtin(spec.env):
            raise UsageError(f"{spec.env} takes no arguments. Leave out env_args.")
        spec = replace(spec, env_args={**spec.env_args, **source.env_args})
    return replace(saved, spec=_with_advantage(spec, source.advantage, to_train))


def names_code(spec: RunSpec) -> bool:
    """A `module:name`, as the id or passed on through an argument, is an import."""
    passed_on = any(":" in text for text in texts_in(list(spec.env_args.values())))
    return passed_on or (":" in spec.env and not builtin(spec.env))


def _with_advantage(spec: RunSpec, repeated: str | None, to_train: bool) -> RunSpec:
    named = [spec.advantage, *(entry.get("advantage", "") for entry in spec.changes)]
    if to_train and any(named) and not repeated:
        name = next(filter(None, named))
        problem = f"This run's weights come from {name!r}, and training runs that code."
        raise UsageError(f"{problem} {asking_again('advantage', name)}")
    allowed = repeated or ""
    changes = [c | {"advantage": allowed} if c.get("advantage") else c for c in spec.changes]
    return replace(spec, advantage=spec.advantage and allowed, changes=tuple(changes))
