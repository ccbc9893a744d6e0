"""The estimators and the values of γ that a run's page offers, each with its reading."""

from collections.abc import Iterator
from dataclasses import dataclass

from pgarcade.data.settings.formula import estimator_name
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.export.views import Filmed
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.reading import Reading

GAMMAS = (0.5, 0.8, 0.9, 0.99, 1.0)
ALWAYS_OFFERED = ("reinforce", "baseline", "to-go", "discounted")
ALONE = "Its baseline needs other games, and only this one was played"


@dataclass(frozen=True)
class OfferedReading:
    estimator: str
    gamma: float
    reading: Reading | None
    obstacle: str = ""  # why there is no reading


def offered_readings(filmed: Filmed) -> Iterator[OfferedReading]:
    """The run's own reading and each what-if, in the order of the ladder."""
    own = filmed.reading.spec_at(filmed.reading.episode.first)
    own_reading = OfferedReading(estimator_name(own), own.gamma, filmed.reading)
    if own.advantage:  # a student's function is not on the ladder
        yield own_reading
    inspection = Inspection(filmed.run)
    for recipe in _recipes(own):
        for gamma in _gammas(recipe, own):
            if recipe == own_reading.estimator and gamma == own.gamma:
                yield own_reading
            else:
                yield _what_if(inspection, recipe, gamma)


def _recipes(own: RunSpec) -> list[str]:
    offered = {*ALWAYS_OFFERED, own.recipe}
    if own.estimator.uses_critic:
        offered.add("advantage")
    return [recipe for recipe in RECIPES if recipe in offered]


def _gammas(recipe: str, own: RunSpec) -> list[float]:
    """A recipe that fixes γ at 1 has no choice, unless this very run gave it another."""
    fixed_gamma = RECIPES[recipe].parts.get("gamma")
    was_overridden = recipe == own.recipe and own.gamma != 1
    if fixed_gamma and not was_overridden:
        return [fixed_gamma]
    return sorted({*GAMMAS, own.gamma})


def _what_if(inspection: Inspection, recipe: str, gamma: float) -> OfferedReading:
    try:
        inspection.suppose({"recipe": recipe, "gamma": gamma})
        reading = inspection.reading
        obstacle = inspection.obstacle
    except UsageError as error:
        reading = None
        obstacle = str(error)
        if "envs" in obstacle:  # it names a setting, which a page's reader cannot change
            obstacle = ALONE
    if not obstacle:
        return OfferedReading(recipe, gamma, reading)
    first_sentence, _, _ = obstacle.partition(". ")  # the rest is advice for the app
    return OfferedReading(recipe, gamma, reading=None, obstacle=first_sentence)
