"""The panel of a game's rules, presets and levels, and which of them the arrow keys are on."""

from pgarcade.app.modes.rule_steps import stepped
from pgarcade.app.modes.rulebook import Rulebook
from pgarcade.data.targets import LevelButton, PresetButton, RuleButton
from pgarcade.envs.games.rules import Preset
from pgarcade.envs.games.shipped_levels import LEVELS, level_name
from pgarcade.errors import UsageError
from pgarcade.inspector.rule_words import (
    is_in_force,
    name_in_words,
    presets_of,
    value_in_words,
)
from pgarcade.render.world import Control, RuleRow

Entry = RuleButton | PresetButton | LevelButton


class RulesPanel:
    def __init__(self, rulebook: Rulebook, has_levels: bool) -> None:
        self._rulebook = rulebook
        self.is_open = False
        self._focus = 0  # an index into `_entries`

        hidden = {"level"}  # it is painted, or chosen by name
        if not rulebook.learns:  # a rule that only helps training would do nothing here
            usual = type(rulebook.rules)()
            scoring = usual.for_scoring().values()
            hidden |= {name for name, value in usual.values().items() if value != scoring[name]}
        self._names = [name for name in rulebook.rules.values() if name not in hidden]
        self.presets = [
            each for each in presets_of(rulebook.rules) if hidden.isdisjoint(each.changes)
        ]
        self.levels = list(LEVELS) if has_levels else []
        self._entries: list[Entry] = [
            *(PresetButton(preset.words) for preset in self.presets),
            *(RuleButton(name, direction=1) for name in self._names),
            *(LevelButton(name) for name in self.levels),
        ]

    @property
    def focused(self) -> Entry:
        return self._entries[self._focus]

    def move_focus(self, by: int) -> None:
        self._focus = (self._focus + by) % len(self._entries)

    def go_sideways(self, direction: int) -> None:
        """Step the rule that has the focus. Among the presets and the levels, move along."""
        if isinstance(self.focused, RuleButton):
            self.press(RuleButton(self.focused.name, direction))
        else:
            self.move_focus(direction)

    def press(self, entry: Entry) -> None:
        match entry:
            case RuleButton(name, direction):
                self._focus = self._entries.index(RuleButton(name, direction=1))
                self._rulebook.change({name: stepped(self._rulebook.rules, name, direction)})
            case PresetButton(words):
                self._focus = self._entries.index(entry)
                self._toggle(next(preset for preset in self.presets if preset.words == words))
            case LevelButton(name):
                self._focus = self._entries.index(entry)
                self._rulebook.change({"level": name})

    def _toggle(self, preset: Preset) -> None:
        """A preset that is already in force gives way to the game's usual rules."""
        rules = self._rulebook.rules
        if is_in_force(preset, rules):
            usual = type(rules)()
            self._rulebook.change({name: getattr(usual, name) for name in preset.changes})
        else:
            self._rulebook.change(preset.changes)

    def choose_preset(self, number: int) -> None:
        """Counted from 1, as are the levels."""
        if not 1 <= number <= len(self.presets):
            raise UsageError(f"The presets are numbered from 1 to {len(self.presets)}.")
        self.press(PresetButton(self.presets[number - 1].words))

    def choose_level(self, number: int) -> None:
        if not 1 <= number <= len(self.levels):
            raise UsageError(f"The levels are numbered from 1 to {len(self.levels)}.")
        self.press(LevelButton(self.levels[number - 1]))

    @property
    def level_name(self) -> str | None:
        """Of the level in force, if it is a shipped one as it was shipped."""
        return level_name(getattr(self._rulebook.rules, "level", ""))

    def next_level(self) -> None:
        index = 0
        if self.level_name:
            index = (self.levels.index(self.level_name) + 1) % len(self.levels)
        self.choose_level(index + 1)

    def rule_rows(self) -> tuple[RuleRow, ...]:
        rows = []
        for name in self._names:
            value = getattr(self._rulebook.rules, name)
            row = RuleRow(
                name=name,
                words=name_in_words(name),
                value=value_in_words(name, value),
                is_changed=value != getattr(self._rulebook.first_rules, name),
                is_focused=self._has_focus(RuleButton(name, direction=1)),
            )
            rows.append(row)
        return tuple(rows)

    def preset_controls(self) -> tuple[Control, ...]:
        rules = self._rulebook.rules
        return tuple(
            self._control(preset.words, PresetButton(preset.words), is_in_force(preset, rules))
            for preset in self.presets
        )

    def level_controls(self) -> tuple[Control, ...]:
        in_force = self.level_name
        return tuple(
            self._control(name, LevelButton(name), name == in_force) for name in self.levels
        )

    def _control(self, words: str, entry: Entry, is_on: bool) -> Control:
        return Control(words, entry, is_on=is_on, is_focused=self._has_focus(entry))

    def _has_focus(self, entry: Entry) -> bool:
        return self.is_open and entry == self.focused
