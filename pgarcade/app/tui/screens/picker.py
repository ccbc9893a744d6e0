"""The first screen: choose a game, a recipe and settings."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Button, Input, OptionList

from pgarcade.app.modes.network_lab import halfway_question
from pgarcade.app.talk import script
from pgarcade.app.tui.commands import bind
from pgarcade.app.tui.screens.dialogs import Menu
from pgarcade.app.tui.screens.framed import Framed
from pgarcade.app.tui.screens.library import Library
from pgarcade.app.tui.widgets.choices import ChoiceList
from pgarcade.app.tui.widgets.form import Form
from pgarcade.app.tui.widgets.preview import Preview
from pgarcade.data import messages as m
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.games import GAMES, builtin
from pgarcade.envs.outside.registry import extra_for, is_installed
from pgarcade.envs.probe import Probed
from pgarcade.envs.text import TASKS
from pgarcade.errors import UsageError, missing_extra
from pgarcade.lab.problems import PROBLEMS, load
from pgarcade.lab.study import Study
from pgarcade.processes import Child, Exited
from pgarcade.runs.races.plan import Race
from pgarcade.runs.store import library, opening
from pgarcade.text import label

SUGGESTED = ("CartPole-v1", "Acrobot-v1", "MiniGrid-Empty-5x5-v0", "ALE/Pong-v5")
PROBE_DELAY_SECONDS = 0.3  # so that scrolling past an environment starts no process
RACE_SEEDS = 3


class Names(ChoiceList):
    BINDINGS: ClassVar = [
        bind("watch", "enter", "select", "Watch the policy learn this game"),
        bind("previous-recipe", "left", "screen.recipe(-1)", "The recipe before"),
        bind("next-recipe", "right", "screen.recipe(1)", "The next recipe"),
    ]


class Picker(Framed):
    AUTO_FOCUS = "#names"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("settings", "s", "settings", "Show or hide the recipe and settings", "settings"),
        Binding("tab", "tab", show=False),
        bind("play", "p", "play", "Play it yourself, then face the policy", "play"),
        bind("race", "r", "race", "Race the recipes on it", "race"),
        bind("talk", "k", "talk", "Give the 20-minute talk", "talk"),
        bind("lab", "b", "lab", "The policy gradient theorem, computed", "lab"),
        bind("library", "l", "library", "Shipped and saved runs", "library"),
        bind("search", "/", "search", "Search what is installed"),
        bind("clear", "escape", "clear", "Clear the search"),
        Binding("up,down", "names", show=False),
    ]

    @dataclass
    class Answered(Message):
        name: str | None
        answer: object

    def __init__(self) -> None:
        super().__init__()
        ready = (name for name in SUGGESTED if not (e := extra_for(name)) or is_installed(e))
        self._featured = self._every = [*GAMES, *ready, "sums", "no-e"]
        self._listed: list[str] = []
        self._probed: dict[str, Probed | m.Failed] = {}
        self._prober: Child | None = None
        self._delay: Timer | None = None

    def body(self) -> ComposeResult:
        with Horizontal(id="choice"):
            with Vertical(id="shelf", classes="titled") as shelf:
                shelf.border_title = "Games"
                yield Input(placeholder="/ search", id="search", compact=True, max_length=200)
                yield Names(id="names", markup=False, compact=True)
            yield Preview(classes="titled")
        yield Form(classes="titled")
        yield Button("⏎  Watch it learn", id="start", compact=True)

    def on_mount(self) -> None:
        self._list("")
        self.query_one(Button).can_focus = False
        self.call_after_refresh(self._ask, None)

        self.frame("pgarcade", "policy gradients that you can watch, pause and inspect")

    @property
    def names(self) -> OptionList:
        return self.query_one(OptionList)

    @property
    def chosen(self) -> str:
        return self._listed[self.names.highlighted or 0]

    def _list(self, query: str) -> None:
        was = self.chosen if self._listed else None
        found = [name for name in self._every if query.lower() in name.lower()]
        found = found if query else self._featured
        self._listed = found or [label(query, 200)]
        self.names.set_options(self._listed)
        self.names.highlighted = self._listed.index(was) if was in found and not query else 0

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.id == "search":
            self._list(event.value.strip())

    def on_option_list_option_highlighted(self) -> None:
        self._describe()
        if self._delay:
            self._delay.stop()
        name = self.chosen
        if name in self._every and not builtin(name) and name not in self._probed | TASKS:
            self._delay = self.set_timer(PROBE_DELAY_SECONDS, lambda: self._ask(name))

    def on_picker_answered(self, message: Answered) -> None:
        name, answer = message.name, message.answer
        if isinstance(answer, list):
            # Each Atari game has several older ids, which still work when typed.
            newest = (each for each in answer if "NoFrameskip" not in each)
            self._every = list(dict.fromkeys([*self._every, *newest]))
            self._list(self.query_one("#search", Input).value.strip())
        elif name and isinstance(answer, Probed | m.Failed):
            self._probed[name] = answer
        elif name and isinstance(answer, Exited):
            self._probed.setdefault(name, m.Failed(f"Its process {answer.text}."))
        if name == self.chosen:
            self._describe()

    def _ask(self, name: str | None) -> None:
        """Have a child process look at an environment or, with None, list them all."""

        def hear(answer: object) -> None:
            self.post_message(self.Answered(name, answer))

        child = self.app.hub.spawn("pgarcade.app.worker.prober", hear)
        child.outbox.send(name and EnvSettings(name))
        if name:
            if self._prober:
                self.app.hub.dismiss(self._prober)
            self._prober = child

    def _describe(self) -> None:
        name, preview, info = self.chosen, self.query_one(Preview), None
        probed, extra = self._probed.get(name), extra_for(name)
        if game := builtin(name):
            preview.show_game(game)
            info = game.info
        elif name in TASKS and name in library.shipped_names():
            preview.show_answers(saved := opening.open_run(Source(name)))
            info = saved.info
        elif extra and not is_installed(extra):
            preview.show_words(name, str(missing_extra("It", extra)))
        elif isinstance(probed, Probed):
            preview.show_probed(probed)
            info = probed.info
        elif name in self._every:
            preview.show_words(name, probed.text if probed else "Having a look…")
        else:
            own = "Nothing installed has this name. For a game of your own, type module:Id."
            preview.show_words(name, "Enter imports this module." if ":" in name else own)
        self.query_one(Form).describe(info)

    def _options(self) -> dict[str, Any]:
        return {**self.query_one(Form).options(), "env": self.chosen}

    @on(OptionList.OptionSelected)
    @on(Input.Submitted)
    @on(Button.Pressed)
    def watch_it(self) -> None:
        with self.reporting():
            if info := self.query_one(Form).info:
                resolve(self._options(), info)
            self.app.watch_job(Job(self._options(), autosave=True, open_ended=True))

    def action_race(self) -> None:
        with self.reporting():
            if not (info := self.query_one(Form).info):
                raise UsageError("A race starts once the preview is showing.")
            options = self._options()
            options.pop("recipe", None)
            self.app.race(Race(options, seeds=RACE_SEEDS), info)

    def action_play(self) -> None:
        with self.reporting():
            name, seed = self.chosen, self._options().get("seed", 0)
            if name in TASKS:
                TASKS[name].check_is_game("Playing by hand")
            self.app.play(Source(name) if name in library.shipped_names() else {"env": name}, seed)

    def action_talk(self) -> None:
        self.app.talk(script.read(script.SHIPPED_SCRIPT))

    def action_library(self) -> None:
        if self.is_active:
            self.app.push_screen(Library())

    def action_recipe(self, by: int) -> None:
        self.query_one(Form).display = True
        self.query_one(Form).turn_recipe(by)

    def action_settings(self) -> None:
        self.query_one(Form).display ^= True

    def action_tab(self) -> None:
        self.query_one(Form).display = True
        self.focus_next()

    def action_search(self) -> None:
        self.set_focus(self.query_one("#search"))

    def action_names(self) -> None:
        self.set_focus(self.names)

    def action_clear(self) -> None:
        self.query_one("#search", Input).value = ""
        self.action_names()

    def action_lab(self) -> None:
        def begin(name: str | None) -> None:
            if name == "catch":
                self.app.network_lab(Source(name), halfway_question(Source(name)))
            elif name:
                self.app.lab(Study(load(name)))

        menu = Menu("The lab: exact gradients", ["catch", *PROBLEMS, "FrozenLake-v1"])
        self.app.open_dialog(menu, begin)
