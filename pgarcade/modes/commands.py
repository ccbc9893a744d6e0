"""Every key of every show. The terminal, the window, the help and talk scripts share this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pgarcade.modes.game import Session
from pgarcade.modes.lab import LabShow
from pgarcade.modes.mode import Show
from pgarcade.modes.play import PlaySession
from pgarcade.modes.race import RaceSession
from pgarcade.modes.replay import ReplaySession
from pgarcade.modes.rewards import RewardsShow
from pgarcade.modes.train import LearningSession, TrainSession

FAR = 10**9
GLYPHS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc", "-": "−"}
GLYPHS |= {"pagedown": "PgDn", "pageup": "PgUp", "shift+tab": "", "=": ""}


@dataclass(frozen=True)
class Key:
    names: dict[str, Any]  # for each key's name, what it passes to `act`; None passes nothing
    label: str  # for the footer; empty leaves it to the help
    help: str
    act: Callable[..., object]
    kind: Any = Show
    when: Callable[[Any], object] = lambda show: True

    @property
    def cap(self) -> str:
        glyphs = [glyph for name in self.names if (glyph := GLYPHS.get(name, name))]
        return ("" if len(glyphs) > 3 or set(glyphs) <= set("←→↑↓") else " ").join(glyphs)

    @property
    def short_cap(self) -> str:
        """Without a capital, which only goes the other way."""
        return " ".join(part for part in self.cap.split() if not part.isupper())

    def press(self, target: object, name: str) -> None:
        self.act(target, *([] if self.names[name] is None else [self.names[name]]))


def one(name: str) -> dict[str, Any]:
    return {name: None}


def pair(back: str, on: str) -> dict[str, Any]:
    return {back: -1, on: 1}


def _paused(session: Session) -> bool:
    return session.paused


def _live(session: Session) -> bool:
    return not session.paused


def _side_by_side(session: Session) -> bool:
    return len(session.shown) > 1


def _supposing(session: Session) -> bool:
    return session.paused and bool(session.inspection.what_if)


def _recoverable(session: Session) -> bool:
    return bool(session.failure and session.failure.can_go_back)


def _unfinished(session: Session) -> bool:
    episode, info = session.reel.playhead.episode, session.info
    return bool(session.paused and episode and info and not (episode.is_over or info.endless))


def _has_two_pictures(session: Session) -> bool:
    return bool(session.info and session.info.has_own_picture)


_ARROWS = {name: name for name in ("left", "right", "up", "down")}
_NUMBERS = {name: name for name in "123456789"}
_TAB = {"tab": 1, "shift+tab": -1}

# The first row that fits wins, and the footer shows them in this order.
# fmt: off
KEYS = (
    Key(one("z"), "go back", "Go back to the last good milestone",
        TrainSession.go_back, TrainSession, _recoverable),
    Key(_ARROWS, "move", "Move", PlaySession.press, PlaySession, _live),
    Key({"enter": "enter"}, "", "Fire, or play again", PlaySession.press, PlaySession, _live),
    Key(_NUMBERS, "", "An action by its number", PlaySession.press, PlaySession, _live),
    Key(one("space"), "inspect", "Pause and inspect", Session.toggle_pause, Session, _live),
    Key(one("space"), "resume", "Resume", Session.toggle_pause, Session, _paused),
    Key(pair("left", "right"), "milestone", "Scrub along the curve",
        ReplaySession.scrub, ReplaySession, _live),
    Key({"home": -FAR, "end": FAR}, "", "The untrained policy; the latest",
        ReplaySession.scrub, ReplaySession, _live),
    Key(one("c"), "compare", "Early beside late, on one seed",
        ReplaySession.toggle_compare, ReplaySession, _live),
    Key(one("m"), "greedy", "Sampled or greedy play",
        ReplaySession.toggle_greedy, ReplaySession, _live),
    Key(one("a"), "apply", "Apply the what-if to the live run",
        TrainSession.apply_what_if, TrainSession, _supposing),
    Key(pair("left", "right"), "step", "A step back, or on", Session.step, Session, _paused),
    Key(pair("left", "right"), "", "Pause, and step", Session.step, Session),
    Key(pair("up", "down"), "", "The same", Session.step, Session, _paused),
    Key({"home": -FAR, "end": FAR}, "", "The first step; the last", Session.step, Session, _paused),
    Key({"pageup": -20, "pagedown": 20}, "", "20 steps, outside a talk",
        Session.step, Session, _paused),
    Key(one("f"), "run on", "Run on until this episode ends", lambda s: s.run_on(),
        Session, _unfinished),
    Key({"e": 1, "E": -1}, "what if", "Suppose the next estimator; the one before",
        lambda s, by: s.inspection.next_recipe(by), Session, _paused),
    Key(pair(",", "."), "γ", "Suppose a lower γ; a higher one",
        lambda s, by: s.inspection.slide_gamma(by), Session, _paused),
    Key(one("n"), "update", "One update, with probabilities before and after",
        LearningSession.one_update, LearningSession),
    Key({"r": 1, "R": -1}, "reward", "The next reward; the one before",
        Session.seek_reward, Session, _paused),
    Key({"p": 1, "b": -1}, "best, worst", "The most praised step; the most blamed",
        lambda s, sign: s.inspection.seek_extreme(sign), Session, _paused),
    Key(pair("[", "]"), "episode", "The episode before; the next",
        Session.step_episode, Session, _paused),
    Key(pair("[", "]"), "", "Pause, and change episode", Session.step_episode, Session),
    Key(_TAB, "runner", "The next runner, or seed", RaceSession.turn_focus, RaceSession),
    Key(_TAB, "other side", "The other game", lambda s, by: s.turn_focus(by),
        Session, _side_by_side),
    Key({"+": 1, "=": 1, "-": -1}, "pace", "Faster; slower", lambda s, by: s.change_pace(by),
        Session),
    Key(one("x"), "saliency", "The pixels that the chosen action depends on",
        Session.toggle_saliency, Session, lambda s: s.paused or isinstance(s, ReplaySession)),
    Key(one("g"), "grid", "One copy, or a grid of 16", Session.toggle_grid, Session),
    Key(one("v"), "view", "The game's own picture, or what the policy sees",
        Session.toggle_picture, Session, _has_two_pictures),
    Key(one("s"), "save", "Save a checkpoint", LearningSession.save, LearningSession),

    Key(pair("left", "right") | _TAB, "page", "Theorem, estimators, learning",
        LabShow.turn_page, LabShow),
    Key(pair("up", "down"), "row", "Scroll, or choose an estimator", LabShow.scroll, LabShow),
    Key(one("f"), "form", "Start-state or average-reward form", LabShow.switch_form, LabShow),
    Key(pair(",", "."), "γ", "A lower γ; a higher one", LabShow.slide_gamma, LabShow),
    Key(one("r"), "again", "Start again, on the next seed", LabShow.restart, LabShow),
    Key(one("space"), "pause", "Pause, or resume", LabShow.toggle_pause, LabShow),

    Key(pair("left", "right"), "step", "Choose a step", RewardsShow.move, RewardsShow),
    Key({"up": 1, "down": -1}, "reward", "Raise or lower its reward",
        RewardsShow.edit, RewardsShow),
    Key({"e": 1, "E": -1}, "estimator", "Show the next estimator; hide the last",
        RewardsShow.reveal, RewardsShow),
    Key(pair(",", "."), "γ", "A lower γ; a higher one", RewardsShow.slide_gamma, RewardsShow),
    Key({"+": 1, "=": 1, "-": -1}, "steps", "One more step; one fewer",
        RewardsShow.resize, RewardsShow),
)
# fmt: on


def keys_of(show: Show) -> list[Key]:
    """The keys that work now."""
    taken: set[str] = set()
    keys = []
    for key in KEYS:
        if isinstance(show, key.kind) and key.when(show) and not taken.issuperset(key.names):
            taken.update(key.names)
            keys.append(key)
    return keys


def names_for(kind: type[Show]) -> set[str]:
    """Every key that this kind of show ever takes."""
    return {name for key in KEYS if issubclass(kind, key.kind) for name in key.names}


def press(show: Show, name: str) -> bool:
    """Returns whether the key means anything now."""
    for key in keys_of(show):
        if name in key.names:
            key.press(show, name)
            return True
    return False
