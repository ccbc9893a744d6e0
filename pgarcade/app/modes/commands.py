"""Every command of every mode. A key, a click, the palette and a script all name one of these."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.lab import LabMode
from pgarcade.app.modes.mode import Mode
from pgarcade.app.modes.network_lab import NetworkLabMode
from pgarcade.app.modes.play import PlayMode
from pgarcade.app.modes.race import RaceMode
from pgarcade.app.modes.replay import ReplayMode
from pgarcade.app.modes.rewards import RewardsMode
from pgarcade.app.modes.train import TrainMode
from pgarcade.data.messages import Save
from pgarcade.inspector import deserved
from pgarcade.inspector.views import VIEWS

LEARNING = (TrainMode, RaceMode)
FAR = 10**9
GAMES_ONLY = {"greedy", "next-view", "truth", "futures", "injustice", "decisive", "saliency"}
GAMES_ONLY |= {"grid", "picture", *(f"view-{name}" for name in VIEWS)}
Kind = type | tuple[type, ...]
Test = Callable[[Any], object]


def _always(mode: Mode) -> bool:
    return True


def _paused(mode: GameMode) -> bool:
    return mode.paused


def _live(mode: GameMode) -> bool:
    return not mode.paused


def _text(mode: GameMode) -> bool:
    return mode.is_text


def _supposing(mode: GameMode) -> bool:
    return mode.paused and bool(mode.inspection.what_if)


def _solvable(mode: GameMode) -> bool:
    return bool(mode.info and mode.info.solvable)


def _unfinished(mode: GameMode) -> bool:
    episode, info = mode.run.playhead.episode, mode.info
    return bool(mode.paused and episode and info and not (episode.is_over or info.endless))


def _next_view(mode: GameMode) -> None:
    names = [name for name, view in VIEWS.items() if mode.paused or not view.needs_pause]
    names = names[:3] if isinstance(mode, PlayMode) else names
    mode.look(dict(itertools.pairwise(names)).get(mode.viewer.view.name, "game"))


def _moving(steps: int) -> Callable[[GameMode], None]:
    return lambda mode: mode.run.playhead.move(steps)


@dataclass(frozen=True)
class Command:
    name: str
    keys: str  # with spaces between
    help: str
    act: Callable[..., object]  # given the mode, and any number that follows the name
    label: str = ""  # in the footer. Neighbours with one label are shown together
    when: Test = _always
    featured: Test = _always  # when the label is shown
    takes_number: bool = False
    kind: Kind = Mode

    def works_in(self, mode: Mode) -> bool:
        is_idle = isinstance(mode, GameMode) and mode.is_text and self.name in GAMES_ONLY
        return isinstance(mode, self.kind) and not is_idle and bool(self.when(mode))


def _of(kind: Kind, *commands: Command, **shared: Any) -> Iterator[Command]:
    return (replace(each, kind=kind, **shared) for each in commands)


def _inspecting(kind: Kind, *commands: Command, featured: Test = _paused) -> list[Command]:
    """These pause first."""
    return [
        replace(each, act=lambda mode, *n, act=each.act: (mode.set_paused(True), act(mode, *n)))
        for each in _of(kind, *commands, featured=featured)
    ]


C = Command
# Where several have one key, the first that works wins. The footer shows them in this order.
# fmt: off
COMMANDS = (
    *_of(TrainMode,
        C("go-back", "z", "Go back to the last good milestone", TrainMode.go_back, "go back",
          lambda m: m.failure and m.failure.can_go_back),
        C("apply", "a", "Apply the what-if to the live run", TrainMode.apply_what_if, "apply",
          _supposing)),
    *_of(PlayMode,
        *(C(f"move-{way}", way, f"Move {way}", lambda m, way=way: m.press(way), "move")
          for way in ("left", "right", "up", "down")),
        C("fire", "enter", "Fire, or play again", PlayMode.press),
        *(C(f"action-{n}", n, f"Take action {n}", lambda m, n=n: m.press(n)) for n in "123456789"),
        when=_live),
    *_of(GameMode,
        C("pause", "space", "Pause and inspect", lambda m: m.set_paused(True), "inspect", _live),
        C("resume", "space", "Resume", lambda m: m.set_paused(False), "resume", _paused)),
    *_of(ReplayMode,
        C("earlier", "left", "The milestone before", lambda m: m.scrub(-1), "milestone"),
        C("later", "right", "The next milestone", lambda m: m.scrub(1), "milestone"),
        C("untrained", "home", "The untrained policy", lambda m: m.scrub(-FAR)),
        C("latest", "end", "The latest policy", lambda m: m.scrub(FAR)),
        C("compare", "c", "Early beside late, on one seed", ReplayMode.toggle_compare, "compare"),
        C("greedy", "m", "Sampled or greedy play", ReplayMode.toggle_greedy),
        when=_live),
    *_of(ReplayMode, C("halfway", "h", "A half-trained milestone", ReplayMode.go_halfway)),
    *_inspecting(TrainMode,
        C("halfway", "h", "Replay a half-trained milestone", TrainMode.go_halfway,
          when=lambda m: m.run.stats)),
    *_inspecting(GameMode,
        C("previous-answer", "up", "The answer above", lambda m: m.inspection.step_episode(-1),
          "answer", _text),
        C("next-answer", "down", "The answer below", lambda m: m.inspection.step_episode(1),
          "answer", _text),
        C("step-back", "left up", "A step back", _moving(-1), "step"),
        C("step-on", "right down", "A step on", _moving(1), "step"),
        C("page-back", "pageup", "20 steps back, outside a talk", _moving(-20)),
        C("page-on", "pagedown", "20 steps on, outside a talk", _moving(20)),
        C("go-to", "home", "The first step, or the one given", lambda m, *n: m.inspection.go_to(*n),
          takes_number=True),
        C("last-step", "end", "The last step", _moving(FAR)),
        C("run-on", "f", "Run on until this episode ends", lambda m: m.run_on(), when=_unfinished),
        C("what-if", "e", "Suppose the next estimator", lambda m: m.inspection.next_recipe(1),
          "what if"),
        C("columns", "c", "The table's other columns", lambda m: m.inspection.toggle_columns(),
          "more"),
        C("what-if-back", "E", "Suppose the one before", lambda m: m.inspection.next_recipe(-1)),
        C("lower-gamma", ",", "Suppose a lower γ", lambda m: m.inspection.slide_gamma(-1)),
        C("raise-gamma", ".", "Suppose a higher γ", lambda m: m.inspection.slide_gamma(1)),
        C("next-reward", "r", "The next reward", lambda m: m.inspection.seek_reward(1)),
        C("previous-reward", "R", "The reward before", lambda m: m.inspection.seek_reward(-1)),
        C("most-praised", "p", "The most praised step", lambda m: m.inspection.seek_extreme(1)),
        C("most-blamed", "b", "The most blamed step", lambda m: m.inspection.seek_extreme(-1)),
        C("newest-episode", "N", "The newest episode that has ended",
          lambda m: m.inspection.newest_episode()),
        C("previous-episode", "[", "The episode before", lambda m: m.inspection.step_episode(-1)),
        C("next-episode", "]", "The next episode", lambda m: m.inspection.step_episode(1))),
    *_inspecting(LEARNING,
        C("update", "n", "One update, with probabilities before and after",
          lambda m: m.pacer.one_update())),
    *_of(GameMode,
        *(C(f"view-{name}", str(key), f"Show the {name} view in the window",
            lambda m, name=name: m.look(name))
          for key, name in enumerate(list(VIEWS)[:5], 1)),
        C("next-view", "V", "The window's next view", _next_view, "next view", featured=_live),
        C("truth", "d", "What each action deserved", lambda m: m.look("truth"), "truth",
          featured=_paused),
        C("futures", "D", "Replay this step many times", lambda m: m.look("futures"))),
    *_inspecting(GameMode,
        C("injustice", "j", "The step whose weight was the most wrong",
          lambda m: m.viewer.seek(deserved.worst_injustice)),
        C("decisive", "J", "The step that decided the episode",
          lambda m: m.viewer.seek(deserved.decisive))),
    *_of(TrainMode,
        C("lower-lr", "<", "Halve the learning rate", lambda m: m.scale("lr", 0.5)),
        C("raise-lr", ">", "Double the learning rate", lambda m: m.scale("lr", 2)),
        C("lower-entropy", "{", "Halve the entropy bonus", lambda m: m.scale("entropy", 0.5)),
        C("raise-entropy", "}", "Double the entropy bonus", lambda m: m.scale("entropy", 2)),
        C("lower-kl", "(", "Halve β, the leash", lambda m: m.scale("kl", 0.5), "leash", _text,
          featured=_live),
        C("raise-kl", ")", "Double β, the leash", lambda m: m.scale("kl", 2), "leash", _text,
          featured=_live),
        C("exact", "X", "The exact return, as a second curve", TrainMode.toggle_exact,
          when=_solvable)),
    *_inspecting(TrainMode,
        C("lab", "L", "Score each estimator on this network", TrainMode.open_lab, when=_solvable)),
    *_of(GameMode,
        C("next-game", "tab", "The next runner, or the other game", lambda m: m.turn_focus(1),
          "next"),
        C("previous-game", "shift+tab", "The runner before", lambda m: m.turn_focus(-1)),
        when=lambda m: isinstance(m, RaceMode) or len(m.shown) > 1, featured=_live),
    *_of(GameMode,
        C("slower", "-", "A slower pace", lambda m: m.screen.change_pace(-1), "pace"),
        C("faster", "+ =", "A faster pace", lambda m: m.screen.change_pace(1), "pace"),
        C("saliency", "x", "The pixels that the choice depends on",
          lambda m: m.screen.toggle_saliency()),
        C("grid", "g", "One copy, or a grid of them", lambda m: m.screen.toggle_grid()),
        C("picture", "v", "Swap the game's picture and what the policy sees",
          lambda m: m.screen.toggle_picture()),
        featured=lambda m: isinstance(m, LEARNING) and not m.paused),
    *_of(LEARNING, C("save", "s", "Save a checkpoint", lambda m: m.runners.send(Save()))),
    *_of(LabMode,
        C("previous-page", "left shift+tab", "The page before", lambda m: m.turn_page(-1), "page"),
        C("next-page", "right tab", "The next page", lambda m: m.turn_page(1), "page"),
        C("page", "home", "The first page, or the one given", LabMode.open_page, takes_number=True),
        C("previous-row", "up", "The row above", lambda m: m.scroll(-1), "row"),
        C("next-row", "down", "The row below", lambda m: m.scroll(1), "row"),
        C("form", "f", "Start-state or average-reward form", LabMode.switch_form, "form"),
        C("lower-gamma", ",", "A lower γ", lambda m: m.slide_gamma(-1), "γ"),
        C("raise-gamma", ".", "A higher γ", lambda m: m.slide_gamma(1), "γ"),
        C("again", "r", "Start again, on the next seed", LabMode.restart),
        C("pause", "space", "Pause, or resume", LabMode.toggle_pause)),
    *_of(LabMode,
        C("less-likely", "[", "Make the last action less likely", lambda m: m.lean(-1), "policy"),
        C("more-likely", "]", "Make the last action likelier", lambda m: m.lean(1), "policy"),
        C("natural", "n", "Race the natural gradient, or Q-learning", LabMode.switch_rival)),
    *_of(NetworkLabMode,
        C("previous-page", "left shift+tab", "The page before", lambda m: m.turn_page(-1), "page"),
        C("next-page", "right tab", "The next page", lambda m: m.turn_page(1), "page"),
        C("page", "home", "The first page, or the one given", NetworkLabMode.open_page,
          takes_number=True),
        C("lower-gamma", ",", "A lower γ", lambda m: m.slide_gamma(-1), "γ"),
        C("raise-gamma", ".", "A higher γ", lambda m: m.slide_gamma(1), "γ"),
        C("smaller-batch", "-", "Half the batch", lambda m: m.slide_batch(-1), "batch"),
        C("larger-batch", "+ =", "Twice the batch", lambda m: m.slide_batch(1), "batch")),
    *_of(RewardsMode,
        C("step-back", "left", "The step before", lambda m: m.move(-1), "step"),
        C("step-on", "right", "The next step", lambda m: m.move(1), "step"),
        C("raise-reward", "up", "Raise its reward", lambda m: m.edit(1), "reward"),
        C("lower-reward", "down", "Lower its reward", lambda m: m.edit(-1), "reward"),
        C("reveal", "e", "Show the next estimator", lambda m: m.reveal(1), "estimator"),
        C("hide", "E", "Hide the last estimator", lambda m: m.reveal(-1)),
        C("lower-gamma", ",", "A lower γ", lambda m: m.slide_gamma(-1)),
        C("raise-gamma", ".", "A higher γ", lambda m: m.slide_gamma(1)),
        C("longer", "+ =", "One more step", lambda m: m.resize(1)),
        C("shorter", "-", "One step fewer", lambda m: m.resize(-1))),
)
# fmt: on


def commands_of(kind: type[Mode]) -> list[Command]:
    """All that this kind of mode ever takes."""
    return [each for each in COMMANDS if issubclass(kind, each.kind)]


def run(mode: Mode, order: str) -> bool:
    """Carry out a command such as `pause` or `go-to 14`. Returns whether it works now."""
    name, *numbers = order.split()
    found = next((each for each in COMMANDS if each.name == name and each.works_in(mode)), None)
    if found:
        found.act(mode, *map(int, numbers))
    return bool(found)


def press(mode: Mode, key: str) -> bool:
    found = (each for each in COMMANDS if key in each.keys.split() and each.works_in(mode))
    return any(run(mode, each.name) for each in found)
