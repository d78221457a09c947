"""The runtime of a row coder, the node that turns a row of a table into a pattern of active neurons."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.networks.learning.coder import Coder, Coding
from apstudio.networks.learning.data import (
    DataError,
    Dataset,
    Indices,
    Rows,
    cell_text,
    guess_kinds,
    record_rows,
    require_rows,
    table_dataset,
    table_rows,
)
from apstudio.networks.learning.relevance import column_weights, relevance
from apstudio.networks.learning.row_scales import ColumnScale, RowScales
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.drivers import ClockContext, DriverStep, LinkSource
from apstudio.runtime.kernels.bits import neurons_of

_CHOICES = ((2.0, "mild"), (1.0, "mild"), (4.0, "mild"), (2.0, "equal"), (2.0, "strong"))
"""The pairs of the `spans` and `weighting` options that tuning tries, the default first."""


class RowCoder(Coder):
    memory: RowScales | None

    def candidates(self, dataset: Dataset) -> list[Coding]:
        return list(self._fit(require_rows(dataset.inputs), dataset.labels))

    def step(self, actions: Sequence[Action], received: Neurons, context: ClockContext) -> DriverStep:
        step, scales = DriverStep(NO_NEURONS), self.memory
        for action in actions:
            if action.verb in ("calibrate", "forget"):
                scales = self._calibrate(*action.details) if action.verb == "calibrate" else None
                step.memories[self.node.id] = scales
        for action in actions:
            if action.verb == "present_row":
                if scales is None:
                    message = _("“{id}” has no scales yet. Train its classifier, or calibrate it on a table.")
                    raise ActionError(message.format(id=self.node.id))
                step.output = neurons_of(scales.code(scales.prepare(self._row(action, scales)))[0])
        return step

    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        causes = []
        for action in actions:
            if action.verb == "present_row" and self.memory:
                row = self._row(action, self.memory)
                text = _("It is in the code of “{column}” = {value}.")
                causes += [
                    Cause(text.format(column=name, value=cell_text(row.columns[name][0])))
                    for name in self.memory.columns_holding(neuron, row)
                ]
        if not causes:
            text = _("It is silent: nothing that was presented in this clock holds it.")
            return Explanation("not_presented", text)
        return Explanation("presented", _("It fires because it is a part of what was presented."), (*causes,))

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.memory = RowScales.from_arrays(self.project.neurons, arrays)

    def _row(self, action: Action, scales: RowScales) -> Rows:
        record = dict(action.details[0])
        if record and record.keys().isdisjoint(scales.columns):
            message = _("The row has none of the columns of “{id}”, such as “{name}”.")
            raise ActionError(message.format(id=self.node.id, name=next(iter(scales.columns))))
        return record_rows([record], scales.kinds)

    def _calibrate(self, name: str, target: str | None) -> RowScales:
        table, kinds = self.project.table(name), dict(self.settings["columns"])
        if target is None:
            return self._fit(table_rows(table, kinds or guess_kinds(table)), None)[0]
        dataset = table_dataset(table, target, kinds)
        return self._fit(require_rows(dataset.inputs), dataset.labels)[0]

    def _fit(self, rows: Rows, labels: Indices | None) -> list[RowScales]:
        """Return scales fitted to the rows for each choice of the automatic options, the default first."""
        options = self.settings
        ignored = {name for name, kind in options["columns"] if kind == "ignored"}
        scales = {name: ColumnScale.fit(cells) for name, cells in rows.columns.items() if name not in ignored}
        if not scales:
            raise DataError(_("No column is left to learn from: all are ignored, empty or IDs."))
        varies = np.array([len(scale.values) > 1 for scale in scales.values()])
        relevances = np.zeros(len(scales))
        if labels is not None and len(labels) and options["weighting"] != "equal":
            relevances[:] = [relevance(scale, rows.columns[name], labels) for name, scale in scales.items()]
        choices = dict.fromkeys(
            (options["spans"] or spans, weighting if options["weighting"] == "auto" else options["weighting"])
            for spans, weighting in _CHOICES
        )
        return [
            RowScales.create(
                self.project.neurons,
                f"{self.project.seed}:rows:{self.node.key}",
                scales,
                column_weights(relevances, varies, weighting),
                {"spans": spans, "fill": options["fill"], "weighting": weighting},
            )
            for spans, weighting in choices
        ]
