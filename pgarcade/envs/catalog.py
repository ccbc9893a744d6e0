"""From an environment's name to a batch of it."""

from dataclasses import replace

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv
from pgarcade.envs.games import builtin
from pgarcade.envs.outside.adapter import Adapter
from pgarcade.envs.outside.registry import find_spec, is_atari
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError


def open_env(
    settings: EnvSettings, copies: int, watched: bool = False, threads: int = 1
) -> BatchEnv:
    if game := builtin(settings.env):
        _refuse_adapting(settings)
        env = game(copies)
        if settings.endless and not env.info.endless:  # its goal is for an episode
            env.info = replace(env.info, endless=True, goal=None, solvable=False)
        return env
    name = settings.env.removeprefix("ale_py:")
    # A `module:Id` runs its own code, so only the adapter, which guards it, looks it up.
    if ":" not in name and is_atari(spec := find_spec(name)):
        from pgarcade.envs.outside.atari import Atari
        from pgarcade.envs.outside.atari_rules import fits_vector_env

        if fits_vector_env(spec, settings.env_args):
            return Atari(spec, settings, copies, watched, threads)
    return Adapter(settings, copies, watched)


def describe_env(settings: EnvSettings) -> EnvInfo:
    if settings.env.lower() in TASKS:  # this needs no model
        return TASKS[settings.env.lower()]
    env = open_env(settings, copies=1)
    env.close()
    return env.info


def _refuse_adapting(settings: EnvSettings) -> None:
    given = {
        "env_args": settings.env_args,
        "observe": settings.observe == "state",
        "observation_key": settings.observation_key,
        "picture_size": settings.picture_size not in (0, 16),
        "frame_stack": settings.frame_stack > 1,
    }
    if names := [name for name, is_given in given.items() if is_given]:
        problem = f"{settings.env} is always learned from its one 16×16 picture."
        raise UsageError(f"{problem} Leave out {', '.join(names)}.")
