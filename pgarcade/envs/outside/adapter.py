"""Any Gymnasium environment, as a batch.

The adapter surveys the environment, shares its copies among hosts, and joins their answers.
"""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import gymnasium
import numpy as np

from pgarcade.data.settings.cores import usable_cores
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.observations import seen
from pgarcade.envs.outside import opengl, pixels
from pgarcade.envs.outside.copies import Copies
from pgarcade.envs.outside.guard import STARTING_PATIENCE, Guard
from pgarcade.envs.outside.hosts import ChildHost, Host, LocalHost
from pgarcade.envs.outside.keeper import Keeper
from pgarcade.envs.outside.survey import Survey, survey
from pgarcade.envs.outside.vector import VectorCopies, has_vector_form
from pgarcade.errors import PgarcadeError, RunError, UsageError

SLOW_SECONDS = 1e-3  # a step that takes this long is worth the trip to another process
MOST_WORKERS = 8  # unless more are asked for
T = TypeVar("T")


class Adapter(BatchEnv):
    """Each copy has its own seed and random streams, so where it runs changes no result."""

    def __init__(self, settings: EnvSettings, copies: int, watched: bool = False) -> None:
        self.copies = copies
        self._guard = Guard(settings.env, settings.step_timeout)
        self._hosts: list[Host] = []
        self._shares: list[slice] = []  # the copies that each host has
        try:
            self.found = self._survey(settings)
            self.info = self.found.info
            if watched and self.found.needs_opengl and not opengl.works():
                self.info = replace(self.info, no_picture=opengl.NO_OPENGL)
            self._watched = watched and self.info.has_own_picture and not self.info.no_picture
            self._open()
        except PgarcadeError as error:
            self.close()
            raise UsageError(str(error)) from error

    def _survey(self, settings: EnvSettings) -> Survey:
        def survey_here() -> Survey:
            return survey(settings, spec=None, in_company=True, doing=self._guard.doing)

        try:
            return self._guard.call(survey_here)
        except RunError as error:
            if self._guard.busy:  # it hung
                raise
            # One that allows a single instance, or sets signal handlers, can only run in a child.
            try:
                return self._survey_in_a_child(settings)
            except RunError:
                raise error from error.__cause__

    def _survey_in_a_child(self, settings: EnvSettings) -> Survey:
        env_id = settings.env.rpartition(":")[2]
        registered = gymnasium.registry.get(env_id)
        self._hosts = [ChildHost(self._guard.doing)]
        try:
            (found,) = self._ask(Keeper.survey_alone, [(settings, registered)], imports=True)
        finally:
            self._end_hosts()
        return replace(found, info=replace(found.info, isolated=True))

    def _choose_workers(self) -> int:
        if self.info.isolated:
            return self.copies
        if self.found.settings.workers:
            return min(self.copies, self.found.settings.workers)
        if self.found.step_seconds > SLOW_SECONDS:
            return min(self.copies, usable_cores(), MOST_WORKERS)
        return 1

    def _open(self) -> None:
        workers = self._choose_workers()
        try:
            self._start_hosts(workers)
        except RunError as error:
            if workers == 1:
                raise
            if self.info.isolated:
                raise RunError(f"{error} If only one can run at a time, add --envs 1.") from error
            if self.found.settings.workers or self._guard.busy:
                raise
            # The workers were our own idea, and it cannot be sent to another process.
            self._end_hosts()
            self._start_hosts(workers=1)

    def _start_hosts(self, workers: int) -> None:
        edges = [self.copies * worker // workers for worker in range(workers + 1)]
        self._shares = [slice(start, stop) for start, stop in itertools.pairwise(edges)]

        needs_main_thread = self._watched and self.found.needs_opengl and opengl.NEEDS_MAIN_THREAD
        in_children = workers > 1 or self.info.isolated or needs_main_thread
        if in_children:
            self._hosts = [ChildHost(self._guard.doing) for _ in range(workers)]
        else:
            self._hosts = [LocalHost(self._guard.doing)]

        kind = VectorCopies if has_vector_form(self.found) else Copies
        cannot_hang = kind is VectorCopies or _is_plain_arithmetic(self.found)
        self._trusted = cannot_hang and not in_children
        numbers = range(self.copies)
        arguments = [(kind, self.found, numbers[share], self._watched) for share in self._shares]
        self._ask(Keeper.hold, arguments, imports=True)
        self._ask_all(Keeper.open)

    def _ask(
        self,
        method: Callable[..., T],
        arguments: Sequence[tuple[object, ...]],
        imports: bool = False,
    ) -> list[T]:
        """Call a Keeper's method on the first hosts: one for each tuple of arguments.

        With `imports`, a host may have to import the environment first, and gets longer.
        """
        hosts = self._hosts[: len(arguments)]

        def ask_and_wait() -> list[T]:
            if imports:
                self._guard.doing("its import", STARTING_PATIENCE)
            for host, its_arguments in zip(hosts, arguments, strict=False):
                host.ask(method, *its_arguments)
            return [host.answer() for host in hosts]

        return self._guard.call(ask_and_wait)

    def _ask_all(self, method: Callable[[Keeper], None]) -> None:
        self._ask(method, [() for _ in self._hosts])

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        arguments: list[tuple[list[int] | None]] = [(None,) for _ in self._shares]
        if seed is not None:
            seeds = [seed + copy // group for copy in range(self.copies)]
            arguments = [(seeds[share],) for share in self._shares]
        return np.concatenate(self._ask(Keeper.reset, arguments))

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        if self._trusted:
            (host,) = self._hosts
            host.ask(Keeper.step, actions, active)
            return host.answer()
        if active is None:
            parts = self._ask(Keeper.step, [(actions[share], None) for share in self._shares])
        else:
            arguments = [(actions[share], active[share]) for share in self._shares]
            parts = self._ask(Keeper.step, arguments)
        return _joined(parts)

    def view(self, observations: np.ndarray) -> np.ndarray:
        frame_width = self.info.shape[-1] // self.info.frames
        newest_frame = seen(observations)[..., -frame_width:]
        if self.info.sees_pixels:
            return pixels.to_rgb(newest_frame)
        return pixels.state_picture(newest_frame)

    def own_pictures(self, most: int) -> list[np.ndarray]:
        if not self._watched:
            return []
        (pictures,) = self._ask(Keeper.render, [(most,)])
        if not pictures:  # it failed to draw, and is not asked again
            self._watched = False
        return pictures

    def _end_hosts(self) -> None:
        while self._hosts:
            self._hosts.pop().end()

    def close(self) -> None:
        if not self._guard.busy:
            with contextlib.suppress(PgarcadeError):  # the run is over either way
                self._ask_all(Keeper.close)
        self._end_hosts()
        self._guard.close()
        self._guard.busy = True  # so that closing again asks nothing of the ended thread


def _is_plain_arithmetic(found: Survey) -> bool:
    """Gymnasium's classic control, as it comes, cannot hang or fail. So its steps need no guard."""
    is_classic = found.comes_from("gymnasium.envs.classic_control")
    return is_classic and not found.settings.env_args and not found.info.sees_pixels


def _joined(parts: list[Transition]) -> Transition:
    """The hosts' steps, as one step of all the copies."""
    if len(parts) == 1:
        return parts[0]
    finals = [part.final_observations for part in parts if part.final_observations is not None]
    return Transition(
        observations=np.concatenate([part.observations for part in parts]),
        rewards=np.concatenate([part.rewards for part in parts]),
        terminated=np.concatenate([part.terminated for part in parts]),
        truncated=np.concatenate([part.truncated for part in parts]),
        final_observations=np.concatenate(finals) if finals else None,
    )
