"""The Predict tab, which classifies a new table or new pictures and exports the predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter, QWidget

from apstudio.app.services import BackgroundTasks, Document, FileDialogs
from apstudio.formats.cells.options import ReadOptions
from apstudio.i18n import N_, _
from apstudio.model.tables import Table
from apstudio.networks.learning.picture_files import holds_pictures, read_pictures
from apstudio.networks.learning.prediction_export import table_of_names, write_predictions
from apstudio.networks.progress import Progress, report_part
from apstudio.panels.learn.commands import create_source_button
from apstudio.panels.learn.job import JobRunner
from apstudio.panels.learn.live_model import ExamplePlayer, LiveModel
from apstudio.panels.learn.pages.example_list import ExampleList
from apstudio.panels.learn.sources import Examples, Source, check_readable, load_table, source_title
from apstudio.panels.learn.views.evidence import LEAD_HELP
from apstudio.panels.learn.views.grid import GridColumn, format_share
from apstudio.widgets import hbox, message_label, show_text, tool_button, vbox

if TYPE_CHECKING:
    from apstudio.networks.learning.perceptron import Answers
    from apstudio.networks.learning.trained_model import Model

_FORMATS = {".csv": N_("CSV table (*.csv)"), ".xlsx": N_("Excel workbook (*.xlsx)")}


@dataclass(frozen=True)
class Predictions:
    source: Source
    model: "Model"
    examples: Examples
    answers: "Answers"
    note: str

    def write(self, path: Path) -> None:
        table = self.examples.table or table_of_names(self.examples.file_names)
        write_predictions(path, table, self.answers.names)


def _predict(
    model: "Model", tables: Mapping[str, Table], source: Source, options: ReadOptions, progress: Progress
) -> Predictions:
    note = ""
    if isinstance(source, Path) and holds_pictures(source):
        inputs, names = read_pictures(source, report_part(progress, 0, 0.5))
        extremes = (model.features.lowest, model.features.highest) if model.features else (0, 255)
        examples = Examples(inputs, range(len(inputs)), None, names, extremes)
    else:
        # Marks such as NA are kept, so that the export repeats them. The coder treats them as missing.
        check_readable(data := load_table(source, tables, replace(options, missing=())))
        table, reading = data.table, data.preview.reading if data.preview else None
        if reading and reading.may_hold_thousands(options):
            table, note = model.read_thousands(table)
        examples = Examples(model.table_inputs(table), range(len(table.rows)), table)
    answers = model.predict(examples.inputs, report_part(progress, 0.5, 1))
    return Predictions(source, model, examples, answers, note)


class PredictionsPage(QWidget):
    def __init__(
        self,
        document: Document,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
        jobs: JobRunner,
        live: LiveModel,
        player: ExamplePlayer,
    ) -> None:
        super().__init__()
        self._document, self._file_dialogs, self._jobs, self._live = document, file_dialogs, jobs, live
        self._predictions: Predictions | None = None
        self._examples = ExampleList(self, tasks, player)
        choose = create_source_button("choose", _("Open new data"), document, file_dialogs, self.predict)
        export_help = _("Save the table with a column “predicted” added.")
        self._export = tool_button("export", "export", export_help, self._choose_and_export, _("Export…"))
        buttons = hbox(choose, self._export, (self._examples.caption, 1))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(self._examples.list_widget)
        splitter.addWidget(self._examples.evidence)
        splitter.setSizes([900, 440])
        self._warning = message_label("warning", "notice")
        self.setLayout(vbox(buttons, self._warning, (splitter, 1), margins=(6, 4, 6, 2)))
        live.changed.connect(self._on_model_changed)
        self._clear()

    def predict(self, source: Source) -> None:
        self._clear()
        if (model := self._live.model) is None:
            self._jobs.failed.emit(self._live.problem)
        else:
            work = partial(_predict, model, self._document.project.tables)
            self._jobs.read(_("Predicting…"), source, work, self._show)

    def _on_model_changed(self) -> None:
        """Clear predictions that an earlier version of the classifier made, so that none is exported."""
        if self._predictions and self._predictions.model is not self._live.model:
            self._clear()

    def _clear(self) -> None:
        with self._jobs.releasing(self._predictions.examples.table if self._predictions else None):
            self._predictions = None
            self._examples.clear()
        self._export.setEnabled(False)
        self._warning.hide()
        self._examples.evidence.show_message(
            _("Open or drop a table with the same columns, or new pictures.")
        )

    def _show(self, predictions: Predictions) -> None:
        if predictions.model is not self._live.model:
            self.predict(predictions.source)  # The classifier changed while it was predicting.
            return
        self._predictions = predictions
        examples, answers = predictions.examples, predictions.answers
        added = (
            GridColumn(_("Answer"), answers.names.__getitem__),
            GridColumn(_("Lead"), answers.leads.__getitem__, format_share, _(LEAD_HELP)),
        )
        rows = range(len(examples.inputs))
        self._examples.show_examples(examples, examples.columns(added), rows, predictions.model.explain)
        text = _("Answers for “{name}”: {count:,}")
        self._examples.caption.setText(text.format(name=source_title(predictions.source), count=len(rows)))
        self._export.setEnabled(True)
        show_text(
            self._warning, f"{predictions.note} {predictions.model.range_warning(examples.inputs)}".strip()
        )

    def _choose_and_export(self) -> None:
        if predictions := self._predictions:
            name = _("{name}-predicted").format(name=Path(predictions.source).stem)
            if path := self._file_dialogs.choose_named(_("Export the answers"), name, _FORMATS):
                self._file_dialogs.export(path, partial(predictions.write, path))
