"""What a race consists of."""

from dataclasses import dataclass, field, replace
from typing import Any

from pgarcade.envs.batch import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.job import Job, target_return
from pgarcade.resolve import default_recipe, resolve
from pgarcade.rules import between
from pgarcade.spec import EnvSettings, RunSpec, Stops, clean, only

MAX_VARIANTS = 16
MAX_SEEDS = 100
MAX_LIVE_RUNS = 64
LADDER = ("reinforce", "baseline", "to-go", "discounted")
ENDLESS_LADDER = ("advantage", "ppo", "average-reward")
BUILTIN_STEPS = 400_000  # enough to tell the ladder apart on Catch
OUTSIDE_STEPS = 200_000


@dataclass(frozen=True)
class Entrant:
    variant: str
    spec: RunSpec
    job: Job


@dataclass(frozen=True)
class Race:
    options: dict[str, Any]
    recipes: tuple[str, ...] = ()
    seeds: int = 5
    vary: tuple[str, tuple[Any, ...]] | None = None  # a setting, and its values
    stops: Stops = field(default_factory=Stops)
    fresh: bool = False  # ignore the runs kept from earlier races

    def steps(self, info: EnvInfo) -> int:
        default = BUILTIN_STEPS if info.kind == "builtin" else OUTSIDE_STEPS
        return default if self.stops.steps is None else self.stops.steps

    def variants(self, info: EnvInfo) -> dict[str, dict[str, Any]]:
        recipes = [clean({"recipe": name})["recipe"] for name in self.recipes]
        if not recipes and (self.vary or "recipe" in self.options):
            recipes = [self.options.get("recipe", default_recipe(info))]
        recipes = recipes or list(ENDLESS_LADDER if info.endless else LADDER)
        if not self.vary:
            return {recipe: {"recipe": recipe} for recipe in recipes}
        variants = {}
        for recipe in recipes:
            for value in self.vary[1]:
                ((name, value),) = clean({self.vary[0]: value}).items()
                if (
                    name not in only(RunSpec, {name: 0})
                    or only(EnvSettings, {name: 0})
                    or name in ("seed", "recipe")
                ):
                    raise UsageError(
                        f"A race cannot vary {name}. Vary a setting such as gamma or lr."
                    )
                label = f"{name} {value}" if len(recipes) == 1 else f"{recipe}, {name} {value}"
                variants[label] = {"recipe": recipe, name: value}
        return variants

    def entrants(self, info: EnvInfo) -> list[Entrant]:
        """Every run, checked before any starts. Each variant's first seed comes first."""
        if self.stops.seconds is not None:
            raise UsageError("Runners get equal steps, not equal time: use --steps, not --seconds.")
        target_return(self.stops, info)
        variants = self.variants(info)
        between(1, MAX_VARIANTS, int)("The number of variants", len(variants))
        first, stops = self.options.get("seed", 0), replace(self.stops, steps=self.steps(info))
        entrants = []
        for seed in range(first, first + between(1, MAX_SEEDS, int)("seeds", self.seeds)):
            for label, settings in variants.items():
                options = {**self.options, **settings, "seed": seed}
                entrants.append(Entrant(label, resolve(options, info), Job(options, stops)))
        return entrants

    def live_entrants(self, info: EnvInfo) -> list[Entrant]:
        """A live race holds all of its runs in memory at once."""
        if len(entrants := self.entrants(info)) > MAX_LIVE_RUNS:
            raise UsageError(f"A live race has room for {MAX_LIVE_RUNS} runs. Add --json for more.")
        return entrants
