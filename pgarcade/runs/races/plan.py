"""What a race consists of."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.job import Job, target_return
from pgarcade.data.settings.needs import no_effect
from pgarcade.data.settings.resolve import default_recipe, ignored_options, resolve
from pgarcade.data.settings.rules import between
from pgarcade.data.settings.spec import EnvSettings, RunSpec, Stops, clean
from pgarcade.data.settings.tuning import tuned
from pgarcade.errors import UsageError
from pgarcade.runs.races.differences import Differences, differences
from pgarcade.user_code import FROM_PYTHON

MAX_VARIANTS = 16
MAX_SEEDS = 100
MAX_LIVE_RUNS = 64
LADDER = ("reinforce", "baseline", "to-go", "discounted")
ENDLESS_LADDER = ("advantage", "ppo", "average-reward")
TEXT_LADDER = ("group", "grpo")
BUILTIN_STEPS = 400_000  # enough to tell the ladder apart on Catch
OUTSIDE_STEPS = 200_000
VARIABLE = vars(RunSpec()).keys() - {*vars(EnvSettings()), "seed", "recipe", "changes"}


@dataclass(frozen=True)
class Entrant:
    variant: str
    spec: RunSpec
    job: Job

    @property
    def name(self) -> str:
        return f"{self.variant}, seed {self.spec.seed}"


@dataclass(frozen=True)
class Race:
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
        given = (name for name in ("episodes", "updates") if getattr(self.stops, name) is not None)
        return self.x_axis or next(given, "steps")

    def steps(self, info: EnvInfo) -> int:
        default = BUILTIN_STEPS if info.cheap else info.budget if info.is_text else OUTSIDE_STEPS
        return default if self.stops.steps is None else self.stops.steps

    def _axes(self, info: EnvInfo) -> dict[str, list[Any]]:
        """The recipes and each varied setting, with their values as listed."""
        recipes = self.recipes
        if not recipes and (self.vary or "recipe" in self.options):
            recipes = (self.options.get("recipe", default_recipe(info)),)
        recipes = recipes or (
            ENDLESS_LADDER if info.endless else TEXT_LADDER if info.is_text else LADDER
        )
        axes = {"recipe": [clean({"recipe": name})["recipe"] for name in recipes]}
        for typed, values in self.vary.items():
            for each in values:
                ((name, value),) = clean({typed: each}).items()
                if name not in VARIABLE:
                    raise UsageError(
                        f"A race cannot vary {name}. Vary a setting such as gamma or lr."
                    )
                axes.setdefault(name, []).append(value)
        return axes

    def variants(self, info: EnvInfo) -> dict[str, dict[str, Any]]:
        """What each variant names, by its label."""
        axes = {name: dict.fromkeys(values) for name, values in self._axes(info).items()}
        between(1, MAX_VARIANTS, int)("The number of variants", math.prod(map(len, axes.values())))
        variants = {}
        for recipe, *values in itertools.product(*axes.values()):
            varied = dict(zip(list(axes)[1:], values, strict=True))
            words = [
                f"{name} {str(value).removeprefix(FROM_PYTHON)}" for name, value in varied.items()
            ]
            label = ", ".join([recipe, *words] if len(axes["recipe"]) > 1 else words or [recipe])
            variants[label] = {"recipe": recipe, **varied}
        return variants

    def _options(self, info: EnvInfo) -> dict[str, dict[str, Any]]:
        """Each variant's options, with the shared value wherever a recipe would take its own."""
        named = {label: self.options | each for label, each in self.variants(info).items()}
        if self.tuned:
            return named
        rivals = {options["recipe"] for options in named.values()}
        contested = {
            name
            for recipe in rivals
            for name, _ in tuned(info, recipe).items() - tuned(info, recipe, rivals).items()
        }
        contested |= {"envs"} if rivals & {"group", "grpo"} else set()
        return {
            label: options
            | {name: getattr(resolve(options, info, rivals), name) for name in contested}
            for label, options in named.items()
        }

    def specs(self, info: EnvInfo) -> dict[str, RunSpec]:
        return {label: resolve(options, info) for label, options in self._options(info).items()}

    def differences(self, info: EnvInfo) -> Differences:
        return differences(self.specs(info))

    def remarks(self, info: EnvInfo) -> list[str]:
        """Whatever was asked for and makes no difference."""
        axes, notes = self._axes(info), []
        for name, values in axes.items():
            repeated = [value for value in dict.fromkeys(values) if values.count(value) > 1]
            notes += [
                f"{name} {value} is listed more than once. It runs once." for value in repeated
            ]
            if name in self.options and values != [self.options[name]]:
                notes.append(f"{name} {self.options[name]} is set aside: the race varies {name}.")
        if self.tuned and len(set(axes["recipe"])) == 1:
            notes.append(no_effect("tuned", "a recipe with no rival has its own settings"))
        specs, given = self.specs(info), self.options | axes
        idle = [ignored_options(given, spec, info) for spec in specs.values()]
        notes += [
            no_effect(name, why)
            for name, why in idle[0].items()
            if all(name in each for each in idle)
        ]
        for (one, first), (other, second) in itertools.combinations(specs.items(), 2):
            if replace(first, recipe=second.recipe) == second:
                notes.append(f"With these options, {one} and {other} are the same run.")
        return notes

    def entrants(self, info: EnvInfo) -> list[Entrant]:
        """Every run, checked before any starts. Each variant's first seed comes first."""
        if self.stops.seconds is not None:
            raise UsageError("Runners get equal steps, not equal time: use --steps, not --seconds.")
        target_return(self.stops, info)
        variants = self._options(info)
        first, stops = self.options.get("seed", 0), self.stops
        if stops.episodes is None and stops.updates is None:
            stops = replace(stops, steps=self.steps(info))
        entrants = []
        for seed in range(first, first + between(1, MAX_SEEDS, int)("seeds", self.seeds)):
            for label, settings in variants.items():
                options = {**settings, "seed": seed}
                entrants.append(
                    Entrant(label, resolve(options, info), Job(options, stops, in_race=True))
                )
        return entrants

    def live_entrants(self, info: EnvInfo) -> list[Entrant]:
        """A live race holds all of its runs in memory at once."""
        if len(entrants := self.entrants(info)) > MAX_LIVE_RUNS:
            raise UsageError(f"A live race has room for {MAX_LIVE_RUNS} runs. Add --json for more.")
        return entrants
