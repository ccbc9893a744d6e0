"""The columns that `export --truth` adds to a table of steps."""

from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.questions import Truth
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.export.episodes import episode_limit
from pgarcade.export.options import ExportOptions
from pgarcade.export.views import FUTURES, Replayed
from pgarcade.inspector.deserved import of_actions_taken


@dataclass(frozen=True)
class TruthColumns:
    columns: dict[str, np.ndarray]  # of the actions that were taken
    remark: str  # how they were estimated, unless they are exact


def truth_columns(saved: Snapshot, options: ExportOptions) -> TruthColumns:
    saved.info.check_is_game("--truth")
    replayed = Replayed.once(saved, options.milestone, options.seed, options.greedy)
    truth = replayed.truth()
    of_all_actions = {
        "true_q": truth.q,
        "true_advantage": truth.advantage,
        "standard_error": truth.error,
    }
    columns = {
        name: of_actions_taken(values, replayed.reading)[: episode_limit(saved)]
        for name, values in of_all_actions.items()
    }
    return TruthColumns(columns, _remark(truth))


def _remark(truth: Truth) -> str:
    if truth.exact:
        return ""
    source = f"The truth is from {FUTURES} futures of each action"
    if truth.cut_at:
        return f"{source}, each cut at {truth.cut_at} steps."
    return f"{source}."
