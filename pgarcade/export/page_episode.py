"""One episode as assets/page/run.js reads it. Every number is worked out here, and none there."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pgarcade.data.distributions.choice import Bar, Bell, Choice
from pgarcade.data.records.questions import Truth
from pgarcade.data.settings.formula import estimator_name, formula, lesson
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.errors import UsageError
from pgarcade.export.views import Filmed, Replayed
from pgarcade.inspector import deserved
from pgarcade.inspector.answers import answers_around
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.render.art.scenes import scene
from pgarcade.render.painters.svg import FORMATS, Drawing, address_of
from pgarcade.text import percent_change, score

GAMMAS = (0.5, 0.8, 0.9, 0.99, 1.0)
WHAT_IFS = ("reinforce", "baseline", "to-go", "discounted")
MOST_STEPS = 240  # of an episode's start and end. Its numbers still count all of it
MOST_BELLS = 24
MOST_NAMED, MOST_ARCS = 3, 8  # rewards, in a step's sum and in its picture
ALONE = "Its baseline needs other games, and only this one was played"
STRIP = 10  # pictures side by side in one file, where they compress well


def short(values: Any) -> Any:
    """To four digits of the largest, and to three decimals at the least."""
    array = np.asarray(values, float)
    largest = np.abs(array).max(initial=0) or 1
    return np.round(array, max(3, 3 - math.floor(math.log10(largest)))).tolist()


def pictured(length: int, picture: Callable[[int], Any], most_bytes: int) -> tuple[list[int], Any]:
    """Which steps are kept, from both ends inwards as far as there is room, and their pictures."""
    starts, strips = list(range(0, length, STRIP)), dict[int, str]()
    while starts and len(strips) * STRIP < MOST_STEPS and (most_bytes > 0 or len(strips) < 2):
        start = starts.pop(0 if len(strips) % 2 else -1)
        frames = [picture(min(row, length - 1)) for row in range(start, start + STRIP)]
        strips[start] = "" if frames[0] is None else address_of(np.hstack(frames), FORMATS)
        most_bytes -= len(strips[start])
    rows = [row for start in sorted(strips) for row in range(start, min(start + STRIP, length))]
    if (last := picture(length - 1)) is None:
        return rows, None
    return rows, {"strips": [strips[start] for start in sorted(strips)], "size": last.shape[1::-1]}


def described(filmed: Filmed, drawing: Drawing, most_bytes: int) -> dict[str, Any]:
    episode, info, pi = filmed.reading.episode, filmed.info, filmed.reading.pi
    steps, segment = episode.steps, episode.pieces[0].segment
    rows, pictures = pictured(
        len(steps), lambda row: episode.picture(episode.first + row), most_bytes
    )
    art: list[Any] = [episode.picture(episode.first + row) for row in rows] if info.builtin else []
    truths: dict[float, Truth] = {}
    readings = []
    for name, gamma, reading in _readings(filmed):
        readings.append({"estimator": name, "gamma": gamma, "obstacle": reading})
        if isinstance(reading, Reading):
            if isinstance(filmed, Replayed) and info.solvable and gamma not in truths:
                truths[gamma] = filmed.truth(reading)
            readings[-1] |= _reading(reading, rows, truths.get(gamma))
    after = [None if np.isnan(steps.ratio[row]) else steps.record_after[row] for row in rows]
    return {
        "about": " · greedy" * segment.greedy,
        "steps": [episode.first + row for row in rows],
        "pictures": pictures,
        "art": ["".join(map(drawing.sprite, scene(info.name, each))) for each in art],
        "choice": list(map(_choice, map(pi.show, steps.record[rows], steps.action[rows], after))),
        "score": list(map(score, steps.reward.cumsum()[rows].tolist())),
        "paid": short(steps.paid_reward[rows]),
        "paid_words": list(map(score, steps.paid_reward[rows].tolist())),
        "truths": {
            f"{gamma:g}": short([t.q[rows], t.advantage[rows]]) for gamma, t in truths.items()
        },
        "readings": readings,
    }


def _choice(shown: Choice) -> dict[str, Any]:
    def chance(bar: Bar) -> str:
        both = (
            (f"{bar.chance:.1%}",)
            if bar.after is None
            else percent_change(bar.chance, bar.after, 1)
        )
        return " → ".join(both) if bar.legal else "illegal"

    bars = [(bar.name, round(bar.chance, 3), chance(bar), bar.chosen) for bar in shown.bars]
    return {"bars": bars, "bells": list(map(_bell, shown.bells[:MOST_BELLS]))}


def _bell(bell: Bell) -> tuple[str, list[float], tuple[str, ...]]:
    """Places are shares of the stretch that is drawn, so that any units keep their digits."""
    (left, right), (mean, std) = bell.reach, bell.curves[0]
    places = (np.array([mean, bell.sampled, bell.low, bell.high]) - left) / (right - left)
    return bell.name, short([*places.clip(-1, 2), max(std / (right - left), 0.001)]), bell.figures


def _readings(filmed: Filmed) -> Iterator[tuple[str, float, Reading | str]]:
    """The run's own, and each what-if or else the reason why there is none."""
    inspection, own = Inspection(filmed.run), filmed.reading.spec_at(filmed.reading.episode.first)
    offered = (*WHAT_IFS, own.recipe, "advantage" * own.estimator.uses_critic)
    if own.advantage:
        yield estimator_name(own), own.gamma, filmed.reading
    for name in (each for each in RECIPES if each in offered):
        fixed = RECIPES[name].parts.get("gamma") if name != own.recipe or own.gamma == 1 else None
        for gamma in [fixed] if fixed else sorted({*GAMMAS, own.gamma}):
            if (name, gamma) == (estimator_name(own), own.gamma):
                yield name, gamma, filmed.reading
                continue
            try:
                inspection.suppose({"recipe": name, "gamma": gamma})
                reading, obstacle = inspection.reading, inspection.obstacle
            except UsageError as error:
                reading, obstacle = None, ALONE if "envs" in str(error) else str(error)
            # The rest of the reason is advice for the app.
            yield name, gamma, reading if reading and not obstacle else obstacle.partition(". ")[0]


def _reading(reading: Reading, rows: list[int], truth: Truth | None) -> dict[str, Any]:
    first, weights = reading.episode.first, reading.steps.weight[rows]
    spec, workings = reading.spec_at(first), [Working(reading, first + row) for row in rows]
    caption = f"{'What if' if reading.supposed else 'Weighed by'} {formula(spec)}. {lesson(spec)}"
    data = {
        "obstacle": "",
        "caption": caption.strip(),
        "weight": short(weights),
        "facts": [each.facts() for each in workings],
        "terms": [[list(vars(term).values()) for term in each.terms()] for each in workings],
        "sums": [each.sum(MOST_NAMED) for each in workings],
        "arcs": [
            [(s.step, round(s.factor, 3)) for s in each.shares(MOST_ARCS)] for each in workings
        ],
    }
    if truth:
        true = deserved.of_actions_taken(truth.advantage, reading)[rows]
        data["beside"] = "true advantage", short(true)
        data["verdicts"] = list(map(deserved.verdict, weights, true, 0 * true))
    if (segment := reading.episode.pieces[0].segment).group:
        group = answers_around(segment, supposed=reading.supposed)
        data["answer"] = {
            **vars(group.rows[segment.answer]),
            "prompt": group.prompt,
            "headings": group.headings,
        }
    return data
