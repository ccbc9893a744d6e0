"""An audit from start to end: read a script's weights, match them, and judge its loss."""

from dataclasses import dataclass, replace

import numpy as np

from pgarcade.credit.ratios import importance_ratio
from pgarcade.errors import UsageError
from pgarcade.lab.audit.diagnosis import diagnose, judge_clip, plain_credit
from pgarcade.lab.audit.findings import AuditDiagnosis
from pgarcade.lab.audit.graph import read_graph
from pgarcade.lab.audit.inputs import AuditedBatch, Numbers, for_each_step, has_rows_for, numbers
from pgarcade.lab.audit.matching import Matcher
from pgarcade.lab.audit.search import Rates

UNMOVED = 1e-4  # a ratio this near to 1 cannot have been clipped


@dataclass(frozen=True)
class Examination:
    batch: AuditedBatch
    places: np.ndarray  # of the audited steps, in the batch flattened row by row
    weights: np.ndarray  # that the script gave those steps
    diagnosis: AuditDiagnosis


class Examiner:
    """Audits a whole batch or, if there is an `index`, the minibatch at those places."""

    def __init__(self, batch: AuditedBatch, index: Numbers, rates: Rates) -> None:
        self._batch = batch
        self._rates = rates
        self._is_minibatch = index is not None
        size = batch.rewards.size
        self._places = np.arange(size)
        if index is not None:
            self._places = numbers("index", index).ravel().astype(int)
        if self._places.min() < 0 or self._places.max() >= size:
            raise UsageError(f"index must hold places from 0 to {size - 1}, flattened row by row.")

    def examine_weights(self, given: Numbers) -> Examination:
        steps = len(self._places)
        by_dimension = for_each_step("weights", given, steps)
        width = by_dimension.shape[1]
        if width > 1:
            raise UsageError(f"weights has {width} numbers for each step. Was it broadcast?")
        weights = by_dimension.mean(axis=1)
        matcher = self._matcher(weights, ratio=np.ones(steps), log_probs=None)
        found = diagnose(matcher, self._rates, broadcasts=False)
        found = replace(found, untested=(*found.untested, "the loss itself"))
        return Examination(self._batch, self._places, weights, found)

    def examine_loss(
        self,
        loss: object,
        *,
        log_probs: Numbers,
        old_log_probs: Numbers,
        values: Numbers,
        clip: float | None,
    ) -> Examination:
        steps = len(self._places)
        log_prob = for_each_step("log_probs", log_probs, steps).sum(axis=1)
        graph = read_graph(loss, log_probs, values)
        ratio = np.ones(steps)
        if old_log_probs is not None:
            ratio = importance_ratio(log_prob, self._old_log_prob(old_log_probs))

        if graph.weights is None:
            weights = np.zeros(steps)
            to_go = plain_credit(self._matcher(weights, ratio, log_prob), "to-go", self._rates)
            found = AuditDiagnosis(("no-gradient",), "none", expected=to_go)
            return Examination(self._batch, self._places, weights, found)

        weights = graph.weights.reshape(steps, -1).mean(axis=1)
        broadcasts = steps > 1 and graph.largest == steps**2
        found = diagnose(self._matcher(weights, ratio, log_prob), self._rates, broadcasts)
        if old_log_probs is not None:
            found = judge_clip(found, ratio, weights, clip)
        if graph.keeps_critic:
            found = replace(found, kinds=(*found.kinds, "not-detached"))
        elif graph.keeps_critic is None:
            found = replace(found, untested=(*found.untested, "not-detached"))
        return Examination(self._batch, self._places, weights, found)

    def _old_log_prob(self, given: Numbers) -> np.ndarray:
        """They may be given for the minibatch, or for the whole batch."""
        name = "old_log_probs"
        steps = len(self._places)
        if self._is_minibatch and not has_rows_for(numbers(name, given), steps):
            of_batch = for_each_step(name, given, self._batch.rewards.size)
            return of_batch[self._places].sum(axis=1)
        return for_each_step(name, given, steps).sum(axis=1)

    def _matcher(
        self, weights: np.ndarray, ratio: np.ndarray, log_probs: np.ndarray | None
    ) -> Matcher:
        batch = self._batch
        last_row_is_zero = not self._is_minibatch and not weights[-batch.copies :].any()
        if last_row_is_zero and not batch.knows_last_value:
            batch = replace(batch, knows_last_value=True, skips_last=True)

        # A step cannot be checked if its credit needs a V that was not given.
        in_finished_episode = (batch.episode != batch.episode[-1]) | batch.ended[-1]
        usable = (batch.knows_last_value | in_finished_episode).ravel()[self._places]
        if usable.sum() <= 3:  # too few to fit, so try them all
            usable = ratio > 0
        # Nor can a step that was clipped.
        if weights.any():
            usable &= (weights != 0) | (np.abs(ratio - 1) < UNMOVED)
        return Matcher(
            batch, places=self._places, weights=weights / ratio, log_probs=log_probs, usable=usable
        )
