"""A language model's group of answers, as the screens show it."""

import numpy as np

from pgarcade.credit.estimator import weigh
from pgarcade.data.distributions.tokens import texts_of
from pgarcade.data.records.segment import Segment
from pgarcade.data.settings.spec import RunSpec
from pgarcade.render.view import Answers, WrittenAnswer
from pgarcade.text import number, score, visible

LESSON = "Answers that beat the rest of their group become likelier, and the others less likely."
ALL_EQUAL = "Every answer earned the same, so each weight is 0 and this group teaches nothing."


def answers_around(
    segment: Segment, step: int | None = None, paused: bool = False, supposed: RunSpec | None = None
) -> Answers:
    """In play, all are written side by side as far as `step`, and are judged at the end."""
    assert segment.group
    steps, valid, prompts = segment.group.steps, segment.group.valid, segment.group.prompts
    weights = steps.weight
    if supposed:
        weights = np.roll(weigh(segment.experience, supposed.estimator).weight, segment.answer, 1)
    tints = weights / (np.abs(weights[valid]).max() or 1)
    columns = {"reward": map(score, (steps.reward * valid).sum(axis=0).tolist())}
    if beta := segment.spec.kl:
        prices = -beta * ((steps.log_prob - steps.ref_log_prob) * valid).sum(axis=0)
        columns["leash"] = map(number, prices.tolist())
    is_shared = np.isclose(weights, weights[0])[valid].all()  # by all of an answer's tokens
    columns["weight" if is_shared else "first weight"] = map(number, weights[0].tolist())
    written = None if paused or step is None or step + 1 >= len(segment.steps) else step + 1
    rows = []
    for answer, figures in enumerate(zip(*columns.values(), strict=True)):
        tokens = tuple(map(visible, texts_of(steps.record[valid[:, answer], answer])[:written]))
        if prompts[answer] != prompts[segment.answer]:  # a recipe with no groups deals each its own
            tokens = (f"({visible(prompts[answer])}){tokens[0]}", *tokens[1:])
        shares = [0.0] * len(tokens) if written else tints[: len(tokens), answer].tolist()
        rows.append(
            WrittenAnswer(tokens, tuple(shares), ("",) * len(figures) if written else figures)
        )
    cursor = (segment.answer, step or 0) if paused else None
    lesson = LESSON if tints[valid].any() else ALL_EQUAL
    return Answers(visible(prompts[segment.answer]), tuple(rows), tuple(columns), lesson, cursor)
