"""A run as a page: one fresh episode of each milestone, weighed by each estimator."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pgarcade.data.distributions.choice import Bell, Choice
from pgarcade.data.records.questions import Truth
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import estimator_name, formula, lesson
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.export.page import packed, page
from pgarcade.export.views import Filmed, Replayed
from pgarcade.inspector import deserved
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.render.chart import Chart, Series
from pgarcade.render.painters.svg import png_address
from pgarcade.text import count, number, score

GAMMAS = (0.5, 0.8, 0.9, 0.99, 1.0)
MOST_STEPS = 300  # of an episode. Its numbers still count all of it
MOST_PIXELS = 5_000_000  # in an episode's pictures
MOST_CURVE_POINTS = 200
MOST_BELLS = 24
MOST_NAMED, MOST_ARCS = 3, 8  # rewards, in a step's sum and in its picture
ACROSS = 20  # pictures to a row of the sheet


def _short(values: Any) -> Any:
    """To four digits of the largest, and to three decimals at the least."""
    array = np.asarray(values, float)
    largest = np.abs(array).max(initial=0) or 1
    return np.round(array, max(3, 3 - math.floor(math.log10(largest)))).tolist()


def run_page(saved: Snapshot, milestone: int = -1, seed: int = 0, greedy: bool = False) -> str:
    """It opens at `milestone` or, by default, halfway to the goal, where there is most to see."""
    spec, info, points = saved.spec.at(saved.progress.updates), saved.info, saved.curves.mean.points
    means = [each.mean_return for each in saved.milestones]
    (_, right), (low, high) = Chart((Series("", points),), info.levels).bounds()
    verdicts: dict[str, int] = {}
    episodes = []
    for index, there in enumerate(saved.milestones):
        replayed = Replayed(saved, index, seed, greedy)
        episodes.append(_episode(replayed, verdicts))
        learned = f"after {count(there.steps)} steps, average score {number(there.mean_return)}"
        episodes[-1]["about"] = (learned if there.steps else "untrained") + episodes[-1]["about"]
        height = np.interp(there.steps, *points.T) if len(points) else low
        episodes[-1] |= {"steps": there.steps, "height": float(height)}
    thinned = points[:: len(points) // MOST_CURVE_POINTS + 1]
    right = max(right, saved.progress.steps)
    curve = {"right": right, "low": low, "high": high, "levels": info.levels}
    curve |= {"points": _short(thinned), "end": f"{count(right)} steps"}
    first = info.halfway(means) if milestone == -1 else milestone % len(means)
    about = {"first": first, "curve": curve}
    return _page(saved.title, spec, replayed.info, episodes, verdicts, about)


def episode_page(filmed: Filmed, title: str) -> str:
    """Of one episode, with no run behind it."""
    episode, spec = _episode(filmed, {}), filmed.reading.spec_at(filmed.reading.episode.first)
    episode["about"] = "recorded" + episode["about"]
    return _page(title, spec, filmed.info, [episode], {}, {"first": 0, "curve": None})


def _page(
    title: str,
    spec: RunSpec,
    info: EnvInfo,
    episodes: list[dict[str, Any]],
    verdicts: dict[str, int],
    learning: dict[str, Any],
) -> str:
    data = {
        **learning,
        "title": title,
        "recipe": estimator_name(spec),
        "gamma": spec.gamma,
        "fps": info.fps,
        "size": episodes[0]["size"],
        "across": ACROSS,
        "verdicts": list(verdicts),
        "no_picture": info.no_picture,
        "frames": [each.pop("frames") for each in episodes],
        "packed": packed(episodes),
    }
    return page("run", title, data)


def _episode(replayed: Filmed, verdicts: dict[str, int]) -> dict[str, Any]:
    episode, info = replayed.reading.episode, replayed.info
    steps, first = episode.steps, episode.picture(episode.first)
    assert first is not None
    length = min(len(steps), MOST_STEPS, MOST_PIXELS // math.prod(first.shape[:2]))
    sheet = np.zeros((math.ceil(length / ACROSS) * ACROSS, *first.shape), np.uint8)
    sheet[:length] = np.array([episode.picture(episode.first + t) for t in range(length)])
    truths: dict[float, Truth] = {}
    readings = []
    for name, reading in _readings(replayed):
        gamma = reading.spec_at(episode.first).gamma
        if isinstance(replayed, Replayed) and info.solvable and gamma not in truths:
            truths[gamma] = replayed.truth(reading=reading)
        readings.append(_reading(name, reading, length))
        if gamma in truths:
            true = deserved.of_actions_taken(truths[gamma].advantage, reading)
            said = (
                deserved.verdict(w, a, 0)[0]
                for w, a in zip(reading.steps.weight, true, strict=True)
            )
            readings[-1]["verdicts"] = [verdicts.setdefault(each, len(verdicts)) for each in said]
    about = " · greedy" if episode.pieces[0].segment.greedy else ""
    if length < len(steps):
        about += f" · the first {length} of {len(steps):,} steps"
    return {
        "about": about,
        "size": first.shape[1::-1],
        "frames": png_address(
            np.vstack([np.hstack(list(row)) for row in np.split(sheet, len(sheet) // ACROSS)])
        ),
        "choice": [
            _choice(info.distribution.show(steps.record[t], steps.action[t])) for t in range(length)
        ],
        "actions": deserved.taken(replayed.reading)[:length].tolist(),
        "score": list(map(score, steps.reward.cumsum()[:length].tolist())),
        "paid": _short(steps.paid_reward[:length]),
        "paid_words": list(map(score, steps.paid_reward[:length].tolist())),
        "truths": {
            f"{g:g}": {"q": _short(t.q), "advantage": _short(t.advantage)}
            for g, t in truths.items()
        },
        "readings": readings,
    }


def _choice(shown: Choice) -> dict[str, Any]:
    bars = [(bar.name, round(bar.chance, 3) if bar.legal else None) for bar in shown.bars]
    return {"bars": bars, "bells": list(map(_bell, shown.bells[:MOST_BELLS]))}


def _bell(bell: Bell) -> dict[str, Any]:
    """Places are shares of the stretch that is drawn, so that any units keep their digits."""
    (left, right), (mean, std) = bell.reach, bell.curves[0]
    places = (np.array([mean, bell.sampled, bell.low, bell.high]) - left) / (right - left)
    spread = max(std / (right - left), 0.001)
    return {
        "name": bell.name,
        "places": _short([*places.clip(-1, 2), spread]),
        "figures": bell.figures,
    }


def _readings(replayed: Filmed) -> Iterator[tuple[str, Reading]]:
    """The run's own, and each what-if that makes sense for it, by the inspector's own code."""
    inspection, own = (
        Inspection(replayed.run),
        replayed.reading.spec_at(replayed.reading.episode.first),
    )
    others = [
        "reinforce",
        "baseline",
        "to-go",
        "discounted",
        *(["advantage"] if own.estimator.uses_critic else []),
    ]
    if own.advantage:
        yield estimator_name(own), replayed.reading
    for name in (each for each in RECIPES if each in (*others, own.recipe)):
        fixed = RECIPES[name].parts.get("gamma") if name != own.recipe or own.gamma == 1 else None
        for gamma in [fixed] if fixed else sorted({*GAMMAS, own.gamma}):
            try:
                inspection.suppose({"recipe": name, "gamma": gamma})
            except UsageError:
                continue
            if (name, gamma) == (estimator_name(own), own.gamma):
                yield name, replayed.reading
            elif (reading := inspection.reading) and not inspection.obstacle:
                yield name, reading


def _reading(name: str, reading: Reading, length: int) -> dict[str, Any]:
    first = reading.episode.first
    spec, workings = reading.spec_at(first), [Working(reading, first + t) for t in range(length)]
    return {
        "estimator": name,
        "gamma": spec.gamma,
        "caption": f"{'What if' if reading.supposed else 'Weighed by'} {formula(spec)}. "
        f"{lesson(spec)}".strip(),
        "weight": _short(reading.steps.weight[:length]),
        "facts": [each.facts() for each in workings],
        "terms": [[list(vars(term).values()) for term in each.terms()] for each in workings],
        "sums": [each.sum(MOST_NAMED) for each in workings],
        "arcs": [
            [(share.step - first, round(share.factor, 3)) for share in each.shares(MOST_ARCS)]
            for each in workings
        ],
    }
