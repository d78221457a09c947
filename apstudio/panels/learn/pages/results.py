"""The Results tab: accuracy, confusion matrix and errors of the held-out examples."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QHeaderView, QSplitter, QTabWidget, QWidget

from apstudio import theme
from apstudio.app.services import BackgroundTasks
from apstudio.i18n import _
from apstudio.panels.learn.controller import LearnController
from apstudio.panels.learn.live_model import ExamplePlayer
from apstudio.panels.learn.pages.example_list import ExampleList
from apstudio.panels.learn.trainer import Trainer
from apstudio.panels.learn.views.confusion import ConfusionView, describe_cell
from apstudio.panels.learn.views.evidence import LEAD_HELP
from apstudio.panels.learn.views.grid import GridColumn, GridView, format_share
from apstudio.plots.charts import ThemedPlot
from apstudio.style import named, plain_label
from apstudio.widgets import ElidedLabel, stack_vertically, vbox

if TYPE_CHECKING:
    from apstudio.networks.learning.evaluation import Evaluation


class ResultsPage(QWidget):
    def __init__(
        self, tasks: BackgroundTasks, controller: LearnController, trainer: Trainer, player: ExamplePlayer
    ) -> None:
        super().__init__()
        self._trainer = trainer
        self._accuracy = named(plain_label(role="heading", wrap=True), "accuracy")
        self._stale = named(plain_label(role="notice", wrap=True), "stale")
        self._stale.setText(_("These results predate your last change. Press Evaluate or Learn."))
        self._confusion, self._by_class, self._passes = ConfusionView(), GridView("by_class"), QWidget()
        self._by_class.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._examples = ExampleList(self, tasks, player)
        self._views = named(QTabWidget(documentMode=True, tabPosition=QTabWidget.TabPosition.South), "views")
        matrix, axes = QWidget(), ElidedLabel("help")
        axes.setText(_("Rows are true classes, columns are answers. Click a cell to list it."))
        stack_vertically(matrix, axes, self._confusion, filling=self._confusion)
        self._views.addTab(matrix, _("Confusion matrix"))
        self._views.addTab(self._by_class, _("By class"))
        self._views.addTab(self._passes, _("Errors by pass"))
        summary = QWidget()
        stack_vertically(summary, self._accuracy, self._views, filling=self._views)
        self._accuracy.setContentsMargins(0, 0, 0, 4)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        for part in (summary, self._examples.list_widget, self._examples.evidence):
            splitter.addWidget(part)
        splitter.setSizes([560, 430, 350])
        self.setLayout(vbox(self._stale, (splitter, 1), margins=(6, 4, 6, 2)))
        self._confusion.cell_chosen.connect(self._list_cell)
        self._by_class.row_chosen.connect(self._list_errors)
        self._views.currentChanged.connect(self._draw_passes)
        theme.changed.connect(self._draw_passes)
        trainer.finished.connect(self._show_outcome)
        controller.task_changed.connect(self._update_stale)
        self._show_outcome()

    def _update_stale(self) -> None:
        self._stale.setVisible(self._trainer.is_stale)

    def _show_outcome(self) -> None:
        self._update_stale()
        if (outcome := self._trainer.outcome) is None:
            self._examples.clear()
            return
        evaluation, previous = outcome.evaluation, self._trainer.previous_accuracy
        text = _("Accuracy {accuracy} on {count:,} held-out examples; commonest class {baseline}")
        text = text.format(
            accuracy=format_share(evaluation.accuracy),
            count=len(evaluation.truth),
            baseline=format_share(evaluation.baseline),
        )
        if previous is not None:
            text = _("{summary}; last time {accuracy}").format(summary=text, accuracy=format_share(previous))
        self._accuracy.setText(text)
        self._confusion.show_counts(evaluation.classes, evaluation.confusion)
        self._by_class.show_rows(_class_columns(evaluation), range(len(evaluation.classes)))
        self._draw_passes()
        self._list_errors()

    def _list_cell(self, true: int, predicted: int) -> None:
        if outcome := self._trainer.outcome:
            rows, classes = outcome.evaluation.rows_in(true, predicted), outcome.evaluation.classes
            self._list(describe_cell(classes[true], classes[predicted], len(rows)), rows.tolist())

    def _list_errors(self, true: int | None = None) -> None:
        if outcome := self._trainer.outcome:
            evaluation = outcome.evaluation
            wrong, caption = evaluation.truth != evaluation.predicted, _("All errors: {count:,}")
            if true is not None:
                wrong, caption = wrong & (evaluation.truth == true), _("Errors of “{name}”: {count:,}")
            name = evaluation.classes[true or 0]
            self._list(caption.format(name=name, count=wrong.sum()), np.flatnonzero(wrong).tolist())

    def _list(self, caption: str, rows: list[int]) -> None:
        if (outcome := self._trainer.outcome) is None:
            return
        evaluation, classes = outcome.evaluation, outcome.evaluation.classes
        added = (
            GridColumn(_("Class"), lambda row: classes[evaluation.truth[row]]),
            GridColumn(_("Answer"), lambda row: classes[evaluation.predicted[row]]),
            GridColumn(_("Lead"), evaluation.leads.__getitem__, format_share, _(LEAD_HELP)),
        )
        self._examples.caption.setText(caption)
        self._examples.show_examples(
            outcome.held_out,
            outcome.held_out.columns(added, skipped=outcome.experiment.target),
            rows,
            lambda inputs, row: evaluation.model_for(row).explain(inputs, row),
        )

    @cached_property
    def _plot(self) -> ThemedPlot:
        plot = named(ThemedPlot(fixed=True), "passes")
        stack_vertically(self._passes, plot)
        return plot

    def _draw_passes(self) -> None:
        if (outcome := self._trainer.outcome) is None or self._views.currentWidget() is not self._passes:
            return
        errors = 100 * np.asarray(outcome.evaluation.errors_by_pass)
        plot = self._plot
        passes = range(1, len(errors) + 1)
        plot.clear()
        plot.add_curve(passes, errors, theme.current().accent)
        plot.setLabel("bottom", _("Pass"))
        plot.setLabel("left", _("Held-out errors, %"))
        plot.getAxis("bottom").setTicks([[(each, str(each)) for each in passes[:: len(passes) // 20 + 1]]])
        plot.setYRange(0, max(errors.max(), 1))


def _class_columns(evaluation: "Evaluation") -> tuple[GridColumn, ...]:
    return (
        GridColumn(_("Class"), evaluation.classes.__getitem__),
        GridColumn(_("Examples"), evaluation.confusion.sum(axis=1).__getitem__),
        GridColumn(
            _("Precision"),
            evaluation.precision.__getitem__,
            format_share,
            _("Of the answers that name this class, the share that are right."),
        ),
        GridColumn(
            _("Recall (sensitivity)"),
            evaluation.recall.__getitem__,
            format_share,
            _("Of the examples of this class, the share that were answered rightly."),
        ),
    )
