"""Settle a new run's settings, by looking at its environment and at this machine."""

from collections.abc import Mapping
from typing import Any

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import EnvSettings, RunSpec, clean, only
from pgarcade.envs.catalog import describe_env
from pgarcade.envs.live_rules import check_can_be_scored, with_checked_rules
from pgarcade.learn import device


def plan(options: Mapping[str, Any]) -> tuple[RunSpec, EnvInfo]:
    """Look at the environment and the machine, and settle every setting."""
    given = clean(options)
    asked = EnvSettings(**only(EnvSettings, given))
    info = describe_env(asked)
    chosen = device.choose_device(given.get("device", "auto"), info)
    spec = resolve(given | {"device": chosen}, info)
    if spec.picture_size != asked.picture_size or spec.playfield != asked.playfield:
        # A default has changed what the policy sees.
        info = describe_env(spec)
    spec = with_checked_rules(spec)
    check_can_be_scored(spec)
    return spec, info
