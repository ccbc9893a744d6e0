"""The lab on a real network: how near each estimator's gradient is to the true one."""

from dataclasses import replace

from pgarcade.app.modes.mode import Mode
from pgarcade.data import messages as m
from pgarcade.data.records.questions import AskScores, EstimatorScores, Refusal
from pgarcade.data.settings.job import Source
from pgarcade.inspector.inspection import next_gamma
from pgarcade.render.chart import Chart, Series
from pgarcade.render.figures import Compass
from pgarcade.render.view import Table, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import opening
from pgarcade.text import number

PAGES = ("estimators", "trade")
INKS = {"reinforce": 1, "baseline": 3, "to-go": 0, "discounted": 6, "advantage": 4, "group": 5}
INKS |= {"exact": 7, "yours": 2, "critic": 4}
BATCHES = (2, 4, 8, 16, 32, 64, 128, 256)
BATCH, ROUNDS = 16, 50
LEGEND = (
    "Cosine 1 is the true gradient's direction, and 0 is no better than chance. "
    "Right sign: how often a step that mattered was pushed the right way."
)
TRADE = "A low γ cuts the noise but bends the gradient. A larger batch can afford a higher γ."


def halfway_question(source: Source) -> AskScores:
    saved = opening.open_run(source)
    milestone = saved.info.halfway([each.mean_return for each in saved.milestones])
    return AskScores(milestone, None, BATCH, BATCH * ROUNDS, 0)


def rows_of(scores: EstimatorScores) -> tuple[tuple[str, ...], ...]:
    rows: list[tuple[str, ...]] = [("estimator", "cosine", "angle", "variance", "right sign", "")]
    for name, scored in scores.estimators.items():
        cosine = f"{scored.cosine:.2f}±{scored.cosine_error:.2f}"
        variance = number(scored.variance, 1, sign=False)
        right_sign = "·" if scored.right_sign is None else f"{scored.right_sign:.0%}"
        rows.append((name, cosine, f"{scored.angle:.0f}°", variance, right_sign, scored.note))
    return tuple(rows)


def headline(scores: EstimatorScores) -> str:
    return scores.remark or (
        f"A network of {scores.parameters:,} parameters, whose exact return is "
        f"{number(scores.value)}. {scores.episodes:,} episodes, in batches of {scores.batch}."
    )


class NetworkLabMode(Mode):
    def __init__(self, hub: Hub, source: Source | int, asked: AskScores | None = None) -> None:
        super().__init__()
        self._hub, self.page = hub, PAGES[0]
        self.asked = asked or AskScores(-1, None, BATCH, BATCH * ROUNDS, 0)
        self._only = self.asked.only
        self.scores: EstimatorScores | None = None
        self._failure: m.Failed | None = None
        self._final, self._played = False, 0
        self._handle = hub.open(m.Load(source), self._hear)
        self._ask(self.asked)

    def _ask(self, asked: AskScores) -> None:
        """Only for what this page shows, which halves the wait."""
        trade = self.page == "trade"
        self.asked = replace(asked, trade=trade, only=("discounted",) if trade else self._only)
        self._final = False
        self._handle.send(m.Ask(self.asked, self.asked))

    def _hear(self, event: object) -> None:
        match event:
            case m.Answer(key, EstimatorScores() as scores, final) if key == self.asked:
                self._played, self._final = scores.episodes, final
                if final or not self._only:  # a talk's dial must not wobble
                    self.scores = scores
            case m.Answer(_, Refusal(text)):
                self._failure = m.Failed(text)
            case m.Failed():
                self._failure = event

    @property
    def failure(self) -> m.Failed | None:
        return self._failure

    @property
    def settled(self) -> bool:
        return bool(self.scores)

    @property
    def complete(self) -> bool:
        return self._final

    def turn_page(self, by: int) -> None:
        self.open_page(PAGES.index(self.page) + by)

    def open_page(self, page: int = 0) -> None:
        self.page, self.scores = PAGES[page % len(PAGES)], None
        self._ask(self.asked)

    def slide_gamma(self, direction: int) -> None:
        if self.scores:
            now = self.scores.gamma if self.asked.gamma is None else self.asked.gamma
            self._ask(replace(self.asked, gamma=next_gamma(now, direction)))

    def slide_batch(self, direction: int) -> None:
        now = self.asked.batch
        size = next((each for each in BATCHES[::direction] if (each - now) * direction > 0), now)
        self._ask(replace(self.asked, batch=size, episodes=self.asked.episodes // now * size))

    def view(self) -> View:
        view = View("Catch · estimates beside the true gradient", self.page, PAGES)
        if self._failure or not (scores := self.scores):
            wait = f"Playing the same games: {self._played:,} of {self.asked.episodes:,}…"
            return replace(view, lines=(wait,), failure=self._failure.text if self._failure else "")
        view = replace(view, facts=(("γ", f"{scores.gamma:g}"), ("batch", str(scores.batch))))
        if self.page == "trade":
            names = (f"one batch of {scores.batch}: bias and noise", "an endless batch: bias alone")
            series = tuple(Series(n, scores.trade[:, [0, i]]) for i, n in enumerate(names, 1))
            measure = "cosine to the true gradient (1 is perfect)"
            marks, footnotes = ((scores.gamma, "γ"),), (headline(scores),)
            chart = Chart(series, ((0, ""),), marks, 1, "discount γ", True, measure)
            return replace(view, chart=chart, note=TRADE, note_explains=True, footnotes=footnotes)
        table = Table(rows_of(scores), left=(0, 5))
        compass = Compass(scores.estimators, {name: INKS[name] for name in scores.estimators})
        view = replace(view, table=table, figure=compass, footnotes=(LEGEND,))
        return replace(view, note=headline(scores), note_explains=not scores.remark)

    def close(self) -> None:
        self._hub.release([self._handle], reusable=True)
