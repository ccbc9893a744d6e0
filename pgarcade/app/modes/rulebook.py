"""The rules that a mode's runs play by, and the changes that a person makes to them."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from pgarcade.app.modes.runners import Runners
from pgarcade.data import messages
from pgarcade.envs.games.rules import Rules
from pgarcade.envs.live_rules import rules_of
from pgarcade.errors import UsageError
from pgarcade.inspector.watched_run import WatchedRun


class Conditions(NamedTuple):
    rules: Rules
    is_frozen: bool


class Rulebook:
    """A change shows here at once, before any worker has heard of it."""

    def __init__(self, runners: Runners, learns: bool) -> None:
        """It is made once the first run is ready, and follows that run."""
        self._runners = runners
        self.learns = learns
        self._in_force = self._conditions_of(runners.all[0])
        self.first_rules = self.rules
        self.has_changed = False
        self._unconfirmed: deque[Conditions] = deque()  # sent to the workers, oldest first
        self._earlier: list[Rules] = []  # what `undo` goes back to, latest last

    def _conditions_of(self, run: WatchedRun) -> Conditions:
        assert run.spec
        rules = rules_of(run.spec)
        if self.learns:
            return Conditions(rules, run.spec.frozen)
        return Conditions(rules.for_scoring(), is_frozen=False)

    @property
    def rules(self) -> Rules:
        return self._in_force.rules

    @property
    def is_frozen(self) -> bool:
        return self._in_force.is_frozen

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def settled(self) -> bool:
        return not self._unconfirmed

    def hear(self, run: WatchedRun, event: object) -> None:
        if run is not self._runners.all[0]:
            if isinstance(event, messages.Ready) and not self.learns:
                self._bring_up_to_date(run)
            return
        if isinstance(event, messages.Ready | messages.Failed | messages.Finished):
            self._unconfirmed.clear()
        elif not isinstance(event, messages.Changed | messages.Played):
            return
        reported = self._conditions_of(run)
        if self._unconfirmed and reported == self._unconfirmed[0]:
            self._unconfirmed.popleft()
        if not self._unconfirmed:
            self._in_force = reported  # a script or a settings file can change them too

    def _bring_up_to_date(self, run: WatchedRun) -> None:
        """A replay that opens after a change begins under the rules that it was saved with."""
        changes = differences(self._conditions_of(run).rules, self.rules)
        if changes:
            self._runners.handles[run].send(messages.Change({"env_args": changes}))

    def change(self, changes: Mapping[str, object]) -> None:
        before = self.rules
        after = before.changed(changes)
        if after != before:
            self._put_in_force(after)
            self._earlier.append(before)

    def undo(self) -> None:
        if not self._earlier:
            raise UsageError("There is no change to undo.")
        self._put_in_force(self._earlier[-1])
        self._earlier.pop()

    def toggle_frozen(self) -> None:
        is_frozen = not self.is_frozen
        self._send({"frozen": is_frozen}, Conditions(self.rules, is_frozen))

    def _put_in_force(self, rules: Rules) -> None:
        changes = differences(self.rules, rules)
        if changes:
            self._send({"env_args": changes}, Conditions(rules, self.is_frozen))

    def _send(self, settings: dict[str, object], conditions: Conditions) -> None:
        self._runners.change_all(settings)
        self._unconfirmed.append(conditions)
        self._in_force = conditions
        self.has_changed = True


def differences(before: Rules, after: Rules) -> dict[str, object]:
    """The rules that are not as they were, with their new values."""
    return {name: new for name, new in after.values().items() if new != getattr(before, name)}
