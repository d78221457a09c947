"""The dialog that chooses what a map's report covers, and writes it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QProgressBar

from apstudio.app.import_preview import PreviewDialog
from apstudio.formats.files import write_file
from apstudio.i18n import N_, _
from apstudio.networks.maps.cognitive_map import natural_key
from apstudio.networks.maps.report import default_targets, report_html
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label, create_spread_box
from apstudio.style import named, plain_label
from apstudio.widgets import CheckList

_FORMATS = {".html": N_("Web page (*.html)")}


class ReportDialog(PreviewDialog):
    def __init__(self, controller: MapController) -> None:
        title = _("Write a report")
        super().__init__(controller.document, controller.tasks, controller.window, title, "report_dialog")
        self.resize(520, 500)
        self._controller, self._map = controller, controller.cognitive_map
        proposed = dict.fromkeys([controller.lever_target, *default_targets(self._map)])
        first = [name for name in proposed if name in self._map.concepts]
        self._names = [*first, *sorted(set(self._map.concepts) - set(first), key=natural_key)]
        self._title = named(QLineEdit(self._map.name), "title")
        self._targets, self._spread = CheckList("targets", self._names), create_spread_box()
        self._targets.set_checked_rows(range(len(first)))
        self._progress, contents = QProgressBar(), create_hint_label("contents")
        text = _(
            "The report has the map as it is filtered, its metrics, levers and method, "
            "and the saved scenarios ({count})."
        )
        contents.setText(text.format(count=sum(map(bool, self._map.scenarios.values()))))
        form = QFormLayout(self)
        form.addRow(_("Title"), self._title)
        form.addRow(_("Vary the weights"), self._spread)
        form.setRowVisible(self._spread, len(self._map.experts) < 2)
        heading = plain_label(_("Rank the levers of:"))
        for widget in (heading, self._targets, contents, self._progress, self.refusal, self.buttons):
            form.addRow(widget)
        self._progress.hide()
        self.accept_button.setText(_("Write…"))
        self._task.progressed.connect(lambda done: self._progress.setValue(round(100 * done)))

    def accept(self) -> None:
        controller = self._controller
        if path := controller.file_dialogs.choose_export(_("Write a report"), _("report"), _FORMATS):
            work = partial(
                report_html,
                self._map.replace(name=self._title.text()),
                [self._names[row] for row in self._targets.checked_rows()],
                controller.view.filter_of(controller.node),
                self._spread.value() / 100,
            )
            self._progress.show()
            self.accept_button.setEnabled(False)
            self._task.start(work, partial(self._write, path), self.fail)

    def fail(self, message: str) -> None:
        super().fail(message)
        self._progress.hide()
        self.accept_button.setEnabled(True)

    def _write(self, path: Path, page: str) -> None:
        self._controller.file_dialogs.export(path, partial(write_file, path, page.encode()))
        super().accept()
