import numpy as np

from pgarcade.inspector import explain
from tests.inspector.test_inspection import filmed


def test_a_clipped_step_says_in_how_many_passes_it_pushed():
    """With one minibatch, the k-th pass of a run is the last pass of a run that has only k."""
    options = {"recipe": "ppo", "minibatches": 1, "clip": 0.05, "envs": 8, "rollout": 30}
    readings = [filmed(reuse=reuse, **options)[0] for reuse in (1, 2, 3, 4)]
    pushed = sum(each.reading.episode.steps.applied_weight != 0 for each in readings)
    last = readings[-1]
    assert last.reading.episode.steps.pushes.tolist() == pushed.tolist()

    row = int(np.flatnonzero(last.reading.episode.steps.applied_weight == 0)[0])
    assert 0 < pushed[row] < 4
    said = explain.effect(last.reading, row)
    assert said.startswith(f"pushed in {pushed[row]} of 4 passes, clipped at ratio")
