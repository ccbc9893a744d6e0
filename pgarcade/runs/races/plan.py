"""What a race consists of."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pgarcade.data.settings.dependent import assumed_by
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, target_return
from pgarcade.data.settings.layers import default_recipe, tuned
from pgarcade.data.settings.needs import no_effect
from pgarcade.data.settings.remarks import idle_settings, ignored_options, moved_defaults
from pgarcade.data.settings.resolve import defaults, resolve
from pgarcade.data.settings.rules import between
from pgarcade.data.settings.spec import SETTINGS, EnvSettings, RunSpec, Stops, clean, overlaid
from pgarcade.envs.games import builtin
from pgarcade.envs.games.shipped_levels import level_name
from pgarcade.envs.live_rules import check_can_be_scored, info_under, with_checked_rules
from pgarcade.errors import UsageError, unknown
from pgarcade.runs.races.differences import Differences, differences
from pgarcade.runs.rule_words import as_typed
from pgarcade.text import number
from pgarcade.user_code import FROM_PYTHON

MAX_VARIANTS = 16
MAX_SEEDS = 100
MAX_LIVE_RUNS = 64
LADDER = ("reinforce", "baseline", "to-go", "discounted")
ENDLESS_LADDER = ("advantage", "ppo", "average-reward")
TEXT_LADDER = ("group", "grpo")
BUILTIN_STEPS = 400_000  # enough to tell the ladder apart on Catch
OUTSIDE_STEPS = 200_000
SAME_FOR_ALL = {*vars(EnvSettings()), "seed", "recipe", "changes"}  # no --vary may name these
VARIABLE = vars(RunSpec()).keys() - SAME_FOR_ALL


@dataclass(frozen=True)
class Entrant:
    """One seed of one variant."""

    variant: str
    spec: RunSpec
    job: Job

    @property
    def name(self) -> str:
        return f"{self.variant}, seed {self.spec.seed}"


@dataclass(frozen=True)
class Race:
    """Every recipe with every value in `vary` is a variant, which runs once for each seed."""

    options: dict[str, Any]
    recipes: tuple[str, ...] = ()
    seeds: int = 5
    vary: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # several make a grid
    stops: Stops = field(default_factory=Stops)
    fresh: bool = False  # ignore the runs kept from earlier races
    tuned: bool = False  # each recipe takes its own defaults, in place of shared ones
    x_axis: str | None = None  # by default, whichever the runs are given equally

    @property
    def axis(self) -> str:
        if self.x_axis:
            return self.x_axis
        if self.stops.episodes is not None:
            return "episodes"
        if self.stops.updates is not None:
            return "updates"
        return "steps"

    def steps(self, info: EnvInfo) -> int:
        if self.stops.steps is not None:
            return self.stops.steps
        if info.cheap:
            return BUILTIN_STEPS
        if info.is_text:
            return info.budget
        return OUTSIDE_STEPS

    def _recipes(self, info: EnvInfo) -> Sequence[str]:
        if self.recipes:
            return self.recipes
        if self.vary or "recipe" in self.options:
            return [self.options.get("recipe", default_recipe(info))]
        if info.endless:
            return ENDLESS_LADDER
        if info.is_text:
            return TEXT_LADDER
        return LADDER

    def _axes(self, info: EnvInfo) -> dict[str, list[Any]]:
        """The recipes and each varied setting or rule, with their values as listed."""
        recipes = [clean({"recipe": name})["recipe"] for name in self._recipes(info)]
        axes = {"recipe": recipes}
        for typed, values in self.vary.items():
            for each in values:
                name, value = _checked_value(typed, each, info)
                axes.setdefault(name, []).append(value)
        return axes

    def variants(self, info: EnvInfo) -> dict[str, dict[str, Any]]:
        """What each variant names, by its label."""
        axes = {name: _without_repeats(values) for name, values in self._axes(info).items()}
        count = math.prod(len(values) for values in axes.values())
        check_count = between(1, MAX_VARIANTS, int)
        check_count("The number of variants", count)

        several_recipes = len(axes["recipe"]) > 1
        variants = {}
        for values in itertools.product(*axes.values()):
            variant = dict(zip(axes, values, strict=True))
            variants[_label(variant, several_recipes, axes)] = _as_options(variant)
        return variants

    def _rivals(self, info: EnvInfo) -> set[str]:
        """The recipes that share their defaults."""
        if self.tuned:
            return set()
        return set(self._axes(info)["recipe"])

    def _options(self, info: EnvInfo) -> dict[str, dict[str, Any]]:
        """Each variant's options, with the shared value wherever a recipe would take its own."""
        rivals = self._rivals(info)
        contested = _contested(info, rivals)
        schedule = defaults({}, info)["changes"].value
        if self._axes(info).keys() & assumed_by(schedule):
            # A runner that happens to have the default value must not be alone in the schedule.
            common = {"changes": ()} | self.options
        else:
            common = self.options

        by_label = {}
        for label, variant in self.variants(info).items():
            options = _with_levels_read(overlaid(common, variant), info)
            shared = resolve(options, info, rivals)
            by_label[label] = options | {name: getattr(shared, name) for name in contested}
        return by_label

    def specs(self, info: EnvInfo) -> dict[str, RunSpec]:
        return {label: resolve(options, info) for label, options in self._options(info).items()}

    def shared_info(self, info: EnvInfo) -> EnvInfo:
        """With a goal, and a score of random play, only where all the runners have the same."""
        own = self._infos(info).values()
        return replace(
            info,
            random_return=_if_shared([each.random_return for each in own]),
            goal=_if_shared([each.goal for each in own]),
        )

    def _infos(self, info: EnvInfo) -> dict[str, EnvInfo]:
        """Under each variant's last rules."""
        return {label: info_under(spec.latest, info) for label, spec in self.specs(info).items()}

    def differences(self, info: EnvInfo) -> Differences:
        return differences(self.specs(info))

    def remarks(self, info: EnvInfo) -> list[str]:
        """Whatever was asked for and makes no difference, or moves another setting."""
        specs = self.specs(info)
        notes = [*self._set_aside(info), *self._ignored(specs, info), *self._moved(info)]
        goals = {label: each.goal for label, each in self._infos(info).items()}
        if len(set(goals.values())) > 1:
            listed = "; ".join(f"{_goal_in_words(goals[label])} for {label}" for label in goals)
            notes.append(f"Each runner is held to the goal of its own rules: {listed}.")
        for one, other in itertools.combinations(specs, 2):
            if replace(specs[one], recipe=specs[other].recipe) == specs[other]:
                notes.append(f"With these options, {one} and {other} are the same run.")
        return notes

    def _set_aside(self, info: EnvInfo) -> list[str]:
        axes = self._axes(info)
        given = {**self.options, **self.options.get("env_args", {})}
        notes = []
        for name, values in axes.items():
            for value in _without_repeats(values):
                if values.count(value) > 1:
                    notes.append(f"{name} {value} is listed more than once. It runs once.")
            if name in given and values != [given[name]]:
                value = as_typed(name, given[name]) if name == "level" else given[name]
                notes.append(f"{name} {value} is set aside: the race varies {name}.")
        if self.tuned and len(set(axes["recipe"])) == 1:
            notes.append(no_effect("tuned", "a recipe with no rival has its own settings"))
        return notes

    def _ignored(self, specs: Mapping[str, RunSpec], info: EnvInfo) -> list[str]:
        """The options that do nothing for any runner."""
        ignored: dict[str, str] = {}
        for label, variant in self.variants(info).items():
            ignored = ignored_options(self.options | variant, specs[label], info) | ignored
        for spec in specs.values():
            in_effect = VARIABLE - idle_settings(spec, info).keys()
            ignored = {name: why for name, why in ignored.items() if name not in in_effect}
        return [no_effect(name, why) for name, why in ignored.items()]

    def _moved(self, info: EnvInfo) -> list[str]:
        rivals = self._rivals(info)
        variants = self.variants(info)
        labels_by_note: dict[str, list[str]] = {}
        for label, variant in variants.items():
            for note in moved_defaults(self.options | variant, info, rivals):
                labels_by_note.setdefault(note, []).append(label)

        notes = []
        for note, labels in labels_by_note.items():
            if len(labels) == len(variants):
                notes.append(note)
            else:
                notes.append(f"For {' and '.join(labels)}: {note}")
        return notes

    def entrants(self, info: EnvInfo) -> list[Entrant]:
        """Every run, checked before any starts. Each variant's first seed comes first."""
        if self.stops.seconds is not None:
            raise UsageError("Runners get equal steps, not equal time: use --steps, not --seconds.")
        for spec in self.specs(info).values():
            check_can_be_scored(spec.at(0))
            target_return(self.stops, info_under(spec.at(0), info))  # refuses an unknown goal
        variants = self._options(info)
        stops = self.stops
        if stops.episodes is None and stops.updates is None:
            stops = replace(stops, steps=self.steps(info))
        first_seed = self.options.get("seed", 0)
        check_count = between(1, MAX_SEEDS, int)
        seeds = check_count("seeds", self.seeds)

        entrants = []
        for seed in range(first_seed, first_seed + seeds):
            for label, settings in variants.items():
                options = settings | {"seed": seed}
                job = Job(options, stops, in_race=True)
                entrants.append(Entrant(label, resolve(options, info), job))
        return entrants

    def live_entrants(self, info: EnvInfo) -> list[Entrant]:
        """A live race holds all of its runs in memory at once."""
        entrants = self.entrants(info)
        if len(entrants) > MAX_LIVE_RUNS:
            raise UsageError(f"A live race has room for {MAX_LIVE_RUNS} runs. Add --json for more.")
        return entrants


def _without_repeats(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _checked_value(typed: str, value: Any, info: EnvInfo) -> tuple[str, Any]:
    """The name of a setting or a rule that is varied, and one of its values."""
    name = typed.strip().lower().replace("-", "_").removeprefix("env_args.")
    game = builtin(info.name) if info.builtin else None
    rules = game.default_rules.values() if game else {}
    if game and name in rules:
        checked = game.default_rules.changed({name: value})
        if name == "level":  # as it was given, which labels its runners
            return name, str(value)
        return name, getattr(checked, name)

    if name not in SETTINGS:
        raise unknown("setting", typed, [*SETTINGS, *rules])
    if name not in VARIABLE:
        advice = "Vary a setting such as gamma or lr"
        if rules:
            advice += f", or a rule by its own name: {', '.join(rules)}"
        raise UsageError(f"A race cannot vary {name}. {advice}.")
    return clean({name: value}).popitem()


def _as_options(variant: Mapping[str, Any]) -> dict[str, Any]:
    """A run takes its rules in `env_args`."""
    options = {name: value for name, value in variant.items() if name in SETTINGS}
    rules = {name: value for name, value in variant.items() if name not in SETTINGS}
    if rules:
        options["env_args"] = rules
    return options


def _with_levels_read(options: dict[str, Any], info: EnvInfo) -> dict[str, Any]:
    """A run is kept under its level's text, and a worker may not have the level's file."""
    if not info.builtin:
        return options
    spec = with_checked_rules(resolve(options, info))
    checked = options | {"env_args": spec.env_args}
    if "changes" in options:
        checked["changes"] = spec.changes
    return checked


def _if_shared(values: list[float | None]) -> float | None:
    if len(set(values)) > 1:
        return None
    return values[0]


def _goal_in_words(goal: float | None) -> str:
    if goal is None:
        return "none"
    return number(goal)


def _label(variant: Mapping[str, Any], several_recipes: bool, axes: dict[str, list[Any]]) -> str:
    words = []
    for name, value in variant.items():
        if name == "level" and "\n" in value:  # its whole text would be too long
            words.append(f"level {level_name(value) or axes[name].index(value) + 1}")
        elif name != "recipe":
            shown = str(value).removeprefix(FROM_PYTHON)
            words.append(f"{name} {shown}")
    if several_recipes or not words:
        words.insert(0, variant["recipe"])
    return ", ".join(words)


def _contested(info: EnvInfo, rivals: set[str]) -> set[str]:
    """The settings for which some recipe's own default is not the shared one."""
    contested = set()
    for recipe in rivals:
        own = tuned(info, recipe)
        shared = tuned(info, recipe, rivals)
        contested |= {name for name in own if own[name] != shared[name]}
    if len(rivals) > 1:  # a schedule is for all of them, or for none
        contested.add("changes")
    if rivals & {"group", "grpo"}:  # whole groups decide the number of copies for all
        contested.add("envs")
    return contested
