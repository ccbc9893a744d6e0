"""A language model's group of answers, as the screens show it."""

from dataclasses import replace

import numpy as np

from pgarcade.credit.estimator import weigh
from pgarcade.data.distributions.tokens import PART_OF_A_CHARACTER, texts_of
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import Steps, credit_columns, leash_prices
from pgarcade.data.settings.spec import RunSpec
from pgarcade.render.view import Answers, WrittenAnswer
from pgarcade.text import number, score, visible

LESSON = "Answers that beat the rest of their group become likelier, and the others less likely."
ALL_EQUAL = "Every answer earned the same, so each weight is 0 and this group teaches nothing."
ONLY_THE_LEASH = "Every answer earned the same, so only the leash acts, and pulls the model back."


def answers_around(
    segment: Segment, step: int | None = None, paused: bool = False, supposed: RunSpec | None = None
) -> Answers:
    """In play, all are written side by side as far as `step`, and are judged at the end."""
    assert segment.group
    steps = _supposing(segment, supposed) if supposed else segment.group.steps
    valid = segment.group.valid
    prompts = segment.group.prompts
    columns = _figures(steps, valid, segment.spec)
    is_tied = np.allclose(steps.weight[valid], steps.leash[valid], atol=1e-9)
    full_tint = max(np.abs(steps.weight[valid]).max(), 1.0 if is_tied else 0.0)
    is_being_written = not paused and step is not None and step + 1 < len(segment.steps)

    rows = []
    for answer, prompt in enumerate(prompts):
        tokens = [visible(text) for text in texts_of(steps.record[valid[:, answer], answer])]
        if paused and answer == segment.answer:  # the cursor needs something to stand on
            tokens[step or 0] = tokens[step or 0] or PART_OF_A_CHARACTER
        if prompt != prompts[segment.answer]:  # a recipe with no groups deals each its own
            tokens[0] = f"({visible(prompt)}){tokens[0]}"
        tints = (steps.weight[: len(tokens), answer] / full_tint).tolist()
        figures = [column[answer] for column in columns.values()]
        if is_being_written:
            tokens = tokens[: (step or 0) + 1]
            tints = [0.0] * len(tokens)
            figures = [""] * len(figures)
        rows.append(WrittenAnswer(tuple(tokens), tuple(tints), tuple(figures)))

    lesson = LESSON
    if is_tied:
        lesson = ONLY_THE_LEASH if steps.leash.any() else ALL_EQUAL
    cursor = (segment.answer, step or 0) if paused else None
    return Answers(visible(prompts[segment.answer]), tuple(rows), tuple(columns), lesson, cursor)


def _supposing(segment: Segment, supposed: RunSpec) -> Steps:
    """The group's steps as another estimator would have weighed them."""
    assert segment.group
    experience = segment.experience_under(supposed.estimator)
    columns = credit_columns(weigh(experience, supposed.estimator))
    columns["paid_reward"] = experience.rewards
    in_group_order = {name: np.roll(x, segment.answer, axis=1) for name, x in columns.items()}
    return replace(segment.group.steps, **in_group_order)


def _figures(steps: Steps, valid: np.ndarray, spec: RunSpec) -> dict[str, list[str]]:
    """Each answer's figures, by heading."""

    def total(column: np.ndarray) -> np.ndarray:
        return (column * valid).sum(axis=0)

    def mean(column: np.ndarray) -> np.ndarray:
        return total(column) / valid.sum(axis=0)

    columns = {"reward": list(map(score, total(steps.reward).tolist()))}
    if steps.leash.any():  # each token has a pull of its own
        columns["mean leash"] = list(map(number, mean(steps.leash).tolist()))
        columns["mean weight"] = list(map(number, mean(steps.weight).tolist()))
        return columns
    if spec.kl:
        columns["leash"] = list(map(number, total(leash_prices(steps, spec)).tolist()))
    is_shared = np.isclose(steps.weight, steps.weight[0])[valid].all()  # by an answer's tokens
    heading = "weight" if is_shared else "first weight"
    columns[heading] = list(map(number, steps.weight[0].tolist()))
    return columns
