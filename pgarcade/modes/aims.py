"""The lab on a real network: how near each estimator's gradient is to the true one."""

from dataclasses import replace

from pgarcade.data import messages as m
from pgarcade.data.records.questions import Aims, AskAims, Refusal
from pgarcade.data.settings.job import Source
from pgarcade.modes.mode import Mode
from pgarcade.playback.halfway import halfway
from pgarcade.playback.inspection import next_gamma
from pgarcade.render.chart import Chart, Series
from pgarcade.render.figures import Compass
from pgarcade.render.view import Table, View
from pgarcade.runs.hub import Hub
from pgarcade.runs.store import library
from pgarcade.text import number

PAGES = ("estimators", "trade")
INKS = {"reinforce": 0, "baseline": 1, "to-go": 2, "discounted": 3, "advantage": 6, "group": 5}
INKS |= {"exact": 4, "yours": 7}
BATCHES = (2, 4, 8, 16, 32, 64, 128, 256)
BATCH, ROUNDS = 16, 50
LEGEND = (
    "Cosine 1 is the true gradient's direction, and 0 is no better than chance. "
    "Right sign: how often a step that mattered was pushed the right way."
)
TRADE = "A low γ cuts the noise but bends the gradient. A larger batch can afford a higher γ."


def halfway_question(source: Source) -> AskAims:
    saved = library.open_run(source)
    milestone = halfway([each.mean_return for each in saved.milestones], saved.info)
    return AskAims(milestone, None, BATCH, BATCH * ROUNDS, 0)


def rows_of(aims: Aims) -> tuple[tuple[str, ...], ...]:
    rows = [
        (
            name,
            f"{aim.cosine:.2f}±{aim.cosine_error:.2f}",
            f"{aim.angle:.0f}°",
            number(aim.variance, 1, sign=False),
            "·" if aim.right_sign is None else f"{aim.right_sign:.0%}",
            aim.note,
        )
        for name, aim in aims.estimators.items()
    ]
    return ("estimator", "cosine", "angle", "variance", "right sign", ""), *rows


def headline(aims: Aims) -> str:
    return aims.remark or (
        f"A network of {aims.weights:,} weights, whose exact return is {number(aims.value)}. "
        f"{aims.episodes // aims.batch} batches of {aims.batch} episodes."
    )


class AimsMode(Mode):
    def __init__(self, hub: Hub, source: Source | int, asked: AskAims | None = None) -> None:
        super().__init__()
        self._hub, self.page = hub, PAGES[0]
        self.asked = asked or AskAims(-1, None, BATCH, BATCH * ROUNDS, 0)
        self._only = self.asked.only
        self.aims: Aims | None = None
        self._failure: m.Failed | None = None
        self._final = False
        self._handle = hub.open(m.Load(source), self._hear)
        self._ask(self.asked)

    def _ask(self, asked: AskAims) -> None:
        """Only for what this page shows, which halves the wait."""
        trade = self.page == "trade"
        self.asked = replace(asked, trade=trade, only=("discounted",) if trade else self._only)
        self._final = False
        self._handle.send(m.Ask(self.asked, self.asked))

    def _hear(self, event: object) -> None:
        match event:
            case m.Answer(key, Aims() as aims, final) if key == self.asked:
                self.aims, self._final = aims, final
            case m.Answer(_, Refusal(text)):
                self._failure = m.Failed(text)
            case m.Failed():
                self._failure = event

    def tick(self, seconds: float) -> None:
        pass

    @property
    def failure(self) -> m.Failed | None:
        return self._failure

    @property
    def settled(self) -> bool:
        return bool(self.aims)

    @property
    def complete(self) -> bool:
        return self._final

    def turn_page(self, by: int) -> None:
        self.open_page(PAGES.index(self.page) + by)

    def open_page(self, page: int = 0) -> None:
        self.page, self.aims = PAGES[page % len(PAGES)], None
        self._ask(self.asked)

    def slide_gamma(self, direction: int) -> None:
        if self.aims:
            now = self.aims.gamma if self.asked.gamma is None else self.asked.gamma
            self._ask(replace(self.asked, gamma=next_gamma(now, direction)))

    def slide_batch(self, direction: int) -> None:
        now = self.asked.batch
        size = next((each for each in BATCHES[::direction] if (each - now) * direction > 0), now)
        self._ask(replace(self.asked, batch=size, episodes=self.asked.episodes // now * size))

    def view(self) -> View:
        view = View("Catch · estimates beside the true gradient", self.page, PAGES)
        if self._failure or not (aims := self.aims):
            return replace(
                view, lines=("Solving…",), failure=self._failure.text if self._failure else ""
            )
        view = replace(view, facts=(("γ", f"{aims.gamma:g}"), ("batch", str(aims.batch))))
        if self.page == "trade":
            names = (f"one batch of {aims.batch}: bias and noise", "an endless batch: bias alone")
            series = tuple(Series(n, aims.trade[:, [0, i]]) for i, n in enumerate(names, 1))
            measure = "cosine to the true gradient (1 is perfect)"
            chart = Chart(series, ((0, ""),), ((aims.gamma, "γ"),), 1, "discount γ", True, measure)
            return replace(view, chart=chart, note=TRADE, footnotes=(headline(aims),))
        return replace(
            view,
            table=Table(rows_of(aims), left=(0, 5)),
            figure=Compass(
                aims.estimators, {name: INKS[name] for name in aims.estimators}, bool(self._only)
            ),
            note=headline(aims),
            footnotes=(LEGEND,),
        )

    def close(self) -> None:
        self._hub.release([self._handle], reusable=True)
