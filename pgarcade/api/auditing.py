"""Auditing somebody's own training loop. docs/audit.md describes it."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pgarcade.api import notebook
from pgarcade.api.run import File
from pgarcade.credit.ratios import importance_ratio
from pgarcade.data.settings.rules import between
from pgarcade.errors import UsageError
from pgarcade.lab.audit.credits import Guess, credit_of
from pgarcade.lab.audit.diagnosis import FINDINGS, Diagnosis, diagnose, judge_clip
from pgarcade.lab.audit.graph import GraphReading, read_graph
from pgarcade.lab.audit.inputs import AuditedBatch, for_each_step, numbers, read_batch
from pgarcade.lab.audit.matching import Matcher
from pgarcade.runs.store.files import check_writable, replacing
from pgarcade.text import in_columns, label, score

SHOWN_STEPS = 4


class AuditReport:
    def __init__(
        self,
        found: Diagnosis,
        batch: AuditedBatch,
        places: np.ndarray,
        weights: np.ndarray,
        pictures: Any,
    ) -> None:
        self._found, self._batch, self._places, self._pictures = found, batch, places, pictures
        self.kinds: tuple[str, ...] = found.kinds
        self.ok: bool = set(found.kinds) <= {"time-limit"}
        self.estimator: str = found.estimator
        self.untested: tuple[str, ...] = found.untested
        self.weights: np.ndarray = weights
        self.expected: np.ndarray = found.expected.reshape(weights.shape)

    def _findings(self) -> list[str]:
        found = self._found
        lines = [f"No fault found. The weights are {found.estimator}."] if self.ok else []
        if "unknown" in self.kinds:
            lines.append("These weights match no estimator that I know, which need not be a bug.")
        lines += [" ".join((f"[{k}]", *FINDINGS[k])) for k in self.kinds if k in FINDINGS]
        lines += [found.remark] if found.remark else []
        if self.ok and self.untested:
            lines.append(f"This batch could not test: {', '.join(self.untested)}.")
        return lines

    def __str__(self) -> str:
        lines = [line for each in self._findings() for line in textwrap.wrap(each, 100)]
        used, right = self.weights.ravel(), self.expected.ravel()
        (differing,) = np.nonzero(np.abs(used - right) > 1e-3 * np.abs(right).max())
        if self.ok or not len(differing):
            return "\n".join(lines)
        copies = self._batch.rewards.shape[1]
        last = "the nearest" if "unknown" in self.kinds else "should be"
        rows: list[tuple[str, ...]] = [("step", "reward", "its weight", last)]
        spread = np.linspace(0, len(differing) - 1, SHOWN_STEPS).astype(int)
        for index in differing[np.unique(spread)]:
            step, copy = divmod(int(self._places[index]), copies)
            place = f"{step}, copy {copy}" if copies > 1 else str(step)
            figures = (f"{x[index]:+.4g}".replace("-", "−") for x in (used + 0.0, right))
            rows.append((place, score(self._batch.rewards[step, copy]), *figures))
        return "\n".join([*lines, *(f"  {row}" for row in in_columns(rows, right=range(4)))])

    __repr__ = __str__

    def _page(self) -> str:
        from pgarcade.export.audit_page import audit_page

        columns = self.weights.ravel(), self.expected.ravel()
        return audit_page(self._findings(), self._batch, self._places, *columns, self._pictures)

    def _repr_html_(self) -> str:
        return notebook.framed(self._page(), "The audit")

    def export(self, path: File, *, overwrite: bool = False) -> None:
        """The inspector's page, as .html."""
        if Path(path).suffix.lower() != ".html":
            raise UsageError(f"Cannot export {label(Path(path).name)}: an audit is an .html page.")
        check_writable(Path(path), overwrite)
        with replacing(Path(path)) as scratch:
            scratch.write_text(self._page(), encoding="utf-8")


def audit(
    *,
    rewards: Any,
    log_probs: Any = None,
    loss: Any = None,
    weights: Any = None,
    gamma: float | None = None,
    lam: float | None = None,
    dones: Any = None,
    starts: Any = None,
    last_done: Any = None,
    truncated: Any = None,
    values: Any = None,
    last_value: Any = None,
    final_values: Any = None,
    old_log_probs: Any = None,
    clip: float | None = None,
    index: Any = None,
    pictures: Any = None,
) -> AuditReport:
    """Say which estimator a loss is, or what is wrong with it. Call it before `loss.backward()`."""
    if (weights is None) == (loss is None) or (loss is None) != (log_probs is None):
        raise UsageError("Pass both log_probs and loss or, in place of those two, weights.")
    if (clip is not None and old_log_probs is None) or (old_log_probs is not None and loss is None):
        raise UsageError("clip needs old_log_probs, which needs log_probs and loss.")
    gamma, lam, clip = (
        None if value is None else between(0, 1)(name, float(numbers(name, value)[0]))
        for name, value in (("gamma", gamma), ("lam", lam), ("clip", clip))
    )
    flags = {"dones": dones, "starts": starts, "last_done": last_done, "truncated": truncated}
    critic = {"values": values, "last_value": last_value, "final_values": final_values}
    batch = read_batch(rewards, **flags, **critic)
    size = batch.rewards.size
    places = np.arange(size) if index is None else numbers("index", index).ravel().astype(int)
    if not 0 <= places.min() <= places.max() < size:
        raise UsageError(f"index must hold places from 0 to {size - 1}, flattened row by row.")

    def per_step(name: str, given: Any) -> np.ndarray:
        array = numbers(name, given)
        is_of_minibatch = len(places) in np.cumprod(array.shape)
        if name == "old_log_probs" and index is not None and not is_of_minibatch:
            return for_each_step(name, array, size)[places]
        return for_each_step(name, array, len(places))

    graph, chances, ratio = GraphReading(None), None, np.ones(len(places))
    if loss is None:
        used = per_step("weights", weights)
        if (width := used.shape[1]) > 1:
            raise UsageError(f"weights has {width} numbers for each step. Was it broadcast?")
    else:
        chances = per_step("log_probs", log_probs).sum(axis=1)
        graph = read_graph(loss, log_probs, values)
        used = (0 * ratio if graph.weights is None else graph.weights).reshape(len(places), -1)
        if old_log_probs is not None:
            ratio = importance_ratio(chances, per_step("old_log_probs", old_log_probs).sum(axis=1))
    used = used.mean(axis=1)
    if not (batch.knows_last_value or index is not None or used[-batch.rewards.shape[1] :].any()):
        batch = replace(batch, knows_last_value=True, skips_last=True)

    # Steps whose credit needs a V that was not given cannot be checked, and nor can clipped ones.
    is_known = batch.knows_last_value | (batch.episode != batch.episode[-1]) | batch.ended[-1]
    fitted = is_known.ravel()[places] if is_known.ravel()[places].sum() > 3 else ratio > 0
    fitted &= (used != 0) | (np.abs(ratio - 1) < 1e-4) | (not used.any())
    matcher = Matcher(batch, places, used / ratio, chances, fitted)
    if loss is not None and graph.weights is None:
        to_go = credit_of(Guess(gamma=1.0 if gamma is None else gamma), batch)
        found = Diagnosis(("no-gradient",), "none", matcher.at(to_go))
    else:
        found = diagnose(matcher, gamma, lam, broadcasts=graph.largest == len(places) ** 2 > 1)
    if old_log_probs is not None and graph.weights is not None:
        found = judge_clip(found, ratio, used, clip)
    if graph.keeps_critic:
        found = replace(found, kinds=(*found.kinds, "not-detached"))
    elif loss is None or graph.keeps_critic is None:
        unseen = "the loss itself" if loss is None else "not-detached"
        found = replace(found, untested=(*found.untested, unseen))
    shape = batch.rewards.shape if index is None and batch.rewards.shape[1] > 1 else -1
    return AuditReport(found, batch, places, used.reshape(shape), pictures)
