"""Auditing somebody's own training loop. docs/audit.md describes it."""

import textwrap
from pathlib import Path

import numpy as np

from pgarcade.api import notebook
from pgarcade.api.run import File
from pgarcade.data.settings.rules import between
from pgarcade.errors import UsageError
from pgarcade.lab.audit.examination import Examination, Examiner
from pgarcade.lab.audit.findings import FINDINGS, differs
from pgarcade.lab.audit.inputs import Numbers, numbers, read_batch
from pgarcade.lab.audit.search import Rates
from pgarcade.runs.store.files import check_writable, replacing
from pgarcade.text import in_columns, label, score

SHOWN_STEPS = 4
LINE_WIDTH = 100


class AuditReport:
    def __init__(self, examined: Examination, shape: tuple[int, ...], pictures: Numbers) -> None:
        self._examined = examined
        self._pictures = pictures
        found = examined.diagnosis
        self.kinds: tuple[str, ...] = found.kinds
        self.ok: bool = set(found.kinds) <= {"time-limit"}
        self.estimator: str = found.estimator
        self.untested: tuple[str, ...] = found.untested
        self.weights: np.ndarray = examined.weights.reshape(shape)
        self.expected: np.ndarray = found.expected.reshape(shape)

    def __str__(self) -> str:
        lines = []
        for finding in self._findings():
            lines += textwrap.wrap(finding, LINE_WIDTH)
        if not self.ok:
            lines += self._table_of_wrong_steps()
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return notebook.framed(self._page(), "The audit")

    def export(self, path: File, *, overwrite: bool = False) -> None:
        """Write the inspector's page, as .html."""
        path = Path(path)
        if path.suffix.lower() != ".html":
            raise UsageError(f"Cannot export {label(path.name)}: an audit is an .html page.")
        check_writable(path, overwrite)
        with replacing(path) as scratch:
            scratch.write_text(self._page(), encoding="utf-8")

    def _findings(self) -> list[str]:
        lines = []
        if self.ok:
            lines.append(f"No fault found. The weights are {self.estimator}.")
        if "unknown" in self.kinds:
            lines.append("These weights match no estimator that I know, which need not be a bug.")
        for kind in self.kinds:
            if kind in FINDINGS:
                lines.append(f"[{kind}] {FINDINGS[kind].mistake} {FINDINGS[kind].remedy}")
        if self._examined.diagnosis.remark:
            lines.append(self._examined.diagnosis.remark)
        if self.ok and self.untested:
            lines.append(f"This batch could not test: {', '.join(self.untested)}.")
        return lines

    def _table_of_wrong_steps(self) -> list[str]:
        """Show a few of the wrong steps, evenly spread among them all."""
        wrong = np.flatnonzero(differs(self.weights, self.expected))
        if len(wrong) == 0:
            return []
        last_heading = "the nearest" if "unknown" in self.kinds else "should be"
        headings = ("step", "reward", "its weight", last_heading)
        spread = np.linspace(0, len(wrong) - 1, SHOWN_STEPS).astype(int)
        rows = [self._row(index) for index in wrong[np.unique(spread)]]
        lines = in_columns([headings, *rows], right=range(len(headings)))
        return [f"  {line}" for line in lines]

    def _row(self, index: int) -> tuple[str, ...]:
        batch = self._examined.batch
        step, copy = divmod(int(self._examined.places[index]), batch.copies)
        place = str(step)
        if batch.copies > 1:
            place += f", copy {copy}"
        weight = self.weights.flat[index] + 0.0  # adding 0 turns −0 into 0
        expected = self.expected.flat[index]
        return place, score(batch.rewards[step, copy]), _signed(weight), _signed(expected)

    def _page(self) -> str:
        from pgarcade.export.audit_page import audit_page

        return audit_page(self._findings(), self._examined, self._pictures)


def audit(
    *,
    rewards: Numbers,
    log_probs: Numbers = None,
    loss: object = None,
    weights: Numbers = None,
    gamma: float | None = None,
    lam: float | None = None,
    dones: Numbers = None,
    starts: Numbers = None,
    last_done: Numbers = None,
    truncated: Numbers = None,
    values: Numbers = None,
    last_value: Numbers = None,
    final_values: Numbers = None,
    old_log_probs: Numbers = None,
    clip: float | None = None,
    index: Numbers = None,
    pictures: Numbers = None,
) -> AuditReport:
    """Say which estimator a loss is, or what is wrong with it. Call it before `loss.backward()`."""
    gives_loss = loss is not None and log_probs is not None and weights is None
    gives_weights = weights is not None and loss is None and log_probs is None
    if not (gives_loss or gives_weights):
        raise UsageError("Pass both log_probs and loss or, in place of those two, weights.")
    gives_ratio = old_log_probs is not None
    if (clip is not None and not gives_ratio) or (gives_ratio and not gives_loss):
        raise UsageError("clip needs old_log_probs, which needs log_probs and loss.")
    rates = Rates(gamma=_fraction("gamma", gamma), lam=_fraction("lam", lam))
    clip = _fraction("clip", clip)
    batch = read_batch(
        rewards,
        dones=dones,
        starts=starts,
        last_done=last_done,
        truncated=truncated,
        values=values,
        last_value=last_value,
        final_values=final_values,
    )

    examiner = Examiner(batch, index, rates)
    if gives_loss:
        examined = examiner.examine_loss(
            loss, log_probs=log_probs, old_log_probs=old_log_probs, values=values, clip=clip
        )
    else:
        examined = examiner.examine_weights(weights)

    shape = examined.weights.shape
    if index is None and batch.copies > 1:
        shape = batch.rewards.shape
    return AuditReport(examined, shape, pictures)


def _fraction(name: str, given: Numbers) -> float | None:
    if given is None:
        return None
    return between(0, 1)(name, float(numbers(name, given)[0]))


def _signed(weight: float) -> str:
    return f"{weight:+.4g}".replace("-", "−")
