"""A race, live."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.pacer import Pacer
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskPushes
from pgarcade.data.settings.cores import spare_cores
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import RunError
from pgarcade.export.standings import SUFFIXES, SeedResult, Standings
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.palette import MARKERS
from pgarcade.render.view import Panel, Table, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.races import kept
from pgarcade.runs.races.differences import in_brief
from pgarcade.runs.races.plan import Race
from pgarcade.runs.store import library

RACE_SECONDS = 45  # at pace ×1, if the machine can keep up
MAX_WORKERS = 8
REDRAW_SECONDS = 0.25


class RaceMode(GameMode):
    activity, learns = "race", True

    def __init__(
        self,
        hub: Hub,
        race: Race,
        info: EnvInfo,
        pace: float = 1.0,
        out: tuple[Path, ...] = (),
        labels: Sequence[str] = (),
    ) -> None:
        super().__init__(hub, pace)
        self.pacer = Pacer(self.runners, self.screen)
        self._info, self.steps = info, race.steps(info)
        self._out = list(out)  # written when the race is over
        entrants = race.live_entrants(info)
        self.variants = len(race.variants(info))
        self._differences, self._axis = race.differences(info), race.axis
        self.notices += map(m.Notice, race.remarks(info))
        self._code = kept.fingerprint()
        self._workers = max(1, min(spare_cores() // entrants[0].spec.threads, MAX_WORKERS))
        for index, entrant in enumerate(entrants):
            name = labels[index % self.variants] if labels else entrant.variant
            run = WatchedRun(name, share=1 / len(entrants))
            # The first seed is the one on screen, so it always runs.
            earlier = None if race.fresh or index < self.variants else kept.recall(entrant)
            if earlier:
                run.info, run.spec, run.curves = info, entrant.spec, earlier.curves
                run.finished, run.steps = earlier, earlier.result["steps"]
                self.runners.all.append(run)
            else:
                slot = len(self.runners.handles) % self._workers
                self.runners.add(run, m.Train(entrant.job), slot)
        self._entrants = dict(zip(self.runners.all, entrants, strict=True))
        if recalled := len(self.runners.all) - len(self.runners.handles):
            self.notices.append(m.Notice(f"{recalled} runs were kept from an earlier race."))
        self._age = 0.0
        self._redraw()

    def heard(self, run: WatchedRun, event: object) -> None:
        if isinstance(event, m.Notice) and event.warning:
            event = m.Notice(f"{self._entrants[run].name}: {event.text}", warning=True)
        super().heard(run, event)
        self.pacer.hear(run, event, self.inspection)
        if isinstance(event, m.Finished):
            kept.keep(self._entrants[run], event, self._code)
            self._redraw()

    def tick(self, seconds: float) -> None:
        super().tick(seconds)
        self._age += seconds
        if self._age > REDRAW_SECONDS and not self.paused and not self.standings.finished:
            self._redraw()

    def _redraw(self) -> None:
        runners = []
        for run, entrant in self._entrants.items():
            goal = run.stats.steps_to_goal if run.stats else None
            goal = run.finished.result["steps_to_goal"] if run.finished else goal
            runners.append(SeedResult(run.label, entrant.spec.seed, run.curves, run.steps, goal))
        over = all(run.finished or run.failure for run in self.runners.all)
        self.standings = Standings(
            self._info, runners, self.steps, over, self._differences, self._axis
        )
        self._chart, self._age = self.standings.chart(), 0.0
        heading, *rows = self.standings.table()
        if len(self.runners.all) == self.variants:  # one seed has no median and no interval
            heading, rows = ("", "steps to the goal", heading[-1]), [row[::2] for row in rows]
            rows = [(name, "not yet" if ">" in took else took, mean) for name, took, mean in rows]
        rows = [(f"{MARKERS[i % 8]} {row[0]}", *row[1:]) for i, row in enumerate(rows)]
        self._table = Table((heading, *rows), series=len(rows))
        while over and self._out:
            self._write(self._out.pop(0))

    def play(self, seconds: float) -> None:
        # One worker keeps its own runners level. Several have to be held together from here.
        lead = self.steps / 25 if self._workers > 1 else math.inf
        self.pacer.play(self.shown, seconds, self.steps / RACE_SECONDS, lead)

    def pushes_question(self) -> tuple[object, AskPushes]:
        return self.pacer.pushes_question(self.paused, self.viewer.view.clock)

    @property
    def shown(self) -> list[WatchedRun]:
        first = self.runners.focus - self.runners.focus % self.variants
        return self.runners.all[first : first + self.variants]

    @property
    def complete(self) -> bool:
        return self.settled and self.standings.finished

    def turn_focus(self, by: int) -> None:
        super().turn_focus(by)
        while self.run not in self.runners.handles:
            super().turn_focus(by)
        if self.paused:  # afresh, for this runner
            self.paused = False
            self.set_paused(True)

    @property
    def exports(self) -> dict[str, tuple[str, bool]]:
        return {f"{suffix[1:].upper()} of the curves": (suffix, False) for suffix in SUFFIXES}

    def export(self, suffix: str, progress: bool = False, **choices: object) -> None:
        self._write(library.new_path("exports", self._entrants[self.run].spec, f"-race{suffix}"))

    def _write(self, path: Path) -> None:
        try:
            self.standings.write(path)
            self.notices.append(m.Notice(f"Exported {path}"))
        except RunError as error:
            self.notices.append(m.Notice(str(error), warning=True))

    def _collapsed(self) -> str:
        names = dict.fromkeys(run.label for run in self.runners.all if run.collapsed)
        return f"Collapsed (sure of every move, and wrong): {', '.join(names)}. " if names else ""

    def panel(self, run: WatchedRun) -> Panel | None:
        panel = super().panel(run)
        return panel and replace(panel, series=self.runners.all.index(run) % self.variants)

    def outline(self) -> View:
        title = f"{self._info.title} race" + (f" · {self.run.label}" if self.paused else "")
        status = super().outline().status
        view = View(title, status, chart=self._chart)
        if self.paused:
            return view
        seed = f"seed {self._entrants[self.run].spec.seed} · {status}"
        view = replace(view, status="finished" if self.standings.finished else seed)
        if self.screen.grid or len(self.shown) < 2:
            return view
        note = self._collapsed() + in_brief(self._differences)
        return replace(view, table=self._table, note=note, note_explains=not self._collapsed())
