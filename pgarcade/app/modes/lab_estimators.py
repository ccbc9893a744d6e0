"""The lab's second page: each estimator's sampled gradients beside the exact one."""

from dataclasses import replace

from pgarcade.inspector.lab_figures import Hillside, gradient_clouds
from pgarcade.lab.study import BACKWARDS, LEGEND, Study
from pgarcade.render.view import Table, View

OFF_POLICY_ERRORS = (
    "Off-policy's exact errors: state ratio {state_ratio:.3g}, old advantage {old_advantage:.3g}."
)
RIGHT_ANGLE = 90


class EstimatorsPage:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._chosen = 0  # the estimator whose cloud is drawn
        self.read_study()

    def read_study(self) -> None:
        """Only between two pieces of work: in the middle of one, some tallies are behind."""
        study = self._study
        self.episodes = study.episodes
        self._table = study.table()
        ppo_angle = study.tallies["ppo"].angle
        self._ppo_points_backwards = ppo_angle is not None and ppo_angle > RIGHT_ANGLE
        self._clouds = gradient_clouds(study) if self.episodes else []

    def scroll(self, by: int) -> None:
        self._chosen = (self._chosen + by) % len(self._study.trials)

    def show(self, view: View, hillside: Hillside | None) -> View:
        if not self._clouds:
            return replace(view, lines=("Sampling…",))
        chosen_row = self._table[self._chosen + 1]  # after the headings
        name = chosen_row[0]
        note = f"{name}: {chosen_row[-1]}"
        footnotes = [LEGEND]
        if self._ppo_points_backwards and name == "ppo":
            note = BACKWARDS
        elif self._ppo_points_backwards:
            footnotes.insert(0, BACKWARDS)
        errors = OFF_POLICY_ERRORS.format(**self._study.off_policy_errors)
        if name == "off-policy":
            footnotes.insert(0, errors)
        else:
            footnotes.append(errors)
        rows_without_notes = tuple(row[:-1] for row in self._table)
        if hillside:
            view = replace(view, figure=hillside.hill(name))
        return replace(
            view,
            facts=(*view.facts, ("episodes", f"{self.episodes:,}")),
            note=note,
            footnotes=tuple(footnotes),
            table=Table(rows_without_notes, chosen=self._chosen),
            cloud=self._clouds[self._chosen],
        )
