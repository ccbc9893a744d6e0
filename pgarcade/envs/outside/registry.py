"""Finding an outside environment in Gymnasium's registry."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

import gymnasium
from gymnasium.envs.registration import EnvSpec, find_highest_version, parse_env_id

from pgarcade.envs.games import GAMES
from pgarcade.errors import UsageError, missing_extra, unknown
from pgarcade.user_code import FROM_PYTHON, Given, asking_again

# For each extra: the package that registers its environments, and what marks their ids.
EXTRAS = {
    "atari": ("ale_py", ("ALE/", "NoFrameskip")),
    "minigrid": ("minigrid", ("MiniGrid-", "BabyAI-")),
    "minatar": ("minatar", ("MinAtar/",)),
}
# Gymnasium registers these itself, whether or not their package is there.
ENGINES = {"box2d": "Box2D", "mujoco": "mujoco"}


def extra_for(name: str) -> str | None:
    lower = name.lower()
    marked = (e for e, (_, marks) in EXTRAS.items() if any(m.lower() in lower for m in marks))
    return next(marked, None)


def is_installed(extra: str) -> bool:
    return importlib.util.find_spec(EXTRAS[extra][0]) is not None


def load_extras() -> None:
    for extra in filter(is_installed, EXTRAS):
        _register(extra)


def _register(extra: str) -> None:
    importlib.import_module(EXTRAS[extra][0])
    if extra == "minatar" and not any(name.startswith("MinAtar/") for name in gymnasium.registry):
        importlib.import_module("minatar.gym").register_envs()  # its import registers nothing


def find_spec(name: str) -> EnvSpec:
    """The registry's entry for an id or a `module:Id`, or a new one for a `module:Class`."""
    module, _, env_id = name.rpartition(":")
    if isinstance(name, Given):
        return EnvSpec(env_id, entry_point=name.function)
    if name.startswith(FROM_PYTHON):
        raise UsageError(f"The environment is {name!r}. {asking_again('env', name)}")
    if module:
        imported = _import_from_here(module.removesuffix(".py"))
        maker = getattr(imported, env_id, None)
        if callable(maker) and not _is_from(imported, maker, _look_up(env_id)):
            return EnvSpec(env_id, entry_point=maker)
    if (extra := extra_for(env_id)) and not (module and _look_up(env_id)):
        if not is_installed(extra):
            raise missing_extra(env_id, extra)
        _register(extra)

    if not (spec := _look_up(env_id)):
        load_extras()
        spec = _look_up(env_id)
    if not spec:
        raise unknown("game", env_id, [*([] if module else GAMES), *gymnasium.registry])
    for extra, package in ENGINES.items():
        needs_it = str(spec.entry_point).startswith(f"gymnasium.envs.{extra}")
        if needs_it and not importlib.util.find_spec(package):
            raise missing_extra(env_id, extra)
    return spec


def _is_from(module: ModuleType, maker: object, spec: EnvSpec | None) -> bool:
    """Whether the module registered this, so that my_file:Taxi is never somebody else's Taxi."""
    entry = spec.entry_point if spec else None
    home = entry if isinstance(entry, str) else getattr(entry, "__module__", "")
    return entry is maker or f"{home}:".startswith((f"{module.__name__}:", f"{module.__name__}."))


def _import_from_here(module: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    top = module.partition(".")[0]
    if not top or (top not in sys.modules and importlib.util.find_spec(top) is None):
        remedy = "For my_game.py here, write my_game:MyGame-v0 or my_game:MyClass."
        raise UsageError(f"There is no module {module!r}, installed or in this folder. {remedy}")
    return importlib.import_module(module)


def _look_up(env_id: str) -> EnvSpec | None:
    if env_id in gymnasium.registry:
        return gymnasium.registry[env_id]
    try:
        namespace, name, version = parse_env_id(env_id)
    except gymnasium.error.Error:
        return None
    newest = find_highest_version(namespace, name) if version is None else None
    return gymnasium.registry.get(f"{env_id}-v{newest}")


def is_atari(spec: EnvSpec) -> bool:
    return str(spec.entry_point).startswith("ale_py")


def is_minigrid(spec: EnvSpec) -> bool:
    return str(spec.entry_point).startswith("minigrid")
