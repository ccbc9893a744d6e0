"""What an Atari id and its arguments ask for, and whether ALE's vector environment can give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ale_py import roms
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.rules import Rule, between, switch
from pgarcade.errors import unknown

STANDARD_SKIP = 4  # frames for each action
STANDARD_STICKINESS = 0.25  # the chance that a frame repeats the last action
NO_LIMIT = 10**9  # frames
# What `gymnasium.make` gives where neither the id nor its arguments say.
DEFAULTS: dict[str, object] = {
    "frameskip": STANDARD_SKIP,
    "repeat_action_probability": STANDARD_STICKINESS,
    "full_action_space": False,
    "max_num_frames_per_episode": None,
    "noop_max": 30,  # the vector environment's own
}
# Arguments that the vector environment lacks, each with the values that it plays anyway.
FIXED: dict[str, tuple[object, ...]] = {
    "mode": (None,),
    "difficulty": (None,),
    "obs_type": ("rgb", "grayscale"),
    "continuous": (False,),
    "continuous_action_threshold": (0.5,),
    "sound_obs": (False,),
}
KNOWN = (*DEFAULTS, *FIXED, "game", "max_episode_steps")


@dataclass(frozen=True)
class AtariRules:
    game: str
    frameskip: int  # frames for each of the policy's actions
    repeat_action_probability: float
    full_action_space: bool
    noop_max: int
    max_frames: int
    time_limit: int  # in the policy's steps; 0 if only frames are limited
    steps_per_action: int  # of `gymnasium.make`'s environment, for each of the policy's actions


def fits_vector_env(spec: EnvSpec, env_args: Mapping[str, object]) -> bool:
    asked = _asked(spec, env_args)
    asks_for_a_variant = any(
        value not in FIXED[name] for name, value in asked.items() if name in FIXED
    )
    skips_at_random = isinstance(asked["frameskip"], tuple)
    if asks_for_a_variant or skips_at_random or spec.additional_wrappers:
        return False
    return "game" in asked


def read_rules(spec: EnvSpec, env_args: Mapping[str, object]) -> AtariRules:
    asked = _asked(spec, env_args)
    strange = asked.keys() - KNOWN
    if strange:
        raise unknown("Atari argument", min(strange), KNOWN)

    def checked(name: str, rule: Rule) -> Any:
        return rule(name, asked[name])

    frameskip = checked("frameskip", between(1, 16, int))
    max_frames = NO_LIMIT
    if asked["max_num_frames_per_episode"]:
        max_frames = checked("max_num_frames_per_episode", between(100, NO_LIMIT, int))
    time_limit = 0
    if asked["max_episode_steps"] not in (None, -1):  # to Gymnasium, −1 is no limit
        time_limit = checked("max_episode_steps", between(1, NO_LIMIT, int))
        max_frames = min(max_frames, time_limit * frameskip)

    # If `gymnasium.make` gives every frame, whoever plays it must hold each action.
    steps_per_action = 1
    skip_when_made = env_args.get("frameskip", spec.kwargs.get("frameskip"))
    if skip_when_made == 1:
        steps_per_action = frameskip
    return AtariRules(
        game=checked("game", _game),
        frameskip=frameskip,
        repeat_action_probability=checked("repeat_action_probability", between(0, 1)),
        full_action_space=checked("full_action_space", switch),
        noop_max=checked("noop_max", between(0, 100, int)),
        max_frames=max_frames,
        time_limit=time_limit,
        steps_per_action=steps_per_action,
    )


def _game(name: str, value: object) -> str:
    if value not in roms.get_all_rom_ids():
        raise unknown(f"Atari {name}", value, roms.get_all_rom_ids())
    return str(value)


def _asked(spec: EnvSpec, env_args: Mapping[str, object]) -> dict[str, object]:
    """The defaults, under the id's own arguments, under the run's."""
    registered = {**spec.kwargs, "max_episode_steps": spec.max_episode_steps}
    registered.pop("render_mode", None)  # pgarcade chooses it
    if _is_older_stock_id(spec):
        registered["frameskip"] = STANDARD_SKIP
    return {**DEFAULTS, **registered, **env_args}


def _is_older_stock_id(spec: EnvSpec) -> bool:
    """Such as Pong-v4 and PongNoFrameskip-v4, which by custom are played with the standard skip."""
    game = str(spec.kwargs.get("game")).replace("_", "")
    is_named_for_game = spec.name.removesuffix("NoFrameskip").lower() == game
    return is_named_for_game and spec.namespace is None and spec.version in (0, 4)
