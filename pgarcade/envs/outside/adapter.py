"""Any Gymnasium environment, as a batch."""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from pgarcade.data.settings.cores import usable_cores
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.observations import seen
from pgarcade.envs.outside import opengl, pixels
from pgarcade.envs.outside.copies import Copies
from pgarcade.envs.outside.guard import Guard
from pgarcade.envs.outside.hosts import ChildHost, Host
from pgarcade.envs.outside.survey import Survey, survey
from pgarcade.envs.outside.vector import VectorCopies, has_vector_form
from pgarcade.errors import PgarcadeError, RunError, UsageError

SLOW_SECONDS = 1e-3  # a step that takes this long is worth the trip to another process
MOST_WORKERS = 8  # unless more are asked for


class Adapter(BatchEnv):
    """Each copy has its own seed and random streams, so where it runs changes no result."""

    def __init__(self, settings: EnvSettings, copies: int, watched: bool = False) -> None:
        self.copies = copies
        self._guard = Guard(settings.env, settings.step_timeout)
        self._hosts: list[Host] = []
        self._shares: list[slice] = []  # the copies that each host has
        try:
            self.found = found = self._survey(settings)
            self.info = found.info
            if watched and found.needs_opengl and not opengl.works():
                self.info = replace(found.info, no_picture=opengl.NO_OPENGL)
            self._watched = watched and self.info.has_own_picture and not self.info.no_picture
            self._open(found, self._workers(found))
        except PgarcadeError as error:
            self.close()
            raise UsageError(str(error)) from error

    def _survey(self, settings: EnvSettings) -> Survey:
        """One that allows a single instance, or sets signal handlers, can only run in a child."""
        try:
            return self._guard.call(lambda: survey(settings, None, True, self._guard.doing))
        except RunError as error:
            if self._guard.busy:
                raise
            self._hosts = [ChildHost(self._guard.doing)]
            registered = gymnasium.registry.get(settings.env.rpartition(":")[2])
            try:
                (found,) = self._ask(survey, [(settings, registered, False)], patience=4)
            except RunError:
                raise error from error.__cause__
            finally:
                self._hosts.pop().end()
            return replace(found, info=replace(found.info, isolated=True))

    def _workers(self, found: Survey) -> int:
        if found.info.isolated:
            return self.copies
        chosen = min(usable_cores(), MOST_WORKERS) if found.step_seconds > SLOW_SECONDS else 1
        return min(self.copies, found.settings.workers or chosen)

    def _open(self, found: Survey, workers: int) -> None:
        draws_away = self._watched and found.needs_opengl and opengl.NEEDS_MAIN_THREAD
        away = workers > 1 or found.info.isolated or draws_away
        edges = [self.copies * each // workers for each in range(workers + 1)]
        self._shares = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._hosts = [(ChildHost if away else Host)(self._guard.doing) for _ in self._shares]
        kind = VectorCopies if has_vector_form(found) else Copies
        self._trusted = kind is VectorCopies and not away
        numbers = [range(share.start, share.stop) for share in self._shares]
        try:
            self._ask(kind, [(found, each, self._watched) for each in numbers], patience=4)
            self._ask("open", [()] * workers)
        except RunError as error:
            if found.info.isolated and workers > 1:
                raise RunError(f"{error} If only one can run at a time, add --envs 1.") from error
            if workers == 1 or found.info.isolated or found.settings.workers or self._guard.busy:
                raise
            self._end_hosts()
            self._open(found, workers=1)  # it cannot be sent to another process

    def _ask(self, what: str | Callable[..., Any], each: list[tuple], patience: float = 1) -> list:
        """Put the same request to the first hosts, with arguments for each."""

        def ask_all() -> list:
            if patience > 1:
                self._guard.doing("its import", patience)
            for host, arguments in zip(self._hosts, each, strict=False):
                host.ask(what, *arguments)
            return [host.answer() for host in self._hosts[: len(each)]]

        return self._guard.call(ask_all)

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        seeds = [] if seed is None else [seed + copy // group for copy in range(self.copies)]
        return np.concatenate(self._ask("reset", [(seeds[s] or None,) for s in self._shares]))

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        if self._trusted:  # Gymnasium's own arithmetic cannot hang, and needs no guard
            self._hosts[0].ask("step", actions, active)
            return self._hosts[0].answer()
        shares = [(actions[s], None if active is None else active[s]) for s in self._shares]
        parts = self._ask("step", shares)
        if len(parts) == 1:
            return parts[0]
        observations, rewards, terminated, truncated, finals = zip(*parts, strict=True)
        cut = [each for each in finals if each is not None]
        joined = map(np.concatenate, (observations, rewards, terminated, truncated))
        return Transition._make([*joined, np.concatenate(cut) if cut else None])

    def view(self, observations: np.ndarray) -> np.ndarray:
        info = self.info
        newest = seen(observations)[..., -(info.shape[-1] // info.frames) :]
        return pixels.to_rgb(newest) if info.sees_pixels else pixels.state_picture(newest)

    def own_pictures(self, most: int) -> list[np.ndarray]:
        pictures = self._ask("render", [(most,)])[0] if self._watched else []
        self._watched = bool(pictures)
        return pictures

    def _end_hosts(self) -> None:
        while self._hosts:
            self._hosts.pop().end()

    def close(self) -> None:
        if not self._guard.busy:
            with contextlib.suppress(PgarcadeError):  # the run is over either way
                self._ask("close", [()] * len(self._hosts))
        self._end_hosts()
        self._guard.close()
        self._guard.busy = True
