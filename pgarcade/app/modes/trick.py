"""The log-derivative trick, shown on a few real games."""

from dataclasses import replace

from pgarcade.app.modes.mode import PagedMode
from pgarcade.data import messages
from pgarcade.data.records.questions import Refusal
from pgarcade.data.records.trick import AskShortGames, ShortGames
from pgarcade.data.settings.job import Source
from pgarcade.render.figures.trick import PAGES, Trick, TrickPage
from pgarcade.render.view import Table, View
from pgarcade.runs.hub import Hub
from pgarcade.text import score

ANIMATION_SECONDS = 4.0  # of each page
GAMES_IN_A_ROW = 8  # of the terminal's table


class TrickMode(PagedMode[TrickPage]):
    def __init__(self, hub: Hub, source: Source, seed: int) -> None:
        super().__init__(PAGES)
        self._hub = hub
        self.games: ShortGames | None = None
        self._progress = 0.0  # of this page's animation, from 0 to 1
        self._failure: messages.Failed | None = None
        self._handle = hub.open(messages.Load(source), self._hear)
        question = AskShortGames(source.milestone, seed)
        self._handle.send(messages.Ask(key=question, question=question))

    def _hear(self, event: object) -> None:
        match event:
            case messages.Answer(_, ShortGames() as games):
                self.games = games
            case messages.Answer(_, Refusal(text)):
                self._failure = messages.Failed(text)
            case messages.Failed():
                self._failure = event

    @property
    def failure(self) -> messages.Failed | None:
        return self._failure

    @property
    def settled(self) -> bool:
        return self.games is not None

    @property
    def moving(self) -> bool:
        return self.settled and self._progress < 1

    def tick(self, seconds: float) -> None:
        if self.settled:
            self._progress = min(self._progress + seconds / ANIMATION_SECONDS, 1)

    def rewind(self) -> None:
        self._progress = 0.0

    def open_page(self, page: int) -> None:
        super().open_page(page)
        self.rewind()

    def view(self) -> View:
        return self._view_at(self._progress)

    def portrait(self) -> View:
        return self._view_at(1)

    def _view_at(self, progress: float) -> View:
        view = View("The trick", self.page, PAGES, game="catch")
        if self._failure:
            return replace(view, failure=self._failure.text)
        if not self.games:
            return view
        figure = Trick(self.games, self.page, progress)
        return replace(view, figure=figure, table=_table(self.games), lines=figure.in_words())

    def close(self) -> None:
        self._hub.release([self._handle], reusable=True)


def _table(games: ShortGames) -> Table:
    """For the terminal."""
    rows = []
    for first in range(0, len(games.scores), GAMES_IN_A_ROW):
        some = range(first, first + GAMES_IN_A_ROW)
        rows.append(("game", *(str(game + 1) for game in some)))
        rows.append(("score R", *(score(games.scores[game]) for game in some)))
        rows.append(("P, updated", *(f"×{games.ratios[game]:.2f}" for game in some)))
    return Table(tuple(rows), signed=True)
