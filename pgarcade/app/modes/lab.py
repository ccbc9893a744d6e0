"""The lab, live. Its sums run on a thread, and the screen reads only their finished results."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from pgarcade.app.modes.lab_estimators import EstimatorsPage
from pgarcade.app.modes.lab_theorem import TheoremPage
from pgarcade.app.modes.mode import PagedMode
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector.inspection import next_gamma
from pgarcade.inspector.lab_figures import Hillside, checked_maze, steps_to_exit, walk, world
from pgarcade.lab.exact import softmax
from pgarcade.lab.learners import UPDATES, Climbers, Learners
from pgarcade.lab.maze_problem import maze
from pgarcade.lab.mdp import MDP
from pgarcade.lab.study import EPISODES, SHORT_GAMMA, Study
from pgarcade.render.chart import Chart, Series
from pgarcade.render.figures import Corridor
from pgarcade.render.palette import MARKERS
from pgarcade.render.view import Table, View
from pgarcade.text import figure

PageName = Literal["theorem", "estimators", "learning"]
PAGES: tuple[PageName, ...] = ("theorem", "estimators", "learning")
WALK_SECONDS = 0.4  # between the steps of the walker in the picture
LEAN_STEP = 0.5  # of a logit
MOST_LEAN = 4
LEAST_PROBABILITY = 1e-6
ROUND = 200  # episodes sampled between two redraws


class LabMode(PagedMode[PageName]):
    def __init__(self, study: Study, episodes: int, seed: int = 0) -> None:
        super().__init__(PAGES)
        self.episodes_wanted = episodes
        self.seed = seed
        self.paused = False
        self.races_natural_gradient = False  # in place of Q-learning
        self._rng = np.random.default_rng(seed)
        self._seconds_since_step = 0.0
        self._thread = ThreadPoolExecutor(1)
        self._work: Future[object] | None = None
        self._closed = False
        self._begin(study)

    def _begin(self, study: Study) -> None:
        """Take a new study. Any work on the old one is left to finish unread."""
        self.study = study
        self._work = None
        self._begin_learning()
        self._theorem = TheoremPage(study)
        self._estimators = EstimatorsPage(study)
        self._hillside = None
        if study.logits.size == 2:  # one choice between two actions, so the value is a curve
            self._hillside = Hillside(study)
        self._steps_to_exit = steps_to_exit(study)
        self._walker_state = int(study.mdp.start.argmax())
        self._choose_walkers_policy()

    def _begin_learning(self) -> None:
        start = self.study.logits if self.study.probs else None
        self.learners: Learners | Climbers
        if self.races_natural_gradient:
            self.learners = Climbers(self.study.solver, self.seed, start)
        else:
            self.learners = Learners(self.study.solver, self.seed, start)
        self._read_learners()

    def _read_learners(self) -> None:
        """Copies, as [update, learner], which the thread cannot change."""
        self.values = np.array(self.learners.values)
        self.chances = np.array(self.learners.chances)

    def _choose_walkers_policy(self) -> None:
        if self.page == "learning":
            self._walkers_solution = self.study.solver.solve(self.learners.logits)
        else:
            self._walkers_solution = self.study.exact

    def _next_work(self) -> Callable[[], object] | None:
        """The next short piece of work for the page on screen, if it needs any."""
        if self._closed:  # the key that leaves the stage is followed by one more tick
            return None
        if self.page == "theorem":
            missing = self._theorem.missing_differences()
            if missing:
                return partial(self._theorem.work_out, missing)
        elif self.page == "estimators":
            episodes_left = self.episodes_wanted - self._estimators.episodes
            if episodes_left > 0:
                return partial(self.study.sample_more, min(ROUND, episodes_left))
        elif len(self.values) <= UPDATES:
            return self.learners.update
        return None

    def tick(self, seconds: float) -> None:
        if not self.paused:
            self._walk(seconds)
        if self._work and self._work.done():
            self._work.result()  # raises whatever the thread did
            self._work = None
            self._estimators.read_study()
            self._read_learners()
            self._choose_walkers_policy()
        if not self._work and not self.paused:
            work = self._next_work()
            if work:
                self._work = self._thread.submit(work)

    def _walk(self, seconds: float) -> None:
        self._seconds_since_step += seconds
        if self._seconds_since_step > WALK_SECONDS:
            self._seconds_since_step = 0
            self._walker_state = walk(
                self.study.mdp, self._walkers_solution, self._walker_state, self._rng
            )

    @property
    def moving(self) -> bool:
        if self._closed:
            return False
        return not self.paused or self._work is not None

    @property
    def complete(self) -> bool:
        if self._work:
            return False
        return self.paused or self._next_work() is None

    def open_page(self, page: int) -> None:
        super().open_page(page)
        self._walkers_solution = self.study.exact

    def scroll(self, by: int) -> None:
        if self.page == "theorem":
            self._theorem.scroll(by)
        else:
            self._estimators.scroll(by)

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def _pose(self, mdp: MDP) -> None:
        self._begin(Study(mdp, self.seed, self.study.probs))

    def restart(self) -> None:
        self.seed += 1
        self._pose(self.study.mdp)

    def switch_rival(self) -> None:
        self.races_natural_gradient = not self.races_natural_gradient
        self.page = "learning"
        self._begin_learning()

    def lean(self, direction: int) -> None:
        """Make the last action likelier (direction 1) or less likely (−1)."""
        logits = self.study.logits[0].copy()
        leaned = logits[-1] + direction * LEAN_STEP
        logits[-1] = np.clip(leaned, logits[0] - MOST_LEAN, logits[0] + MOST_LEAN)
        probabilities = softmax(logits).clip(min=LEAST_PROBABILITY)
        self._begin(Study(self.study.mdp, self.seed, probabilities.tolist()))

    def switch_form(self) -> None:
        mdp = self.study.mdp
        if not mdp.is_average:
            self._pose(mdp.posed("average-reward", None))
        elif mdp.gamma == 1 and not mdp.done.any():  # its undiscounted return would be endless
            self._pose(mdp.posed("start-state", SHORT_GAMMA))
        else:
            self._pose(mdp.posed("start-state", None))

    def slide_gamma(self, direction: int) -> None:
        mdp = self.study.mdp
        if mdp.is_average:
            raise UsageError("The average-reward form has no discount. Press f for the other form.")
        self._pose(mdp.posed(None, next_gamma(mdp.gamma, direction)))

    def theorem_error(self) -> float:
        return self._theorem.largest_error()

    def largest_slope(self) -> float:
        return self._theorem.largest_slope()

    def view(self) -> View:
        study = self.study
        facts = [("value", figure(study.exact.value)), ("best", figure(study.optimum))]
        if study.probs:
            facts.insert(0, (f"p({study.mdp.actions[-1]})", f"{study.probs[-1]:.2f}"))
        status = f"{self.page} · paused" if self.paused else self.page
        view = View(study.title, status, PAGES, facts=tuple(facts))
        if self.page == "theorem":
            return self._theorem_page(view)
        if self.page == "estimators":
            return self._estimators.show(view, self._hillside)
        return self._learning_page(view)

    def _with_world(self, view: View) -> View:
        picture = world(self.study.mdp, self._walkers_solution, self._walker_state)
        return replace(view, figure=picture)

    def _theorem_page(self, view: View) -> View:
        view = self._theorem.show(view)
        if self._hillside and self.study.mdp.states == 1:
            return replace(view, figure=self._hillside.hill())
        if self.study.mdp.level:
            state = self._theorem.top_state
            check = self._theorem.check(state)
            return replace(view, figure=checked_maze(self.study, self._walker_state, state, check))
        return self._with_world(view)

    def _learning_page(self, view: View) -> View:
        chart = _learning_chart(self.values, self.study.optimum)
        view = replace(view, chart=chart, table=self._learning_table())
        if self._steps_to_exit is not None and not self.races_natural_gradient:
            learners = np.column_stack([self.chances[-1], -self.values[-1]])
            corridor = Corridor(self._steps_to_exit, learners, self._walker_state)
            return replace(view, figure=corridor, lines=(Corridor.RULES,))
        if self._hillside:
            return replace(view, figure=self._hillside.hill(chances=self.chances))
        return self._with_world(view)

    def _learning_table(self) -> Table:
        names = self.learners.names
        labels = [f"{MARKERS[index]} {name}" for index, name in enumerate(names)]
        values = [figure(value) for value in (*self.values[-1], self.study.optimum)]
        columns = [["", *labels, "the optimum"], ["value", *values]]
        if self._hillside:
            best_chance = self.study.best_policy[0, -1]
            chances = [f"{chance:.3f}" for chance in (*self.chances[-1], best_chance)]
            columns.append(["p(right)", *chances])
        rows = tuple(zip(*columns, strict=True))
        return Table(rows, series=len(names))

    def close(self) -> None:
        self._closed = True
        self._work = None
        self._thread.shutdown(wait=False, cancel_futures=True)


def maze_lab(settings: RunSpec) -> LabMode:
    """On a run's level, under its rules and its γ."""
    mdp = maze(settings.env_args).posed(form=None, gamma=settings.gamma)
    return LabMode(Study(mdp), EPISODES)


def _learning_chart(values: np.ndarray, optimum: float) -> Chart:
    updates = np.arange(len(values))
    series = [Series("", np.column_stack([updates, of_learner])) for of_learner in values.T]
    return Chart(
        series=tuple(series),
        levels=((optimum, "optimum"),),
        least_width=UPDATES,
        unit="updates",
        measure="exact value",
    )
