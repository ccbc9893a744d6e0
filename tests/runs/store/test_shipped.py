"""A shipped checkpoint plays as it did when it was saved."""

import json

import pytest

import pgarcade
from tests.helpers import ROOT

FIXTURE = ROOT / "tests" / "fixtures" / "shipped-steps.json"
FIRST_STEPS = json.loads(FIXTURE.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", FIRST_STEPS)
def test_a_shipped_policy_gives_the_same_probabilities(name):
    table = pgarcade.load(name).step_table(seed=0)
    for column, recorded in FIRST_STEPS[name].items():
        assert list(table[column][: len(recorded)]) == pytest.approx(recorded, abs=1e-4), column
