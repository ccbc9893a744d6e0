"""How long a run will take on this machine, from the speed of its first updates."""

import math

from pgarcade.data.records.steps import UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.remarks import has_tried_settings
from pgarcade.data.settings.spec import RunSpec, Stops
from pgarcade.text import count, duration

TIMED_SECONDS = 3
LONG_SECONDS = 120  # nobody needs warning of a shorter run


class Forecast:
    def __init__(self, stops: Stops, spec: RunSpec, info: EnvInfo) -> None:
        self._stops = stops
        self._typical_steps = info.typical_steps
        self._is_known_to_learn = info.measured and has_tried_settings(spec, info)
        self._first: UpdateStats | None = None  # its time is left out, since it warms up
        self._is_made = False

    def after(self, stats: UpdateStats) -> str:
        """A sentence, once, as soon as the speed of a long run is known. Otherwise nothing."""
        if self._first is None:
            self._first = stats
        seconds = stats.seconds - self._first.seconds
        if self._is_made or seconds < TIMED_SECONDS:
            return ""
        self._is_made = True

        steps_a_second = (stats.steps - self._first.steps) / seconds
        updates_a_second = (stats.updates - self._first.updates) / seconds
        left = self._seconds_left(stats, steps_a_second, updates_a_second)
        to_learn = (self._typical_steps - stats.steps) / steps_a_second
        foreseen = []
        if self._is_known_to_learn and LONG_SECONDS < to_learn < left:
            foreseen.append(f"it should play well in about {duration(to_learn)}")
        if LONG_SECONDS < left < math.inf:
            may_end_sooner = self._stops.until is not None or self._stops.episodes is not None
            roughly = "up to" if may_end_sooner else "about"
            foreseen.append(f"the run will take {roughly} {duration(left)}")
        if not foreseen:
            return ""
        speed = f"At this machine's {count(steps_a_second)} steps a second"
        return f"{speed}, {', and '.join(foreseen)}."

    def _seconds_left(
        self, stats: UpdateStats, steps_a_second: float, updates_a_second: float
    ) -> float:
        """Until the first of the stops that can be foreseen."""
        stops = self._stops
        waits = [math.inf]
        if stops.steps is not None:
            waits.append((stops.steps - stats.steps) / steps_a_second)
        if stops.updates is not None:
            waits.append((stops.updates - stats.updates) / updates_a_second)
        if stops.seconds is not None:
            waits.append(stops.seconds)  # which a resumed run counts afresh
        return min(waits)
