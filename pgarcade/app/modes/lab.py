"""The lab, live. Its sums run on a thread, and the screen reads only their finished results."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.app.modes.mode import Mode
from pgarcade.errors import UsageError
from pgarcade.inspector.inspection import next_gamma
from pgarcade.inspector.lab_figures import Hillside, gradient_clouds, walk, world
from pgarcade.lab.exact import softmax
from pgarcade.lab.learners import UPDATES, Climbers, Learners
from pgarcade.lab.mdp import MDP
from pgarcade.lab.study import BACKWARDS, LEGEND, SHORT_GAMMA, Study
from pgarcade.render.chart import Chart, Series
from pgarcade.render.figures import World
from pgarcade.render.palette import MARKERS
from pgarcade.render.view import Table, View
from pgarcade.text import figure

PAGES = ("theorem", "estimators", "learning")
THEOREM = "∂ρ/∂θ = Σₛ d(s) Σₐ ∂π(s,a)/∂θ · Q(s,a)"
THEOREM_TEX = r"\nabla\rho = \sum_s d(s) \sum_a \nabla\pi(a|s)\; Q(s,a)"
START_TERMS = "ρ is the expected return from the start, and d(s) = Σₜ γᵗ Pr(sₜ = s)."
AVERAGE_TERMS = "ρ is the long-run reward a step, d the stationary distribution, Q differential."
THEOREM_HEADINGS = ("state", "d(s)", "action", "Q(s,a)", "theorem", "finite diff.", "natural")
THEOREM_ROWS = 8
OFF_POLICY_ERRORS = (
    "Off-policy's exact errors: state ratio {state_ratio:.3g}, old advantage {old_advantage:.3g}."
)
WALK_SECONDS = 0.4
MOST_LEAN = 4
ROUND = 200  # episodes sampled between two redraws
LOOK_AHEAD = 60  # rows below the cursor whose finite difference is worked out


class LabMode(Mode):
    def __init__(self, study: Study, episodes: int, seed: int = 0) -> None:
        super().__init__()
        self.wanted, self.seed = episodes, seed
        self.page = "theorem"
        self.paused = self.natural = False
        self._rng, self._walked = np.random.default_rng(seed), 0.0
        self._thread, self._closed = ThreadPoolExecutor(1), False
        self._begin(study)

    def _begin(self, study: Study) -> None:
        """With a new study, which the thread is not working on."""
        self.study = study
        self._begin_learning()
        self.hillside = Hillside(study) if study.logits.size == 2 else None
        self.walker = int(study.mdp.start.argmax())
        states, actions = np.flatnonzero(study.solver.live).tolist(), range(len(study.mdp.actions))
        self.pairs = [(state, action) for state in states for action in actions]
        steepest = np.abs(study.gradient[study.mdp.observation]).max(axis=1) * study.solver.live
        first = (int(steepest.argmax()), 0)
        self.top = self.pairs.index(first) if first in self.pairs else 0  # the theorem's first row
        self.chosen = 0  # the estimator in the cloud
        self._differences: dict[tuple[int, int], float] = {}
        self._work: Future[Any] | None = None
        self._publish()

    def _begin_learning(self) -> None:
        study, kind = self.study, Climbers if self.natural else Learners
        start = study.logits if study.probs else None
        self.learners: Learners | Climbers = kind(study.solver, self.seed, start)
        self.values, self.chances = np.array(self.learners.values), np.array(self.learners.chances)

    def _publish(self) -> None:
        """Only between two pieces of work: in the middle of one, some tallies are behind."""
        study = self.study
        self.sampled, self.table = study.episodes, study.table()
        self.backwards = (study.tallies["ppo"].angle or 0) > 90
        self.clouds = gradient_clouds(study) if self.sampled else []
        self.values, self.chances = np.array(self.learners.values), np.array(self.learners.chances)
        learning = self.page == "learning"
        self._walked_in = study.solver.solve(self.learners.logits) if learning else study.exact

    def _next_work(self) -> Callable[[], object] | None:
        study, differences = self.study, self._differences
        if self._closed:  # the key that leaves the stage is followed by one more tick
            return None
        if self.page == "theorem":
            near = self.pairs[self.top : self.top + LOOK_AHEAD]
            logits = {(int(study.mdp.observation[state]), action): 0 for state, action in near}
            missing = [each for each in logits if each not in differences][:8]
            slope = study.solver.finite_difference
            if missing:
                return lambda: differences.update({e: slope(study.logits, *e) for e in missing})
        elif self.page == "estimators" and self.sampled < self.wanted:
            return lambda: study.sample_more(min(ROUND, self.wanted - self.sampled))
        elif self.page == "learning" and len(self.values) <= UPDATES:
            return self.learners.update
        return None

    def tick(self, seconds: float) -> None:
        self._walked += 0 if self.paused else seconds
        if self._walked > WALK_SECONDS:
            self._walked = 0
            self.walker = walk(self.study.mdp, self._walked_in, self.walker, self._rng)
        if self._work and self._work.done():
            self._work.result()
            self._work = None
            self._publish()
        if not self._work and not self.paused and (work := self._next_work()):
            self._work = self._thread.submit(work)

    @property
    def moving(self) -> bool:
        return not (self._closed or (self.paused and not self._work))

    @property
    def complete(self) -> bool:
        return not self._work and (self.paused or not self._next_work())

    def turn_page(self, by: int) -> None:
        self.open_page(PAGES.index(self.page) + by)

    def open_page(self, page: int = 0) -> None:
        self.page, self._walked_in = PAGES[page % len(PAGES)], self.study.exact

    def scroll(self, by: int) -> None:
        if self.page == "theorem":
            self.top = min(max(self.top + by * len(self.study.mdp.actions), 0), len(self.pairs) - 2)
        else:
            self.chosen = (self.chosen + by) % len(self.study.trials)

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def _pose(self, mdp: MDP) -> None:
        self._begin(Study(mdp, self.seed, self.study.probs))

    def restart(self) -> None:
        self.seed += 1
        self._pose(self.study.mdp)

    def switch_rival(self) -> None:
        self.natural, self.page = not self.natural, "learning"
        self._begin_learning()

    def lean(self, direction: int) -> None:
        logits = self.study.logits[0].copy()
        lowest, highest = logits[0] - MOST_LEAN, logits[0] + MOST_LEAN
        logits[-1] = np.clip(logits[-1] + direction / 2, lowest, highest)
        self._begin(Study(self.study.mdp, self.seed, softmax(logits).clip(1e-6).tolist()))

    def switch_form(self) -> None:
        mdp = self.study.mdp
        if not mdp.is_average:
            self._pose(mdp.posed("average-reward", None))
        else:
            gamma = SHORT_GAMMA if mdp.gamma == 1 and not mdp.done.any() else None
            self._pose(mdp.posed("start-state", gamma))

    def slide_gamma(self, direction: int) -> None:
        mdp = self.study.mdp
        if mdp.is_average:
            raise UsageError("The average-reward form has no discount. Press f for the other form.")
        self._pose(mdp.posed(None, next_gamma(mdp.gamma, direction)))

    def theorem_rows(self, most: int) -> list[tuple[str, ...]]:
        """After a row of headings. States that share their logits show the gradient once."""
        study, mdp = self.study, self.study.mdp
        rows: list[tuple[str, ...]] = [THEOREM_HEADINGS]
        for state, action in self.pairs[self.top : self.top + most]:
            logit = (int(mdp.observation[state]), action)
            difference = self._differences.get(logit)
            slopes = (study.gradient[logit], difference, study.natural_gradient[logit])
            is_first = state == np.argmax(mdp.observation == logit[0])
            shown = map(figure, slopes) if is_first else ("″",) * 3
            d, q = figure(study.exact.d[state]).lstrip("+"), figure(study.exact.q[state, action])
            place = (mdp.labels[state], d) if action == 0 else ("", "")
            rows.append((*place, mdp.actions[action], q, *shown))
        return rows

    def theorem_error(self) -> float:
        """The largest gap between the theorem and a finite difference, of those worked out."""
        known = self._differences.copy()  # the thread may be adding to it
        return max(abs(self.study.gradient[at] - slope) for at, slope in known.items())

    def learning_rows(self) -> list[tuple[str, ...]]:
        values = (*self.values[-1], self.study.optimum)
        names = (*map("{} {}".format, MARKERS, self.learners.names), "the optimum")
        rows = [("", "value"), *zip(names, map(figure, values), strict=True)]
        if not self.hillside:
            return list(rows)
        chances = (f"{p:.3f}" for p in (*self.chances[-1], self.study.best_policy[0, -1]))
        return [(*row, cell) for row, cell in zip(rows, ("p(right)", *chances), strict=True)]

    def chart(self) -> Chart:
        updates = np.arange(len(self.values))
        series = tuple(Series("", np.column_stack([updates, each])) for each in self.values.T)
        levels = ((self.study.optimum, "optimum"),)
        return Chart(series, levels, (), UPDATES, "updates", measure="exact value")

    def view(self) -> View:
        exact, best = figure(self.study.exact.value), figure(self.study.optimum)
        status = f"{self.page} · paused" if self.paused else self.page
        view = View(self.study.title, status, PAGES, facts=(("value", exact), ("best", best)))
        if self.study.probs:
            last = f"p({self.study.mdp.actions[-1]})", f"{self.study.probs[-1]:.2f}"
            view = replace(view, facts=(last, *view.facts))
        if self.page == "learning":
            table = Table(tuple(self.learning_rows()), series=2)
            shown = self.hillside.hill(chances=self.chances) if self.hillside else self._world()
            return replace(view, chart=self.chart(), table=table, figure=shown)
        return self._theorem(view) if self.page == "theorem" else self._estimators(view)

    def _world(self) -> World:
        return world(self.study.mdp, self._walked_in, self.walker)

    def _theorem(self, view: View) -> View:
        mdp = self.study.mdp
        terms = AVERAGE_TERMS if mdp.is_average else START_TERMS
        nudge = "θ is the policy's logits. A finite difference nudges one of them."
        shared = " These states look alike, so they share their logits."
        nudge += shared if len(self.study.logits) < mdp.states else ""
        table = Table(tuple(self.theorem_rows(THEOREM_ROWS)), left=(0, 2))
        critic = (
            "With the compatible critic in place of Q, the gradient differs by "
            f"{self.study.critic_error:.6f}, and the critic's weights are the natural gradient."
        )
        shown = self.hillside.hill() if self.hillside and mdp.states == 1 else self._world()
        view = replace(view, lines=(THEOREM,), maths=(THEOREM_TEX,), note=terms)
        return replace(view, table=table, figure=shown, footnotes=(nudge, critic))

    def _estimators(self, view: View) -> View:
        if not self.clouds:
            return replace(view, lines=("Sampling…",))
        name, *_, note = self.table[self.chosen + 1]
        is_backwards = name == "ppo" and self.backwards
        note = BACKWARDS if is_backwards else f"{name}: {note}"
        errors = OFF_POLICY_ERRORS.format(**self.study.off_policy_errors)
        others = (BACKWARDS, LEGEND) if self.backwards and not is_backwards else (LEGEND,)
        footnotes = (errors, *others) if name == "off-policy" else (*others, errors)
        facts = (*view.facts, ("episodes", f"{self.sampled:,}"))
        view = replace(view, facts=facts, note=note, footnotes=footnotes)
        table = Table(tuple(row[:-1] for row in self.table), chosen=self.chosen)
        hill = self.hillside.hill(name) if self.hillside else None
        return replace(view, table=table, cloud=self.clouds[self.chosen], figure=hill)

    def close(self) -> None:
        self._closed, self._work = True, None
        self._thread.shutdown(wait=False, cancel_futures=True)
