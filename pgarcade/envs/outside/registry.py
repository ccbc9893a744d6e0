"""Finding an outside environment in Gymnasium's registry."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import gymnasium
from gymnasium.envs.registration import EnvSpec, find_highest_version, parse_env_id

from pgarcade.envs.games import GAMES
from pgarcade.errors import UsageError, missing_extra, unknown
from pgarcade.user_code import FROM_PYTHON, Given, asking_again


class Extra(NamedTuple):
    package: str  # it registers the environments
    marks: tuple[str, ...]  # each of their ids holds one of these


EXTRAS = {
    "atari": Extra(package="ale_py", marks=("ALE/", "NoFrameskip")),
    "minigrid": Extra(package="minigrid", marks=("MiniGrid-", "BabyAI-")),
    "minatar": Extra(package="minatar", marks=("MinAtar/",)),
}
# The package of each extra whose ids Gymnasium registers itself, whether or not it is there.
ENGINES = {"box2d": "Box2D", "mujoco": "mujoco"}


def extra_for(name: str) -> str | None:
    for extra_name, extra in EXTRAS.items():
        if any(mark.lower() in name.lower() for mark in extra.marks):
            return extra_name
    return None


def is_installed(extra: str) -> bool:
    return importlib.util.find_spec(EXTRAS[extra].package) is not None


def load_extras() -> None:
    for extra in EXTRAS:
        if is_installed(extra):
            _register(extra)


def _register(extra: str) -> None:
    importlib.import_module(EXTRAS[extra].package)
    if extra == "minatar" and not any(name.startswith("MinAtar/") for name in gymnasium.registry):
        importlib.import_module("minatar.gym").register_envs()  # its import registers nothing


def find_spec(name: str) -> EnvSpec:
    """The registry's entry for an id or a `module:Id`, or a new one for a `module:Class`."""
    module_name, _, env_id = name.rpartition(":")
    if isinstance(name, Given):
        return EnvSpec(env_id, entry_point=name.function)
    if name.startswith(FROM_PYTHON):
        raise UsageError(f"The environment is {name!r}. {asking_again('env', name)}")

    if module_name:
        spec = _find_in_module(module_name.removesuffix(".py"), env_id)
        suggestions = []
    else:
        spec = _find_registered(env_id)
        suggestions = list(GAMES)
    if spec is None:
        raise unknown("game", env_id, [*suggestions, *gymnasium.registry])
    _check_engine(env_id, spec)
    return spec


def _find_in_module(module_name: str, env_id: str) -> EnvSpec | None:
    module = _import_from_here(module_name)
    registered = _look_up(env_id)
    maker = getattr(module, env_id, None)
    if callable(maker) and not _is_from(module, maker, registered):
        return EnvSpec(env_id, entry_point=maker)
    if registered:
        return registered
    return _find_registered(env_id)


def _find_registered(env_id: str) -> EnvSpec | None:
    """Importing an extra is slow, so all are loaded only if the id is not found without them."""
    extra = extra_for(env_id)
    if extra:
        if not is_installed(extra):
            raise missing_extra(env_id, extra)
        _register(extra)
    if _look_up(env_id) is None:
        load_extras()
    return _look_up(env_id)


def _check_engine(env_id: str, spec: EnvSpec) -> None:
    for extra, package in ENGINES.items():
        needs_it = str(spec.entry_point).startswith(f"gymnasium.envs.{extra}")
        if needs_it and not importlib.util.find_spec(package):
            raise missing_extra(env_id, extra)


def _is_from(module: ModuleType, maker: object, spec: EnvSpec | None) -> bool:
    """Whether the module registered this, so that my_file:Taxi is never somebody else's Taxi."""
    if spec is None:
        return False
    if spec.entry_point is maker:
        return True
    if isinstance(spec.entry_point, str):
        home = spec.entry_point.partition(":")[0]
    else:
        home = str(getattr(spec.entry_point, "__module__", ""))
    return home == module.__name__ or home.startswith(f"{module.__name__}.")


def _import_from_here(module: str) -> ModuleType:
    here = str(Path.cwd())
    if here not in sys.path:
        sys.path.insert(0, here)
    importlib.invalidate_caches()  # the file may be newer than this process
    package = module.partition(".")[0]
    if not package or not _can_import(package):
        remedy = "For my_game.py here, write my_game:MyGame-v0 or my_game:MyClass."
        raise UsageError(f"There is no module {module!r}, installed or in this folder. {remedy}")
    return importlib.import_module(module)


def _can_import(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _look_up(env_id: str) -> EnvSpec | None:
    """An id with no version means the newest."""
    if env_id in gymnasium.registry:
        return gymnasium.registry[env_id]
    try:
        namespace, name, version = parse_env_id(env_id)
    except gymnasium.error.Error:
        return None
    if version is not None:
        return None
    newest = find_highest_version(namespace, name)
    return gymnasium.registry.get(f"{env_id}-v{newest}")


def is_atari(spec: EnvSpec) -> bool:
    return str(spec.entry_point).startswith("ale_py")


def is_minigrid(spec: EnvSpec) -> bool:
    return str(spec.entry_point).startswith("minigrid")
