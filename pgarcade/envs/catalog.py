"""From an environment's name to a batch of it."""

from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv
from pgarcade.envs.games import builtin
from pgarcade.envs.games.base import SIZE, Game
from pgarcade.envs.live_rules import info_under, rules_of
from pgarcade.envs.outside.adapter import Adapter
from pgarcade.envs.outside.registry import find_spec, is_atari
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError


def open_env(
    settings: EnvSettings, copies: int, watched: bool = False, threads: int = 1
) -> BatchEnv:
    game = builtin(settings.env)
    if game:
        return _open_game(game, settings, copies)
    atari_spec = _find_native_atari(settings)
    if atari_spec:
        from pgarcade.envs.outside.atari import Atari  # it needs the extra

        return Atari(atari_spec, settings, copies=copies, watched=watched, threads=threads)
    return Adapter(settings, copies, watched)


def describe_env(settings: EnvSettings) -> EnvInfo:
    task = TASKS.get(settings.env.lower())
    if task:  # this needs no model
        return task
    env = open_env(settings, copies=1)
    env.close()
    return env.info


def _open_game(kind: type[Game], settings: EnvSettings, copies: int) -> Game:
    _refuse_adapting(settings)
    game = kind(copies, rules_of(settings))
    game.info = info_under(settings, game.info)
    return game


def _refuse_adapting(settings: EnvSettings) -> None:
    given = {
        "observe": settings.observe == "state",
        "observation_key": bool(settings.observation_key),
        "picture_size": settings.picture_size not in (0, SIZE),
        "frame_stack": settings.frame_stack > 1,
    }
    names = [name for name, is_given in given.items() if is_given]
    if names:
        problem = f"{settings.env} is always learned from its one 16×16 picture."
        raise UsageError(f"{problem} Leave out {', '.join(names)}.")


def _find_native_atari(settings: EnvSettings) -> EnvSpec | None:
    """The registry's entry, if this is an Atari game that ALE's vector environment can play."""
    name = settings.env.removeprefix("ale_py:")
    if ":" in name:  # a `module:Id` runs its own code, so only the guarded adapter looks it up
        return None
    spec = find_spec(name)
    if not is_atari(spec):
        return None
    from pgarcade.envs.outside.atari_rules import fits_vector_env  # it needs the extra

    if fits_vector_env(spec, settings.env_args):
        return spec
    return None
