import os

import pytest

import pgarcade
from pgarcade.envs.models import is_here


@pytest.mark.skipif(
    not (os.environ.get("CI") or is_here()),
    reason="The language model is not here. `pgarcade download` fetches it.",
)
def test_the_real_model_learns_to_answer_sums_that_it_never_saw():
    run = pgarcade.train("sums", updates=9)
    before, after = (run.evaluate(32, milestone=each) for each in (0, -1))
    assert before.mean_return < 0.25 < 0.7 < after.mean_return
    assert abs(before.kl) < 1e-3 < 1 < after.kl
