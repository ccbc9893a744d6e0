"""An audit as the inspector's page: their weight beside the expected one, at each step."""

import html
import math
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import as_numbers
from pgarcade.errors import UsageError
from pgarcade.export.page import page
from pgarcade.export.page_episode import pictured, short
from pgarcade.lab.audit.inputs import AuditedBatch
from pgarcade.render.painters.svg import Drawing
from pgarcade.text import number, score

MOST_EPISODES = 12
MOST_BYTES = 100_000  # of each episode's pictures


def audit_page(
    findings: list[str],
    batch: AuditedBatch,
    places: np.ndarray,
    weights: np.ndarray,
    expected: np.ndarray,
    pictures: Any,
) -> str:
    """`places` are the steps that have a weight, in the batch flattened row by row."""
    is_wrong = np.abs(weights - expected) > 1e-3 * np.abs(expected).max()
    episodes, rewards = batch.episode.ravel()[places], batch.rewards.ravel()[places]
    frames = None if pictures is None else _frames(pictures, batch.rewards.shape)
    by_faults = np.argsort(-np.bincount(episodes, is_wrong + 1e-9), kind="stable")
    shown = []
    for episode in sorted(by_faults[: min(MOST_EPISODES, len(set(episodes)))].tolist()):
        own = np.array(sorted(np.flatnonzero(episodes == episode), key=places.__getitem__))
        seen = [None] * len(own) if frames is None else frames[places[own]]
        kept, strips = pictured(len(own), seen.__getitem__, MOST_BYTES)
        rows = own[kept]
        figures = zip(rewards[rows].tolist(), weights[rows], expected[rows], strict=True)
        facts = [
            [("reward", score(reward)), ("your weight", number(w, 4)), ("expected", number(e, 4))]
            for reward, w, e in figures
        ]
        reading = {"weight": short(weights[rows]), "beside": ("expected", short(expected[rows]))}
        verdicts = [("It differs here.", False) if each else ("", None) for each in is_wrong[rows]]
        described = {
            "steps": (places[rows] // batch.rewards.shape[1]).tolist(),
            "pictures": strips,
            "paid": short(rewards[rows]),
            "paid_words": [each[0][1] for each in facts],
            "readings": [reading | {"facts": facts, "verdicts": verdicts}],
        }
        shown.append({"about": f"episode {episode}", "episodes": [described]})
    stills = [f"<p>{html.escape(line)}</p>" for line in findings]
    return page("run", "The audit", {"findings": findings, "milestones": shown}, Drawing(), stills)


def _frames(pictures: Any, shape: tuple[int, ...]) -> np.ndarray:
    """One colour picture for each step, from grey or colour, in bytes or from 0 to 1."""
    given = as_numbers(pictures)
    given = given[..., None] if given.shape[-1:] not in ((1,), (3,)) else given
    if given.ndim < 4 or math.prod(given.shape[:-3]) != math.prod(shape):
        raise UsageError(
            f"pictures has the shape {np.shape(pictures)}. Pass one for each reward, time first, "
            "each height × width, or height × width × 3."
        )
    levels = (given * (255 if given.max() <= 1 else 1)).clip(0, 255).astype(np.uint8)
    return np.broadcast_to(levels, (*levels.shape[:-1], 3)).reshape(-1, *given.shape[-3:-1], 3)
