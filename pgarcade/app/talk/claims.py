"""What a scene says of its own numbers, so that a rehearsal can check it."""

import math
import re
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from pgarcade.app.modes.mode import Mode
from pgarcade.app.talk.quantities import reader_of
from pgarcade.data.settings.rules import between, words
from pgarcade.errors import UsageError

MAX_BOUND = 1e12
# How reading a quantity fails when it does not exist at that moment.
NO_VALUE = (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError, UsageError)


class ClaimTerm(NamedTuple):
    """`cosine.to-go` has the quantity `cosine` and the name `to-go`."""

    quantity: str
    name: str

    def read(self, mode: Mode) -> float:
        """NaN if it has no value now."""
        try:
            reader = reader_of(self.quantity, type(mode))
            value = reader(mode, self.name)
            return math.nan if value is None else float(value)
        except NO_VALUE:
            return math.nan


@dataclass(frozen=True)
class Claim:
    of: str  # a quantity, or one minus another
    at_least: float | None = None
    at_most: float | None = None

    @property
    def terms(self) -> list[ClaimTerm]:
        terms = []
        for text in re.split(r" [-−] ", self.of, maxsplit=1):
            quantity, _, name = text.strip().partition(".")
            terms.append(ClaimTerm(quantity.lower(), name))
        return terms

    def check(self, mode: Mode) -> dict[str, Any]:
        """The claim's fields in `talk --json`. A claim about a quantity with no value is false."""
        first, *subtracted = self.terms
        value = first.read(mode)
        for term in subtracted:
            value -= term.read(mode)
        known = value if math.isfinite(value) else None
        return {**asdict(self), "value": known, "holds": self._allows(value)}

    def _allows(self, value: float) -> bool:
        too_low = self.at_least is not None and value < self.at_least
        too_high = self.at_most is not None and value > self.at_most
        return not (math.isnan(value) or too_low or too_high)


def read_claim(table: dict[str, Any], kind: type[Mode]) -> Claim:
    bound = between(-MAX_BOUND, MAX_BOUND)
    bounds = {key: bound(key, table[key]) for key in ("at_least", "at_most") if key in table}
    if "of" not in table or not bounds:
        raise UsageError('A claim is written { of = "mean_return", at_least = 7 }, or at_most.')
    claim = Claim(words("of", table["of"]), **bounds)
    for term in claim.terms:
        reader_of(term.quantity, kind)  # refuses a quantity that this scene lacks
    return claim
