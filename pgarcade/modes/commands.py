"""Every key of every mode, for the terminal, the window and talk scripts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pgarcade.modes.game import GameMode
from pgarcade.modes.lab import LabMode
from pgarcade.modes.mode import Mode
from pgarcade.modes.play import PlayMode
from pgarcade.modes.race import RaceMode
from pgarcade.modes.replay import ReplayMode
from pgarcade.modes.rewards import RewardsMode
from pgarcade.modes.train import LearningMode, TrainMode

FAR = 10**9
GLYPHS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc", "-": "−"}
GLYPHS |= {"pagedown": "PgDn", "pageup": "PgUp", "shift+tab": "", "=": ""}


@dataclass(frozen=True)
class Key:
    names: dict[str, Any]  # for each key's name, what it passes to `act`; None passes nothing
    label: str  # for the footer; empty leaves it to the help
    help: str
    act: Callable[..., object]
    kind: Any = Mode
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


def _paused(mode: GameMode) -> bool:
    return mode.paused


def _live(mode: GameMode) -> bool:
    return not mode.paused


def _side_by_side(mode: GameMode) -> bool:
    return len(mode.shown) > 1


def _supposing(mode: GameMode) -> bool:
    return mode.paused and bool(mode.inspection.what_if)


def _recoverable(mode: GameMode) -> bool:
    return bool(mode.failure and mode.failure.can_go_back)


def _unfinished(mode: GameMode) -> bool:
    episode, info = mode.run.playhead.episode, mode.info
    return bool(mode.paused and episode and info and not (episode.is_over or info.endless))


def _has_two_pictures(mode: GameMode) -> bool:
    return bool(mode.info and mode.info.has_own_picture)


_ARROWS = {name: name for name in ("left", "right", "up", "down")}
_NUMBERS = {name: name for name in "123456789"}
_TAB = {"tab": 1, "shift+tab": -1}

# The first row that fits wins, and the footer shows them in this order.
# fmt: off
KEYS = (
    Key(one("z"), "go back", "Go back to the last good milestone",
        TrainMode.go_back, TrainMode, _recoverable),
    Key(_ARROWS, "move", "Move", PlayMode.press, PlayMode, _live),
    Key({"enter": "enter"}, "", "Fire, or play again", PlayMode.press, PlayMode, _live),
    Key(_NUMBERS, "", "An action by its number", PlayMode.press, PlayMode, _live),
    Key(one("space"), "inspect", "Pause and inspect", GameMode.toggle_pause, GameMode, _live),
    Key(one("space"), "resume", "Resume", GameMode.toggle_pause, GameMode, _paused),
    Key(pair("left", "right"), "milestone", "Scrub along the curve",
        ReplayMode.scrub, ReplayMode, _live),
    Key({"home": -FAR, "end": FAR}, "", "The untrained policy; the latest",
        ReplayMode.scrub, ReplayMode, _live),
    Key(one("c"), "compare", "Early beside late, on one seed",
        ReplayMode.toggle_compare, ReplayMode, _live),
    Key(one("m"), "greedy", "Sampled or greedy play",
        ReplayMode.toggle_greedy, ReplayMode, _live),
    Key(one("a"), "apply", "Apply the what-if to the live run",
        TrainMode.apply_what_if, TrainMode, _supposing),
    Key(pair("left", "right"), "step", "A step back, or on", GameMode.step, GameMode, _paused),
    Key(pair("left", "right"), "", "Pause, and step", GameMode.step, GameMode),
    Key(pair("up", "down"), "", "The same", GameMode.step, GameMode, _paused),
    Key({"home": -FAR, "end": FAR}, "", "The first step; the last",
        GameMode.step, GameMode, _paused),
    Key({"pageup": -20, "pagedown": 20}, "", "20 steps, outside a talk",
        GameMode.step, GameMode, _paused),
    Key(one("f"), "run on", "Run on until this episode ends", lambda s: s.run_on(),
        GameMode, _unfinished),
    Key({"e": 1, "E": -1}, "what if", "Suppose the next estimator; the one before",
        lambda s, by: s.inspection.next_recipe(by), GameMode, _paused),
    Key(pair(",", "."), "γ", "Suppose a lower γ; a higher one",
        lambda s, by: s.inspection.slide_gamma(by), GameMode, _paused),
    Key(one("n"), "update", "One update, with probabilities before and after",
        LearningMode.one_update, LearningMode),
    Key({"r": 1, "R": -1}, "reward", "The next reward; the one before",
        GameMode.seek_reward, GameMode, _paused),
    Key({"p": 1, "b": -1}, "best, worst", "The most praised step; the most blamed",
        lambda s, sign: s.inspection.seek_extreme(sign), GameMode, _paused),
    Key(pair("[", "]"), "episode", "The episode before; the next",
        GameMode.step_episode, GameMode, _paused),
    Key(pair("[", "]"), "", "Pause, and change episode", GameMode.step_episode, GameMode),
    Key(_TAB, "runner", "The next runner, or seed", RaceMode.turn_focus, RaceMode),
    Key(_TAB, "other side", "The other game", lambda s, by: s.turn_focus(by),
        GameMode, _side_by_side),
    Key({"+": 1, "=": 1, "-": -1}, "pace", "Faster; slower", lambda s, by: s.change_pace(by),
        GameMode),
    Key(one("x"), "saliency", "The pixels that the chosen action depends on",
        GameMode.toggle_saliency, GameMode, lambda s: s.paused or isinstance(s, ReplayMode)),
    Key(one("g"), "grid", "One copy, or a grid of 16", GameMode.toggle_grid, GameMode),
    Key(one("v"), "view", "The game's own picture, or what the policy sees",
        GameMode.toggle_picture, GameMode, _has_two_pictures),
    Key(one("s"), "save", "Save a checkpoint", LearningMode.save, LearningMode),

    Key(pair("left", "right") | _TAB, "page", "Theorem, estimators, learning",
        LabMode.turn_page, LabMode),
    Key(pair("up", "down"), "row", "Scroll, or choose an estimator", LabMode.scroll, LabMode),
    Key(one("f"), "form", "Start-state or average-reward form", LabMode.switch_form, LabMode),
    Key(pair(",", "."), "γ", "A lower γ; a higher one", LabMode.slide_gamma, LabMode),
    Key(one("r"), "again", "Start again, on the next seed", LabMode.restart, LabMode),
    Key(one("space"), "pause", "Pause, or resume", LabMode.toggle_pause, LabMode),

    Key(pair("left", "right"), "step", "Choose a step", RewardsMode.move, RewardsMode),
    Key({"up": 1, "down": -1}, "reward", "Raise or lower its reward",
        RewardsMode.edit, RewardsMode),
    Key({"e": 1, "E": -1}, "estimator", "Show the next estimator; hide the last",
        RewardsMode.reveal, RewardsMode),
    Key(pair(",", "."), "γ", "A lower γ; a higher one", RewardsMode.slide_gamma, RewardsMode),
    Key({"+": 1, "=": 1, "-": -1}, "steps", "One more step; one fewer",
        RewardsMode.resize, RewardsMode),
)
# fmt: on


def keys_of(mode: Mode) -> list[Key]:
    """The keys that work now."""
    taken: set[str] = set()
    keys = []
    for key in KEYS:
        if isinstance(mode, key.kind) and key.when(mode) and not taken.issuperset(key.names):
            taken.update(key.names)
            keys.append(key)
    return keys


def names_for(kind: type[Mode]) -> set[str]:
    """Every key that this kind of show ever takes."""
    return {name for key in KEYS if issubclass(kind, key.kind) for name in key.names}


def press(mode: Mode, name: str) -> bool:
    """Returns whether the key means anything now."""
    for key in keys_of(mode):
        if name in key.names:
            key.press(mode, name)
            return True
    return False
