"""The lab on a real network: how near each estimator's gradient is to the true one."""

from dataclasses import replace
from typing import Literal

from pgarcade.app.modes.mode import PagedMode
from pgarcade.app.modes.stepping import next_choice
from pgarcade.data import messages
from pgarcade.data.records.questions import AskScores, EstimatorScores, Refusal
from pgarcade.data.settings.job import Source
from pgarcade.inspector.inspection import next_gamma
from pgarcade.render.chart import Chart, Series
from pgarcade.render.figures.noise import Noise
from pgarcade.render.view import Table, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import opening
from pgarcade.text import number

PageName = Literal["estimators", "trade"]
PAGES: tuple[PageName, ...] = ("estimators", "trade")
# Each estimator's colour, as an index into the palette's series.
INKS = {
    "reinforce": 1,
    "baseline": 3,
    "to-go": 0,
    "discounted": 6,
    "advantage": 4,
    "group": 5,
    "exact": 7,
    "yours": 2,
    "critic": 4,
}
BATCHES = (2, 4, 8, 16, 32, 64, 128, 256)
BATCH = 16  # episodes
ROUNDS = 50  # batches
AVERAGED = 32_000  # episodes, for an estimator that is shown alone, beside its average
LIVE_SECONDS = 9.0  # for all of the arrows to appear
FILM_SECONDS = 4.5  # the same, on an exported page
HEADINGS = ("estimator", "cosine", "angle", "variance", "right sign", "")
LEGEND = (
    "Cosine 1 is the true gradient's direction, and 0 is no better than chance. "
    "Right sign: how often a step that mattered was pushed the right way."
)
TRADE = "A low γ cuts the noise but bends the gradient. A larger batch can afford a higher γ."


def _usual_question(milestone: int) -> AskScores:
    return AskScores(milestone=milestone, gamma=None, batch=BATCH, episodes=BATCH * ROUNDS, seed=0)


def halfway_question(source: Source) -> AskScores:
    """The scores of a half-trained milestone, which still has much to learn."""
    saved = opening.open_run(source)
    mean_returns = [milestone.mean_return for milestone in saved.milestones]
    return _usual_question(saved.info.halfway(mean_returns))


def rows_of(scores: EstimatorScores) -> tuple[tuple[str, ...], ...]:
    rows: list[tuple[str, ...]] = [HEADINGS]
    for name, scored in scores.estimators.items():
        cosine = f"{scored.cosine:.2f}±{scored.cosine_error:.2f}"
        angle = f"{scored.angle:.0f}°"
        variance = number(scored.variance, 1, sign=False)
        right_sign = "·" if scored.right_sign is None else f"{scored.right_sign:.0%}"
        rows.append((name, cosine, angle, variance, right_sign, scored.note))
    return tuple(rows)


def headline(scores: EstimatorScores) -> str:
    if scores.remark:
        return scores.remark
    return (
        f"A network of {scores.parameters:,} parameters, whose exact return is "
        f"{number(scores.value)}. {scores.episodes:,} episodes, in batches of {scores.batch}."
    )


class NetworkLabMode(PagedMode[PageName]):
    def __init__(self, hub: Hub, source: Source | int, asked: AskScores | None = None) -> None:
        """`source` is a saved run, or the number of a run that the worker is training."""
        super().__init__(PAGES)
        self._hub = hub
        self.asked = asked or _usual_question(milestone=-1)
        self._named_estimators = self.asked.only  # a talk names some, and none means all
        self.scores: EstimatorScores | None = None
        self._failure: messages.Failed | None = None
        self._is_final = False
        self._episodes_played = 0
        self._progress = 0.0  # of the arrows' appearing, from 0 to 1
        self._seconds_to_appear = LIVE_SECONDS
        self._handle = hub.open(messages.Load(source), self._hear)
        self._ask(self.asked)

    def _ask(self, question: AskScores) -> None:
        """Ask only for what this page shows, which halves the wait."""
        if self.page == "trade":
            self.asked = replace(question, trade=True, only=("discounted",), averaged=0)
        else:
            names = self._named_estimators
            averaged = AVERAGED if len(names) == 1 else 0
            self.asked = replace(question, trade=False, only=names, averaged=averaged)
        self._is_final = False
        self._handle.send(messages.Ask(key=self.asked, question=self.asked))

    def _hear(self, event: object) -> None:
        match event:
            case messages.Answer(key, EstimatorScores() as scores, final) if key == self.asked:
                self._episodes_played = max(scores.episodes, _averaged_episodes(scores))
                self._is_final = final
                if final or not self._named_estimators:  # a talk's picture must not wobble
                    self.scores = scores
            case messages.Answer(_, Refusal(text)):
                self._failure = messages.Failed(text)
            case messages.Failed():
                self._failure = event

    @property
    def failure(self) -> messages.Failed | None:
        return self._failure

    @property
    def settled(self) -> bool:
        return self.scores is not None

    @property
    def complete(self) -> bool:
        return self._is_final

    @property
    def moving(self) -> bool:
        return self.page == "estimators" and self.scores is not None and self._progress < 1

    def tick(self, seconds: float) -> None:
        if self.moving:
            self._progress = min(self._progress + seconds / self._seconds_to_appear, 1)

    def rewind(self) -> None:
        self._progress = 0.0
        self._seconds_to_appear = FILM_SECONDS

    def open_page(self, page: int) -> None:
        super().open_page(page)
        self.scores = None
        self._ask(self.asked)

    def slide_gamma(self, direction: int) -> None:
        if not self.scores:
            return
        gamma = self.asked.gamma
        if gamma is None:
            gamma = self.scores.gamma  # the run's own
        self._ask(replace(self.asked, gamma=next_gamma(gamma, direction)))

    def slide_batch(self, direction: int) -> None:
        """Change the size of a batch, and keep the number of batches."""
        batch_count = self.asked.episodes // self.asked.batch
        size = next_choice(BATCHES, self.asked.batch, direction)
        self._ask(replace(self.asked, batch=size, episodes=batch_count * size))

    def view(self) -> View:
        return self._view_at(self._progress)

    def portrait(self) -> View:
        return self._view_at(progress=1)

    def _view_at(self, progress: float) -> View:
        view = View("Catch · estimates beside the true gradient", self.page, PAGES)
        if self._failure:
            view = replace(view, failure=self._failure.text)
        scores = self.scores
        if self._failure or not scores:
            wanted = max(self.asked.episodes, self.asked.averaged)
            played = f"{self._episodes_played:,} of {wanted:,}"
            return replace(view, lines=(f"Playing the same games: {played}…",))
        view = replace(view, facts=(("γ", f"{scores.gamma:g}"), ("batch", str(scores.batch))))
        if self.page == "trade":
            return _trade_page(view, scores)
        return _estimators_page(view, scores, progress)

    def close(self) -> None:
        self._hub.release([self._handle], reusable=True)


def _averaged_episodes(scores: EstimatorScores) -> int:
    return max((each.averages[-1].episodes for each in scores.scatters.values()), default=0)


def _games_shown(scores: EstimatorScores, progress: float) -> int:
    """The batches come one by one at first, and then ever faster."""
    batches = _averaged_episodes(scores) / scores.batch
    return scores.batch * round(batches**progress)


def _as_in_the_window(scores: EstimatorScores) -> str:
    """For the terminal, which draws no arrows."""
    if len(scores.scatters) == 1:
        (scatter,) = scores.scatters.values()
        last = scatter.averages[-1]
        return f"The average of {last.episodes:,} games is {last.angle:.0f}° off."
    noises = [
        f"{name} {number(scatter.noise, 1, sign=False)}"
        for name, scatter in scores.scatters.items()
    ]
    return f"Noise: {', '.join(noises)}."


def _estimators_page(view: View, scores: EstimatorScores, progress: float) -> View:
    figure = Noise(
        scatters=scores.scatters,
        inks={name: INKS[name] for name in scores.scatters},
        games=_games_shown(scores, progress),
        batch=scores.batch,
        parameters=scores.parameters,
    )
    return replace(
        view,
        table=Table(rows_of(scores), left=(0, len(HEADINGS) - 1)),
        figure=figure,
        note=headline(scores),
        note_explains=not scores.remark,
        footnotes=(_as_in_the_window(scores), LEGEND),
    )


def _trade_page(view: View, scores: EstimatorScores) -> View:
    # The columns of `trade` are γ, the cosine of one batch, and the cosine of an endless batch.
    one_batch = Series(f"one batch of {scores.batch}: bias and noise", scores.trade[:, [0, 1]])
    endless_batch = Series("an endless batch: bias alone", scores.trade[:, [0, 2]])
    chart = Chart(
        series=(one_batch, endless_batch),
        levels=((0, ""),),
        marks=((scores.gamma, "γ"),),
        least_width=1,
        unit="discount γ",
        legend=True,
        measure="cosine to the true gradient (1 is perfect)",
    )
    return replace(view, chart=chart, note=TRADE, note_explains=True, footnotes=(headline(scores),))
