"""The dialog that chooses what a map's report covers, and writes it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QLineEdit, QProgressBar, QWidget

from apstudio.app.import_preview import PreviewDialog
from apstudio.app.style import named, plain_label
from apstudio.formats.files import write_file
from apstudio.i18n import N_, _
from apstudio.networks.maps.names import natural_key
from apstudio.networks.maps.report.document import default_targets, report_html
from apstudio.panels.maps.check_list import CheckList
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.page import create_hint_label, create_spread_box

_FORMATS = {".html": N_("Web page (*.html)")}


class ReportDialog(PreviewDialog):
    def __init__(self, controller: MapController, window: QWidget) -> None:
        super().__init__(controller.tasks, window, _("Write a report"), "report_dialog")
        self.resize(520, 500)
        self._controller, self._map = controller, controller.cognitive_map
        self._open, self._done = True, 0.0
        first = default_targets(self._map)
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
        timer = QTimer(self)
        timer.timeout.connect(lambda: self._progress.setValue(round(100 * self._done)))
        timer.start(200)

    def accept(self) -> None:
        controller = self._controller
        if path := controller.file_dialogs.choose_export(_("Write a report"), "report", _FORMATS):
            work = partial(
                report_html,
                self._map.replace(name=self._title.text()),
                [self._names[row] for row in self._targets.checked_rows()],
                controller.view.filter_of(controller.node),
                self._spread.value() / 100,
                lambda: self._open,
                self._set_progress,
            )
            self._progress.show()
            self.compute(work, partial(self._write, path))

    def done(self, result: int) -> None:
        self._open = False
        super().done(result)

    def _set_progress(self, done: float) -> None:
        self._done = done

    def _write(self, path: Path, page: str) -> None:
        self._controller.file_dialogs.export(path, partial(write_file, path, page.encode()))
        super().accept()
