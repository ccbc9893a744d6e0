"""An audit as the inspector's page: the script's weight beside the expected one, at each step."""

import html
import math

import numpy as np

from pgarcade.data.distributions.base import as_numbers
from pgarcade.errors import UsageError
from pgarcade.export.page import page
from pgarcade.export.page_episode import pictured, short
from pgarcade.lab.audit.examination import Examination
from pgarcade.lab.audit.findings import differs
from pgarcade.lab.audit.inputs import Numbers
from pgarcade.render.painters.svg import Drawing
from pgarcade.text import number, score

MOST_EPISODES = 12
MOST_BYTES = 100_000  # of each episode's pictures
DIFFERS = ("It differs here.", False)
NO_VERDICT = ("", None)


def audit_page(findings: list[str], examined: Examination, pictures: Numbers) -> str:
    frames = None
    if pictures is not None:
        frames = _frames(pictures, steps=examined.batch.rewards.size)
    is_wrong = differs(examined.weights, examined.diagnosis.expected)
    episodes = examined.batch.episode.ravel()[examined.places]

    shown = []
    for episode in _worst_episodes(episodes, is_wrong):
        rows = np.flatnonzero(episodes == episode)
        rows = rows[np.argsort(examined.places[rows], kind="stable")]  # a minibatch is shuffled
        described = _described(examined, rows, is_wrong, frames)
        shown.append({"about": f"episode {episode}", "episodes": [described]})

    data = {"findings": findings, "milestones": shown}
    stills = [f"<p>{html.escape(line)}</p>" for line in findings]
    return page("run", "The audit", data, Drawing(), stills)


def _worst_episodes(episodes: np.ndarray, is_wrong: np.ndarray) -> list[int]:
    """The episodes with the most wrong steps, in the order in which they were played."""
    # Every audited step counts for a little, so that an episode with none of them comes last.
    wrong_steps = np.bincount(episodes, is_wrong + 1e-9)
    worst_first = np.argsort(-wrong_steps, kind="stable")
    count = min(MOST_EPISODES, len(np.unique(episodes)))
    return sorted(worst_first[:count].tolist())


def _described(
    examined: Examination, rows: np.ndarray, is_wrong: np.ndarray, frames: np.ndarray | None
) -> dict[str, object]:
    """One episode as the page's script reads it. `rows` are its places among the audited steps."""

    def picture_at(step: int) -> np.ndarray | None:
        if frames is None:
            return None
        return frames[examined.places[rows[step]]]

    kept, strips = pictured(len(rows), picture_at, MOST_BYTES)
    shown = rows[kept]
    places = examined.places[shown]
    rewards = examined.batch.rewards.ravel()[places]
    weights = examined.weights[shown]
    expected = examined.diagnosis.expected[shown]

    reward_words = [score(reward) for reward in rewards.tolist()]
    facts = [
        [("reward", reward), ("your weight", number(weight, 4)), ("expected", number(right, 4))]
        for reward, weight, right in zip(reward_words, weights, expected, strict=True)
    ]
    reading = {
        "weight": short(weights),
        "beside": ("expected", short(expected)),
        "facts": facts,
        "verdicts": [DIFFERS if wrong else NO_VERDICT for wrong in is_wrong[shown]],
    }
    return {
        "steps": (places // examined.batch.copies).tolist(),
        "pictures": strips,
        "paid": short(rewards),
        "paid_words": reward_words,
        "readings": [reading],
    }


def _frames(pictures: Numbers, steps: int) -> np.ndarray:
    """One colour picture for each step, from grey or colour, in bytes or from 0 to 1."""
    given = as_numbers(pictures)
    has_channels = given.shape[-1:] in ((1,), (3,))
    if not has_channels:
        given = given[..., None]
    if given.ndim < 4 or math.prod(given.shape[:-3]) != steps:
        raise UsageError(
            f"pictures has the shape {np.shape(pictures)}. Pass one for each reward, time first, "
            "each height × width, or height × width × 3."
        )
    if given.max() <= 1:
        given = given * 255
    height, width, channels = given.shape[-3:]
    levels = given.clip(0, 255).astype(np.uint8).reshape(steps, height, width, channels)
    return np.broadcast_to(levels, (steps, height, width, 3))
