"""The dialog that lays out a bar chart on a page and exports it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, QSize
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox

from apstudio.app.import_preview import PreviewDialog
from apstudio.i18n import N_, _
from apstudio.networks.progress import Progress
from apstudio.panels.maps.bar_chart import BarChart, ChartData
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_wide_combo
from apstudio.plots.image_export import render_image
from apstudio.style import named, plain_label
from apstudio.widgets import CheckList, PictureView, hbox, vbox

_PAGES = {
    N_("Half a page"): QSize(680, 480),
    N_("Portrait page"): QSize(680, 962),
    N_("Landscape page"): QSize(962, 680),
    N_("Slide, 16:9"): QSize(896, 504),
}
_FIRST_CHOICE, _MAX_CHOICE = 12, 150


class ChartDialog(PreviewDialog):
    """A dialog that previews and exports a bar chart.

    If the data has no error bars yet, `add_errors` computes a copy with them in the background.
    """

    def __init__(
        self,
        controller: MapController,
        data: ChartData,
        add_errors: Callable[[Progress], ChartData] | None = None,
    ) -> None:
        title = _("Export a chart")
        super().__init__(controller.document, controller.tasks, controller.window, title, "chart_dialog")
        self.resize(960, 560)
        self._file_dialogs, self._data, self._add_errors = controller.file_dialogs, data, add_errors
        self._ranked = data.ranked()
        self._chart, self._preview = BarChart(as_page=True), PictureView("preview")
        self._concepts = CheckList("concepts", (data.concepts[each] for each in self._ranked))
        self._title = named(QLineEdit(data.title), "title")
        self._title.setCursorPosition(0)
        self._count = named(QSpinBox(minimum=0, maximum=min(len(self._ranked), _MAX_CHOICE)), "count")
        self._count.setToolTip(_("Tick this many concepts, taking those with the longest bars."))
        self._page = create_wide_combo("page", _("The shape of the picture"), {each: each for each in _PAGES})
        self._errors = named(QCheckBox(_("Error bars")), "errors", _("Show each bar's 90% interval."))
        self._errors.setEnabled(bool(add_errors or data.series[0].errors))
        self._errors.setChecked(self._errors.isEnabled())
        self.accept_button.setText(_("Export…"))
        self._create_layout()
        self._count.valueChanged.connect(self._choose_longest)
        for signal in (self._concepts.itemChanged, self._page.activated, self._title.textEdited):
            signal.connect(self._update_preview)
        self._errors.toggled.connect(self._update_preview)
        changed = np.any([each.extremes.any(axis=0) for each in data.series], axis=0)
        self._count.setValue(min(max(int(changed.sum()), 1), _FIRST_CHOICE))

    def accept(self) -> None:
        if self._file_dialogs.export_picture(_("chart"), [(self._chart, QPoint())]):
            super().accept()

    def _create_layout(self) -> None:
        form = QFormLayout()
        form.addRow(_("Shape"), self._page)
        form.addRow(_("Number of concepts"), self._count)
        form.addRow(self._errors)
        form.addRow(self._concepts)
        title = hbox(plain_label(_("Title")), self._title)
        body = hbox((form, 3), (self._preview, 7))
        self.setLayout(vbox(title, (body, 1), self.refusal, self.buttons, margins=(11, 11, 11, 11)))

    def _choose_longest(self, count: int) -> None:
        self._concepts.set_checked_rows(range(count))
        self._update_preview()

    def _update_preview(self) -> None:
        data = self._data._replace(title=self._title.text())
        if not self._errors.isChecked():
            data = data._replace(series=[each._replace(errors=None) for each in data.series])
        chosen = [self._ranked[row] for row in self._concepts.checked_rows()]
        with QSignalBlocker(self._count):
            self._count.setValue(len(chosen))
        self.fail("")
        if len(chosen) > _MAX_CHOICE:
            self.fail(_("A chart holds up to {count} concepts.").format(count=_MAX_CHOICE))
            chosen = []
        self._chart.show_data(data._replace(note=describe_marks(data, chosen)), chosen)
        self._chart.fit_page(_PAGES[self._page.currentData()])
        self._preview.show_image(render_image([(self._chart, QPoint())]))
        is_waiting = self._errors.isChecked() and not data.series[0].errors
        self._errors.setText(_("Error bars (working…)") if is_waiting else _("Error bars"))
        self.accept_button.setEnabled(bool(chosen) and not is_waiting)
        if is_waiting and self._add_errors:
            self._task.start(self._add_errors, self._show_errors, self.fail)
            self._add_errors = None

    def _show_errors(self, data: ChartData) -> None:
        self._data = data
        self._update_preview()


def describe_marks(data: ChartData, shown: list[int]) -> str:
    """Return a chart's caption, which explains the special marks that occur among the `shown` concepts.

    The marks are error bars, diamonds for clamped concepts and dashed bars for oscillating ones.
    """
    ranges = (each.ranges for each in data.series if each.ranges)
    key = {
        data.note: any(each.errors for each in data.series),
        _("◆ marks a clamped concept."): any(set(each.clamped) & set(shown) for each in data.series),
        _("A dashed bar is an oscillation."): any((low < high)[shown].any() for low, high in ranges),
    }
    return " ".join(text for text, is_used in key.items() if is_used)
